// The panel that compares two texts: their cosine, and which words bring them together.

import { drawCommand } from "../page/curl.js";
import { byId, element, filled, note } from "../page/dom.js";
import { createPanel } from "../page/panel.js";
import { dot } from "./projection.js";
import { drawTokens, lookUpTokens } from "./tokens.js";

const root = byId("compare-panel");

createPanel(root, { view: "words", question, ask, draw });

function question({ first, second, repair }) {
  return first && second && { texts: [first, second], repair: repair === "true" };
}

async function ask({ texts, repair }, client) {
  const partsOf = async (text) =>
    lookUpTokens((await client.get("tokenize", { text })).tokens, repair, client);
  const [embedded, ...parts] = await Promise.all([
    client.post("embeddings", { input: texts, repair: repair || undefined }),
    ...texts.map(partsOf),
  ]);
  return { ...embedded, parts };
}

function draw({ data: [first, second], parts, request }) {
  const cosine = dot(first.embedding, second.embedding);
  const lacking = first.empty
    ? second.empty
      ? "either"
      : "the first"
    : second.empty && "the second";
  const meaning = lacking
    ? `No word of ${lacking} text has a vector.`
    : "The cosine of the texts' vectors. Under each word is its nearest in the other text.";
  const score = element("strong", { id: "cosine", className: "bar" }, cosine.toFixed(3));
  byId("compare-summary").replaceChildren(filled(score, cosine), note(meaning));
  drawTokens(byId("first-tokens"), parts[0], (lookup) => nearest(lookup, parts[1].lookups));
  drawTokens(byId("second-tokens"), parts[1], (lookup) => nearest(lookup, parts[0].lookups));
  drawCommand(root.querySelector(".command"), request);
}

function nearest(lookup, others) {
  const scored = others
    .filter((other) => other.status !== "empty" && lookup.status !== "empty")
    .map(({ word, vector }) => ({ word, score: dot(lookup.vector, vector) }));
  return scored.sort((a, b) => b.score - a.score)[0];
}
