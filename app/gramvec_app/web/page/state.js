// The one state that the page is drawn from: the user's questions, and what the server offers.

import { fetchCatalog } from "../server/catalog.js";
import { FIELDS, fragmentOf, readAddress } from "./address.js";

export const KIND_OF_VIEW = { words: "model", search: "collection" };

let state = {
  address: readAddress(),
  catalog: null, // the models and collections, each with its fingerprint
  problem: null, // why there is no catalog
  attempt: 0, // rises when the user wants whatever failed to be tried again
  // These two follow from the address and the catalog.
  view: null,
  source: null, // the model or collection that every panel of the view asks
};
let loading = null;
const drawers = [];

/** Call `draw(state, previous)` after every change. */
export const onState = (draw) => drawers.push(draw);

export const currentState = () => state;

/** The URL of the present state with some fields of the address changed. */
export function addressWith(changes) {
  const address = { ...state.address, view: state.view, ...changes };
  const hasBothViews = state.catalog?.model.length && state.catalog.collection.length;
  return fragmentOf(hasBothViews ? address : { ...address, view: "" });
}

export function go(changes, { replace = false } = {}) {
  const fragment = addressWith(changes);
  if (fragment !== addressWith({}))
    history[replace ? "replaceState" : "pushState"](null, "", fragment);
  update({ address: readAddress() });
}

export function reloadCatalog() {
  loading ??= fetchCatalog()
    .then(
      (catalog) => ({ catalog, problem: null }),
      // While the server is away, each panel says so when it is next asked.
      (problem) => (state.catalog && problem.status !== 401 ? {} : { catalog: null, problem }),
    )
    .then((changes) => {
      loading = null;
      update(changes);
    });
  return loading;
}

export function tryAgain() {
  update({ attempt: state.attempt + 1, problem: null });
  reloadCatalog();
}

function update(changes) {
  const previous = state;
  const { address, catalog } = (state = { ...state, ...changes });
  state.view = catalog && chooseView(address, catalog);
  state.source = catalog && chooseSource(address, catalog, KIND_OF_VIEW[state.view]);
  for (const draw of drawers) draw(state, previous);
}

function chooseView(address, catalog) {
  if (!catalog.collection.length) return "words";
  if (!catalog.model.length) return "search";
  if (Object.hasOwn(FIELDS, address.view)) return address.view;
  return FIELDS.words.some((name) => address[name]) ? "words" : "search";
}

function chooseSource(address, catalog, kind) {
  return catalog[kind].find(({ id }) => !address[kind] || id === address[kind]) ?? null;
}

addEventListener("hashchange", () => update({ address: readAddress() }));
