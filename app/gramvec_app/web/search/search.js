// The view of a collection: the records that match a query, or that are like one of them.

import { drawCommand } from "../page/curl.js";
import {
  byId,
  counted,
  element,
  opening,
  percent,
  quoted,
  shortened,
  wordText,
} from "../page/dom.js";
import { moveFocus, rove, stopsOf } from "../page/focus.js";
import { link } from "../page/links.js";
import { createPanel } from "../page/panel.js";
import { go } from "../page/state.js";
import { refusal } from "../server/api.js";
import { parseExactly, readRequest, similarRequest } from "../server/records.js";
import { hintNodes, offerValues } from "./filters.js";
import { hitItem, originPart } from "./hit.js";
import { filterValues } from "./record.js";

const FIRST_HITS = 10;
const MORE_HITS = 20;
// In Japanese, this many characters make a URL of nearly the 8 KB that proxies allow.
const LONGEST_QUERY = 800;

const root = byId("hits-panel");

createPanel(root, { view: "search", question, ask, draw });
createPanel(byId("search-examples"), {
  view: "search",
  question: ({ q, like }, { fingerprint }) => !q.trim() && !like && fingerprint,
  ask: async () => null,
  draw(_, { examples, fields, size }) {
    const names = new Intl.ListFormat("en-GB").format(fields);
    byId("search-invitation").textContent = size
      ? `Search ${counted(size, "record")} by ${names}. Typos are fine.`
      : "This collection has no records yet.";
    byId("queries").replaceChildren(...examples.map((q) => link({ q }, {}, wordText(q))));
    rove(byId("queries"));
  },
});

function question({ q, like, k, filter, min_score, meaning }, { limits, model }) {
  const count = Math.min(Math.max(Number.parseInt(k) || FIRST_HITS, 1), limits.k);
  const options = { k: count, filter, min_score, meaning: model && meaning };
  return (like || q.trim()) && { q, like, options };
}

async function ask({ q, like, options }, client, collection) {
  checkShare("The least score", options.min_score);
  checkShare("The weight of meaning", options.meaning);
  const hints = options.filter.length > 0;
  const [reply, origin] = await Promise.all([
    like
      ? client.ask(similarRequest(collection, like, options))
      : client.get("search", { q: opening(q, LONGEST_QUERY), prefix: true, ...options, hints }),
    like && client.ask(readRequest(collection, like)),
  ]);
  parseExactly(reply.json).hits.forEach(({ record }, index) => (reply.hits[index].record = record));
  return { q, like, options, reply, origin: origin && parseExactly(origin.json) };
}

function checkShare(name, value) {
  if (value && !(value >= 0 && value <= 1))
    throw refusal(`${name} is a number from 0 to 1, and not ${shortened(value)}.`);
}

function draw({ q, like, options, reply, origin }, collection) {
  const { hits, hints = [], meaning, request } = reply;
  const restoreFocus = rememberFocus();
  byId("origin").replaceChildren(...(like ? [originPart(like, origin, collection)] : []));
  byId("origin").hidden = !like;
  byId("hits-summary").replaceChildren(...summary(q, like, options, reply));
  byId("hints").replaceChildren(...hints.map((hint) => element("li", {}, ...hintNodes(hint))));
  byId("blend").textContent =
    hits.length && collection.model ? blend(meaning, options.meaning) : "";
  byId("hits").replaceChildren(...hits.map((hit) => hitItem(hit, collection, meaning)));
  byId("more").hidden = hits.length < options.k || options.k >= collection.limits.k;
  byId("more").onclick = () => go({ k: options.k + MORE_HITS });
  offerValues((field) =>
    hits.flatMap(({ record }) => (Object.hasOwn(record, field) ? filterValues(record[field]) : [])),
  );
  drawCommand(root.querySelector(".command"), request);
  rove(byId("origin"));
  rove(byId("hits"));
  restoreFocus();
}

/** Drawing replaces the hit that has the focus. After "More hits", the first new one gets it. */
function rememberFocus() {
  const list = byId("hits");
  const had = document.activeElement;
  const place =
    had === byId("more")
      ? list.children.length
      : [...list.children].findIndex((item) => item.contains(had));
  const wasInOrigin = byId("origin").contains(had);
  return () => {
    if (place < 0 && !wasInOrigin) return;
    const item = place >= 0 && (list.children[place] ?? list.lastChild);
    const stop = item ? stopsOf(item)[0] : root;
    if (item) rove(list, stop);
    moveFocus(stop);
  };
}

function summary(q, like, { k, filter, min_score }, { hits, corrected }) {
  const narrowed = filter.length || min_score ? " with these filters." : ".";
  const count = (noun) =>
    hits.length < k ? counted(hits.length, noun) : `The best ${counted(k, noun)}`;
  if (like)
    return [
      hits.length ? `${count("record")} like this one.` : `No record is like this one${narrowed}`,
    ];
  const typed = quoted(shortened(q.trim()));
  const isCut = opening(q, LONGEST_QUERY) !== q;
  const cut = isCut ? ` Only the first ${LONGEST_QUERY} characters were searched for.` : "";
  if (!hits.length) return ["No record matches ", ...typed, narrowed, cut];
  if (!corrected) return [`${count("hit")} for `, ...typed, ".", cut];
  const mended = link({ q: corrected }, { id: "corrected" }, shortened(corrected.trim()));
  return [`${count("hit")} for `, ...quoted(mended), ", corrected from ", ...typed, ".", cut];
}

function blend(weight, wanted) {
  const shares = `${percent(1 - Math.round(100 * weight) / 100)} spelling and ${percent(weight)} meaning`;
  if (!weight && Number(wanted))
    return `The model knows no word of this query, so each score is ${shares}.`;
  return `Each score is ${shares}, ${wanted ? "as you set it" : "a blend chosen for this query"}.`;
}
