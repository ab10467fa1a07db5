// The words of a text, as the model cuts and knows them.

import { counted, element, figure, filled, note, opening, wordText } from "../page/dom.js";
import { rove } from "../page/focus.js";
import { wordLink } from "./ranking.js";

const SHOWN = 100;
const STRONGEST_TINT = 0.3;

/** Look up the first `most` different tokens. `isWhole` says that there are no others. */
export async function lookUpTokens(tokens, repair, client, { limits }, most = SHOWN) {
  const distinct = [...new Set(tokens)];
  const words = distinct.slice(0, most).map((token) => opening(token, limits.word));
  const found = await client.lookUp(words, repair);
  const lookups = new Map(found.map((lookup, index) => [distinct[index], lookup]));
  return { tokens, lookups, isWhole: distinct.length <= most };
}

/** `nearest(lookup)` may give a word and score that the token is tinted by. */
export function drawTokens(list, { tokens, lookups }, nearest = () => null) {
  const shown = tokens.slice(0, SHOWN).map((token) => lookups.get(token));
  const items = shown.map((lookup) => chip(lookup, nearest(lookup)));
  const others = tokens.length - shown.length;
  if (others) items.push(element("li", {}, note(`and ${counted(others, "more word")}`)));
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
