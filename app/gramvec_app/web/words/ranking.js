// Words that lead to their own neighbourhood.

import { element, figure, filled, wordText } from "../page/dom.js";
import { rove } from "../page/focus.js";
import { link } from "../page/links.js";

export const wordLink = (word, properties = {}, ...more) =>
  link({ view: "words", word }, properties, wordText(word), ...more);

export function drawRanking(list, neighbors) {
  const items = neighbors.map(({ word, score }) =>
    element(
      "li",
      {},
      filled(wordLink(word, { className: "bar" }, figure(score.toFixed(3))), score),
    ),
  );
  list.replaceChildren(...items);
  rove(list);
}
