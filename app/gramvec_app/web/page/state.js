// The one state that the page is drawn from: the user's questions, and what the server offers.

import { fetchCatalog } from "../server/catalog.js";
import { VIEWS, changed, fragmentOf, readAddress } from "./address.js";

let state = {
  address: readAddress(),
  catalog: null, // the models and collections, each with its fingerprint
  problem: null, // why there is no catalog
  attempt: 0, // rises when every question is to be asked again
  // These two follow from the address and the catalog.
  view: null,
  source: null, // the model or collection that every panel of the view asks
};
let loading = null;
const drawers = [];

/** Call `draw(state, previous)` after every change. */
export const onState = (draw) => drawers.push(draw);

export const currentState = () => state;

/** The models or collections that can answer a view's questions. */
export const sourcesOf = (view, catalog) =>
  catalog?.[VIEWS[view].kind].filter((source) => view !== "labels" || source.labels.length) ?? [];

/** The URL of the present state with some fields of the address changed. */
export function addressWith(changes) {
  const address = changed({ ...state.address, view: state.view }, changes);
  const short = { ...address, view: "" };
  return fragmentOf(chooseView(short, state.catalog) === address.view ? short : address);
}

/** Change the address. Changes with the same `step` are one step for the back button. */
export function go(changes, step = null) {
  const fragment = addressWith(changes);
  const amends = step && step === history.state;
  if (fragment !== addressWith({}))
    history[amends ? "replaceState" : "pushState"](step, "", fragment);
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

export function askAgain() {
  update({ attempt: state.attempt + 1, problem: null });
  reloadCatalog();
}

function update(changes) {
  const previous = state;
  const { address, catalog } = (state = { ...state, ...changes });
  state.view = chooseView(address, catalog);
  state.source = state.view && chooseSource(address, catalog, state.view);
  for (const draw of drawers) draw(state, previous);
}

function chooseView(address, catalog) {
  const views = Object.keys(VIEWS).filter((view) => sourcesOf(view, catalog).length);
  if (views.includes(address.view)) return address.view;
  const isAsked = (view) => VIEWS[view].question.some((name) => address[name]);
  return views.find(isAsked) ?? views[0] ?? null;
}

function chooseSource(address, catalog, view) {
  const { kind } = VIEWS[view];
  const sources = sourcesOf(view, catalog);
  if (address[kind] && !catalog[kind].some(({ id }) => id === address[kind])) return null;
  return sources.find(({ id }) => id === address[kind]) ?? sources[0];
}

addEventListener("hashchange", () => update({ address: readAddress() }));
