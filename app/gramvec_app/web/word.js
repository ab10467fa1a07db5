// The panel about one word: its status, neighbours, map and n-grams.

import { apiUrl, get, lookUp } from "./api.js";
import { drawCommand } from "./curl.js";
import { byId, element, wordText } from "./dom.js";
import { limits } from "./limits.js";
import { drawRanking, wordLink } from "./links.js";
import { drawMap } from "./map.js";
import { drawNgrams } from "./ngrams.js";
import { createPanel } from "./panel.js";

const MAPPED = 30;
const LISTED = 10;

const MEANINGS = {
  known: "In the vocabulary.",
  composed: "Not in the vocabulary: built from its n-grams.",
  repaired: "Not in the vocabulary: built from its n-grams and the spelling ",
  empty: "Not in the vocabulary, and no n-gram of it was seen: it has no neighbours.",
};

export const showWord = createPanel(byId("word-panel"), ask, draw);

async function ask({ word, model, repair }, signal) {
  const url = apiUrl("neighbors", { word, k: Math.min(MAPPED, limits.k), repair, model });
  const [found, composition] = await Promise.all([
    get(url, signal),
    get(apiUrl("compose", { word, model }), signal),
  ]);
  const words = [word, ...found.neighbors.map((neighbor) => neighbor.word)].slice(0, limits.batch);
  const lookups = await lookUp(words, { model, repair }, signal);
  return { url, found, composition, vectors: lookups.map((lookup) => lookup.vector) };
}

function draw({ url, found, composition, vectors }, root) {
  drawSummary(found, url.searchParams.has("repair"));
  byId("neighborhood").hidden = !found.neighbors.length;
  drawRanking(byId("neighbors"), found.neighbors.slice(0, LISTED));
  drawMap(found.key, found.neighbors.slice(0, vectors.length - 1), vectors, LISTED);
  drawNgrams(composition);
  drawCommand(root.querySelector(".command"), url);
}

function drawSummary({ word, key, status, coverage, spelling }, repair) {
  const meaning = element("span", { className: "note" }, MEANINGS[status]);
  if (spelling) meaning.append(wordLink(spelling), ".");
  if (status === "composed" && !repair) meaning.append(" If it is a typo, switch repair on.");
  if (key && key !== word) meaning.append(" Normalised from ", wordText(word), ".");
  const title = "The share of the word's n-grams that occur in the vocabulary";
  byId("summary").replaceChildren(
    element("h2", {}, wordText(key || word)),
    element("span", { className: `status ${status}` }, status),
    element("span", { id: "coverage", title }, `coverage ${Math.round(100 * coverage)}%`),
    meaning,
  );
}
