// The frame of the page: which view is shown, of which model or collection, or why there is none.

import { VIEWS } from "./address.js";
import { byId, counted, element, shortened } from "./dom.js";
import { go, onState, sourcesOf } from "./state.js";

const KINDS = ["model", "collection"];

for (const kind of KINDS) {
  byId(kind).addEventListener("change", ({ target }) => go({ [kind]: target.value }));
}

onState((state) => {
  const { address, catalog, source, view } = state;
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = view !== name || !source;
    byId(`to-${name}`).hidden = !sourcesOf(name, catalog).length;
    byId(`to-${name}`).ariaCurrent = view === name ? "page" : null;
  }
  byId("views").hidden = !catalog?.model.length; // A collection has one view only.
  for (const kind of KINDS) drawMenu(kind, state);
  byId("repair").closest("label").hidden = source?.kind !== "model" || view === "labels";
  const subject = view && address[VIEWS[view].question[0]].trim();
  document.title = subject ? `${shortened(subject)} · gramvec` : "gramvec explorer";
  byId("facts").replaceChildren(...(source ? facts(source) : []));
  byId("connecting").hidden = Boolean(catalog || state.problem);
  byId("connection-message").textContent = obstacle(state);
  byId("connection").hidden = !obstacle(state);
});

function drawMenu(kind, { catalog, source, view }) {
  const names = VIEWS[view]?.kind === kind ? sourcesOf(view, catalog).map(({ id }) => id) : [];
  const menu = byId(kind);
  if (JSON.stringify(names) !== JSON.stringify([...menu.options].map(({ value }) => value))) {
    menu.replaceChildren(...names.map((id) => new Option(id, id)));
  }
  menu.value = source?.id ?? "";
  menu.closest("label").hidden = names.length <= (source ? 1 : 0);
}

function facts(source) {
  const sizes =
    source.kind === "model"
      ? [counted(source.words, "word"), counted(source.dim, "dimension")]
      : [counted(source.size, "record"), source.model ? "spelling and meaning" : "spelling"];
  const fingerprint = element(
    "code",
    { title: "The fingerprint of this version" },
    source.fingerprint,
  );
  const hasMenu = !byId(source.kind).closest("label").hidden;
  const name = hasMenu ? [] : [element("bdi", {}, source.id), " · "];
  return [...name, sizes.join(" · "), " ", fingerprint];
}

function obstacle({ address, problem, source, view }) {
  if (problem) return problem.status === 401 ? "" : problem.message;
  if (!view || source) return "";
  const { kind } = VIEWS[view];
  return `The ${kind} “${address[kind]}” is not served here. Choose another from the menu.`;
}
