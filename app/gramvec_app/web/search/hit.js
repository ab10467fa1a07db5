// One hit: its record, why it matched, and what can be done with it.

import { button, element, figure, filled, joined, note, wordText } from "../page/dom.js";
import { rove } from "../page/focus.js";
import { link } from "../page/links.js";
import { isCut, recordNodes } from "./record.js";
import { writingButtons } from "./writing.js";

const MOST_PAIRS = 4;

/** `weight` is the weight that meaning had in the score. */
export function hitItem(hit, collection, weight) {
  const parts = hit.meaning === null ? ["score"] : ["score", "spelling", "meaning"];
  const why = element("div", { className: "why" }, ...parts.map((part) => bar(part, hit[part])));
  const similar = link({ like: hit.id }, {}, "Similar");
  const record = recordPart(hit, collection, reason(hit, weight), similar);
  return element("li", { className: "card hit" }, record, why);
}

/** The record that the hits are similar to. */
export const originPart = (id, record, collection) =>
  recordPart({ id, record, matches: [] }, collection, note());

function recordPart(hit, collection, remark, ...links) {
  const fields = element("div", { className: "fields" }, ...recordNodes(hit, collection, false));
  const whole = button("Show all", () => {
    const isWhole = whole.textContent === "Show all";
    whole.textContent = isWhole ? "Show less" : "Show all";
    fields.replaceChildren(...recordNodes(hit, collection, isWhole));
    rove(whole.closest(".roving"), whole);
  });
  whole.hidden = !isCut(hit.record, collection);
  const actions = [...links, whole, ...writingButtons(hit.id, collection), remark];
  const row = element("p", { className: "actions row" }, ...actions);
  return element("div", { className: "record" }, fields, row);
}

/** Explain a hit without marks, or the marked words that do not start as they were typed. */
function reason({ matches, spelling, meaning }, weight) {
  if (!matches.length) {
    const cause = weight * meaning > (1 - weight) * spelling ? "meaning" : "parts of words";
    return note(`No whole word matched: found by ${cause}.`);
  }
  const unlike = matches.filter(
    ({ word, query }) => !word.toLowerCase().startsWith(query.toLowerCase()),
  );
  const distinct = new Map(unlike.map((match) => [match.word.toLowerCase(), match]));
  const pairs = [...distinct.values()].slice(0, MOST_PAIRS);
  const nodes = pairs.map(({ word, query }) =>
    element("span", {}, wordText(query), " → ", wordText(word)),
  );
  return note(...joined(nodes, ", "));
}

const bar = (name, value) =>
  filled(element("p", { className: `bar by-${name}` }, name, figure(value.toFixed(3))), value);
