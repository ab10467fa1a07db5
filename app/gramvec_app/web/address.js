// What the page shows lives in the URL's fragment, so links, reloads and the back button work.

const FIELDS = ["model", "word", "repair", "a", "b", "c"];

export function readAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(FIELDS.map((name) => [name, fragment.get(name) ?? ""]));
}

export function addressWith(changes) {
  const fields = Object.entries({ ...readAddress(), ...changes });
  return `#${new URLSearchParams(fields.filter(([, value]) => value))}`;
}

export function writeAddress(changes, { replace = false } = {}) {
  const address = addressWith(changes);
  if (address === addressWith({})) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
}
