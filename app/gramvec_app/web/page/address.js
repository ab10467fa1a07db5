// The user's questions live in the URL's fragment, so links, reloads and the back button work.

/** The fields of each view. A control shows the field that its id names. */
export const FIELDS = {
  words: ["model", "word", "repair", "lookalikes", "a", "b", "c", "first", "second"],
  search: ["collection", "q", "meaning", "min_score", "k"],
};

export function readAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const names = ["view", ...FIELDS.words, ...FIELDS.search];
  const fields = Object.fromEntries(names.map((name) => [name, fragment.get(name) ?? ""]));
  return { ...fields, filter: fragment.getAll("filter") };
}

export function fragmentOf(address) {
  const pairs = Object.entries(address).flatMap(([name, values]) =>
    [values]
      .flat()
      .filter(Boolean)
      .map((value) => [name, value]),
  );
  return `#${new URLSearchParams(pairs)}`;
}
