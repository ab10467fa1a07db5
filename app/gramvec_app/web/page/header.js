// The frame of the page: which view is shown, of which model or collection, or why there is none.

import { byId, counted, element } from "./dom.js";
import { KIND_OF_VIEW, go, onState } from "./state.js";

// Filters and weights belong to the collection that they were chosen for.
const DROPPED_WITH = { model: {}, collection: { filter: [], meaning: "" } };

for (const [view, kind] of Object.entries(KIND_OF_VIEW)) {
  byId(kind).addEventListener("change", ({ target }) =>
    go({ [kind]: target.value, ...DROPPED_WITH[kind] }),
  );
  onState((state) => drawView(view, kind, state));
}

onState((state) => {
  const { address, source, view } = state;
  const subject = view === "search" ? address.q : address.word;
  document.title = subject ? `${subject} · gramvec` : "gramvec explorer";
  byId("facts").replaceChildren(...(source ? facts(source) : []));
  byId("connecting").hidden = Boolean(state.catalog || state.problem);
  byId("connection-message").textContent = obstacle(state);
  byId("connection").hidden = !obstacle(state);
});

function drawView(name, kind, { catalog, source, view }) {
  const names = catalog?.[kind].map(({ id }) => id) ?? [];
  const menu = byId(kind);
  if (JSON.stringify(names) !== JSON.stringify([...menu.options].map(({ value }) => value))) {
    menu.replaceChildren(...names.map((id) => element("option", { value: id }, id)));
  }
  menu.value = source?.id ?? "";
  menu.closest("label").hidden = view !== name || Boolean(source && names.length === 1);
  byId(`${name}-view`).hidden = view !== name || !source;
  for (const anchor of byId("views").querySelectorAll(`.to-${name}`)) anchor.hidden = !names.length;
  byId("views").querySelector(`.to-${name}`).ariaCurrent = view === name ? "page" : null;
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
  return [element("bdi", {}, source.id), ` · ${sizes.join(" · ")} · `, fingerprint];
}

function obstacle({ address, catalog, problem, source, view }) {
  if (problem) return problem.status === 401 ? "" : problem.message;
  if (!catalog || source) return "";
  const kind = KIND_OF_VIEW[view];
  return `The ${kind} “${address[kind]}” is not served here. Choose another from the menu.`;
}
