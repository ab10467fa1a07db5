// The n-grams of a word, each tinted by its share of the vector that they make.

import { byId, element, figure, filled, percent, wordText } from "../page/dom.js";

const STRONGEST_TINT = 0.4;

export const hasNgrams = ({ settings }) => settings.maxn > 0 && settings.buckets > 0;

export function drawNgrams({ ngrams, status }) {
  const largest = Math.max(...ngrams.map(({ share }) => share), Number.EPSILON);
  const items = ngrams.map(({ ngram, seen, share }) => {
    const score = figure(seen ? percent(share) : "unseen");
    const item = element("li", { className: seen ? "seen" : "unseen" }, wordText(ngram), score);
    return filled(item, (STRONGEST_TINT * share) / largest);
  });
  byId("ngrams").replaceChildren(...items);
  byId("ngrams-note").textContent = note(ngrams, status);
}

function note(ngrams, status) {
  if (!ngrams.length) return "this model has none for this word";
  const seen = `${ngrams.filter((ngram) => ngram.seen).length} of ${ngrams.length} seen in training`;
  if (status === "empty") return seen;
  return `${seen}, with their shares of the vector that n-grams alone give`;
}
