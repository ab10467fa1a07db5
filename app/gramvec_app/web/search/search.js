// The view of a collection: the records that match a query.

import { createCorrection } from "../page/correction.js";
import { drawCommand } from "../page/curl.js";
import { byId, counted, note, wordText } from "../page/dom.js";
import { rove } from "../page/focus.js";
import { link } from "../page/links.js";
import { createPanel } from "../page/panel.js";
import { hitItem } from "./hit.js";
import { markerOf } from "./marking.js";

const root = byId("hits-panel");

createPanel(root, { view: "search", question, ask, draw });
createCorrection("search", "q");
createPanel(byId("search-examples"), {
  view: "search",
  question: ({ q }) => !q,
  ask: async () => null,
  draw(_, { examples, fields, size }) {
    const names = new Intl.ListFormat("en-GB").format(fields);
    const invitation = `Search ${counted(size, "record")} by ${names}. Typos are fine.`;
    byId("search-invitation").textContent = invitation;
    byId("queries").replaceChildren(...examples.map((q) => link({ q }, {}, wordText(q))));
    rove(byId("queries"));
  },
});

function question({ q, k, filter, min_score, meaning }) {
  return q && { q, k: Number(k) || 10, filter, min_score, meaning };
}

async function ask(asked, client, { limits, model }) {
  const parameters = { ...asked, k: Math.min(asked.k, limits.k), meaning: model && asked.meaning };
  const { hits, json, request } = await client.get("search", parameters);
  JSON.parse(json, keepDigits).hits.forEach(({ record }, index) => (hits[index].record = record));
  return { ...asked, hits, request };
}

/** Keep a record's numbers as written: JavaScript would round a long one, and shorten `9.0`. */
const keepDigits = (_, value, context) =>
  typeof value === "number" && context ? JSON.rawJSON(context.source) : value;

function draw({ q, filter, min_score, hits, request }, collection) {
  const mark = markerOf(q);
  byId("hits-summary").replaceChildren(
    note(...summary(q, hits.length, filter.length || min_score)),
  );
  byId("hits").replaceChildren(...hits.map((hit) => hitItem(hit, collection, filter, mark)));
  rove(byId("hits"));
  drawCommand(root.querySelector(".command"), request);
}

function summary(query, count, isNarrowed) {
  const quoted = ["“", wordText(query), "”"];
  if (count) return [`${counted(count, "hit")} for `, ...quoted, ". Shared letters are marked."];
  return ["No record matches ", ...quoted, isNarrowed ? " with these filters and options." : "."];
}
