// The words of a text, as the model cuts and knows them.

import { element, figure, filled, note, wordText } from "../page/dom.js";
import { rove } from "../page/focus.js";
import { wordLink } from "./ranking.js";

const SHOWN = 100;
const STRONGEST_TINT = 0.3;

export async function lookUpTokens(tokens, repair, client) {
  return { lookups: await client.lookUp(tokens.slice(0, SHOWN), repair), count: tokens.length };
}

/** `nearest(lookup)` may give a word and score that the token is tinted by. */
export function drawTokens(list, { lookups, count }, nearest = () => null) {
  const items = lookups.map((lookup) => chip(lookup, nearest(lookup)));
  if (count > items.length) items.push(element("li", {}, note(`and ${count - items.length} more`)));
  list.replaceChildren(...items);
  rove(list);
}

function chip({ word, status, spelling }, near) {
  const made = element("li", { className: status === "empty" ? "unseen" : "" }, wordLink(word));
  if (status !== "known") made.append(spelling ? note("→ ", wordText(spelling)) : note(status));
  if (!near) return made;
  made.append(figure(wordText(near.word), ` ${near.score.toFixed(2)}`));
  return filled(made, STRONGEST_TINT * near.score);
}
