// The view that compares two texts: their cosine beside that of unrelated texts, and their words.

import { drawCommand } from "../page/curl.js";
import { byId, counted } from "../page/dom.js";
import { createPanel } from "../page/panel.js";
import { dot } from "./projection.js";
import { drawTokens, lookUpTokens } from "./tokens.js";

// Each of these words costs a vector in the reply.
const MOST_COMPARED = 500;
// A share of the way from unrelated texts to 1, set by judgement. A common genre alone can give it.
const SLIGHT_LEAD = 0.2;

const root = byId("compare-panel");

createPanel(root, { view: "compare", question, ask, draw });

function question({ first, second, repair }) {
  return first && second && { a: first, b: second, repair: repair === "true" || undefined };
}

async function ask(asked, client, model) {
  async function partsOf(text) {
    const { tokens } = await client.post("tokenize", { text });
    return lookUpTokens(tokens, asked.repair, client, model, MOST_COMPARED);
  }
  const [compared, ...parts] = await Promise.all([
    client.post("similarity", asked),
    ...[asked.a, asked.b].map(partsOf),
  ]);
  return { ...compared, parts };
}

function draw({ score, unrelated, parts: [first, second], request }) {
  const lacks = [lack("first", first), lack("second", second)].filter(Boolean);
  byId("scale").hidden = lacks.length > 0;
  if (!lacks.length) drawScale(score, unrelated);
  byId("verdict").textContent = lacks.length
    ? `There is no score. ${lacks.join(" ")}`
    : verdict(score, unrelated);
  byId("compare-note").textContent =
    first.isWhole && second.isWhole
      ? "Under each word is its nearest in the other text."
      : `Nearest words are not looked for in a text of over ${counted(MOST_COMPARED, "different word")}.`;
  drawTokens(byId("first-tokens"), first, (lookup) => nearest(lookup, second));
  drawTokens(byId("second-tokens"), second, (lookup) => nearest(lookup, first));
  drawCommand(root.querySelector(".command"), request);
}

function lack(which, { tokens, lookups }) {
  if (!tokens.length) return `The ${which} text has no words.`;
  const isKnown = ({ status, spelling }) => status === "known" || spelling;
  return [...lookups.values()].some(isKnown) ? "" : `The model knows no word of the ${which} text.`;
}

/** The scale runs from the low end of unrelated texts to 1, as lower cosines all mean the same. */
function drawScale(score, { low, high }) {
  const start = Math.min(low, score);
  const place = (cosine) => `${(100 * (cosine - start)) / (1 - start || 1)}%`;
  byId("scale").style.setProperty("--unrelated", place(high));
  byId("scale").style.setProperty("--score", place(score));
  byId("cosine").textContent = score.toFixed(3);
}

function verdict(score, { low, high }) {
  const range = `${low.toFixed(2)} to ${high.toFixed(2)}`;
  const lead = (score - high) / (1 - high);
  const closer = lead > SLIGHT_LEAD ? "closer" : lead > 0 ? "only a little closer" : "no closer";
  return `These texts are ${closer} than unrelated ones, which mostly score ${range} in this model.`;
}

function nearest(lookup, { lookups, isWhole }) {
  if (!isWhole || lookup.status === "empty") return null;
  const scored = [...lookups.values()]
    .filter((other) => other.status !== "empty")
    .map(({ word, vector }) => ({ word, score: dot(lookup.vector, vector) }));
  return scored.sort((a, b) => b.score - a.score)[0];
}
