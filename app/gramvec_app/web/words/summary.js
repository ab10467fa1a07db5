// The heading of a word or text: what the model made of it, and what the user might try.

import { byId, counted, element, joined, note, percent, shortened, wordText } from "../page/dom.js";
import { hasNgrams } from "./ngrams.js";
import { wordLink } from "./ranking.js";

const LONGEST_HEADING = 200;
const WITH_NGRAMS = {
  known: "In the vocabulary.",
  composed: "Not in the vocabulary: built from its n-grams.",
  repaired: "Not in the vocabulary: built from its n-grams and the spelling ",
  empty: "Not in the vocabulary, and no n-gram of it was seen: it has no neighbours.",
};
const WITHOUT_NGRAMS = {
  known: WITH_NGRAMS.known,
  repaired: "Not in the vocabulary: answered with the spelling ",
  empty: "Not in the vocabulary, and this model knows whole words only: it has no neighbours.",
};

/** The forms in which a model that tells cases apart might know a word. */
export function casesOf(word) {
  const [first, ...rest] = word.toLowerCase();
  return [word.toLowerCase(), first.toUpperCase() + rest.join(""), word.toUpperCase()];
}

/** `cases` are the lookups of `casesOf(word)`. */
export function drawWordSummary({ word, key, status, coverage, spelling }, cases, model) {
  const meaning = note((hasNgrams(model) ? WITH_NGRAMS : WITHOUT_NGRAMS)[status]);
  if (spelling) meaning.append(wordLink(spelling), ".");
  if (key && key !== word) meaning.append(" Normalised from ", wordText(word), ".");

  const known = cases.filter((each) => each.status === "known").map((each) => each.key);
  const others = [...new Set(known)].filter((other) => other !== key && other !== spelling);
  if (others.length) {
    const links = joined(
      others.map((other) => wordLink(other)),
      " and ",
    );
    meaning.append(
      ` This model tells cases apart, and ${status === "known" ? "also " : ""}knows `,
      ...links,
      ".",
    );
  }

  const title = "The share of the word's n-grams that occur in the vocabulary";
  const share = element("span", { id: "coverage", title }, `coverage ${percent(coverage)}`);
  drawHeading(key || word, status, ...(hasNgrams(model) ? [share] : []), meaning);
}

export function drawTextSummary(text, status, count) {
  const outcome = status === "empty" ? "none of which has a vector" : "whose vectors are pooled";
  drawHeading(
    text,
    status === "empty" ? status : "text",
    note(`Treated as a text of ${counted(count, "word")}, ${outcome}.`),
  );
}

function drawHeading(subject, status, ...more) {
  const badge = element("span", { className: `status ${status}` }, status);
  byId("summary").replaceChildren(
    element("h2", {}, wordText(shortened(subject, LONGEST_HEADING))),
    badge,
    ...more,
  );
}
