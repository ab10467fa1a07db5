// The user's questions live in the URL's fragment, so links, reloads and the back button work.

/** Each view has the kind of source that it asks, and the fields that hold its question. */
export const VIEWS = {
  search: { kind: "collection", question: ["q", "like"] },
  words: { kind: "model", question: ["word"] },
  analogy: { kind: "model", question: ["a", "b", "c"] },
  compare: { kind: "model", question: ["first", "second"] },
  labels: { kind: "model", question: ["text"] },
};

const OPTIONS = ["collection", "meaning", "min_score", "k", "model", "repair", "lookalikes"];

/** A control shows the field that its id names. */
export const FIELDS = [...Object.values(VIEWS).flatMap(({ question }) => question), ...OPTIONS];

// What was chosen for one collection or one query is dropped with it.
const DROPPED_WITH = {
  collection: ["filter", "meaning", "min_score", "k", "like"],
  q: ["k", "like"],
  like: ["k", "q"],
};

export function readAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const fields = ["view", ...FIELDS].map((name) => [name, fragment.get(name) ?? ""]);
  return { ...Object.fromEntries(fields), filter: fragment.getAll("filter") };
}

export function changed(address, changes) {
  const dropped = Object.keys(changes)
    .filter((name) => changes[name] !== address[name])
    .flatMap((name) => DROPPED_WITH[name] ?? []);
  return { ...address, ...Object.fromEntries(dropped.map((name) => [name, ""])), ...changes };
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
