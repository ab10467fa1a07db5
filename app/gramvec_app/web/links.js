// Words that lead to their own neighbourhood.

import { addressWith } from "./address.js";
import { element, filled, wordText } from "./dom.js";

export function wordLink(word, properties = {}, ...more) {
  const link = element("a", { href: addressWith({ word }), ...properties }, wordText(word), ...more);
  link.dataset.word = word;
  return link;
}

/** A link carries the whole address, so it must follow changes made elsewhere on the page. */
export function refreshLinks() {
  for (const link of document.querySelectorAll("a[data-word]")) {
    link.href = addressWith({ word: link.dataset.word });
  }
}

export function drawRanking(list, neighbors) {
  const items = neighbors.map(({ word, score }) => {
    const figure = element("span", { className: "score" }, score.toFixed(3));
    return element("li", {}, filled(wordLink(word, {}, figure), score));
  });
  list.replaceChildren(...items);
}
