// The panel about one word or text: its status, neighbours, map and parts.

import { drawCommand } from "../page/curl.js";
import { byId } from "../page/dom.js";
import { createPanel } from "../page/panel.js";
import { drawMap } from "./map.js";
import { drawNgrams, hasNgrams } from "./ngrams.js";
import { drawRanking } from "./ranking.js";
import { casesOf, drawTextSummary, drawWordSummary } from "./summary.js";
import { drawTokens, lookUpTokens } from "./tokens.js";

const MAPPED = 30;
const LISTED = 10;

const root = byId("word-panel");

createPanel(root, { view: "words", question, ask, draw });

function question({ word, repair, lookalikes }) {
  return word && { word, repair: repair === "true", hidesLookalikes: lookalikes === "false" };
}

async function ask(asked, client, model) {
  const forms = [asked.word, ...casesOf(asked.word)];
  const fits = (word) => [...word].length <= model.limits.word;
  const [[lookup, ...cases], { tokens }] = await Promise.all([
    forms.every(fits) ? client.lookUp(forms, asked.repair) : [],
    client.post("tokenize", { text: asked.word }),
  ]);
  const k = Math.min(MAPPED, model.limits.k);
  const answer =
    !lookup || isText(lookup, tokens)
      ? await askText({ ...asked, k, own: tokens.filter(fits) }, tokens, client, model)
      : { ...(await askWord({ ...asked, k }, client, model)), cases, vector: lookup.vector };
  const near = await client.lookUp(answer.found.neighbors.map(({ word }) => word));
  return { ...asked, ...answer, vectors: [answer, ...near].map(({ vector }) => vector) };
}

/**
 * Several tokens are a text, unless the vocabulary has them as one word, as it may `e-mail`.
 * Some tokenisers drop the space from a key, but `newyork` is not what `new york` asks for.
 */
function isText({ word, key, status }, tokens) {
  const isKnownAsWritten = status === "known" && (/\s/.test(key) || !/\s/.test(word));
  return tokens.length > 1 && !isKnownAsWritten;
}

async function askWord({ word, k, repair, hidesLookalikes }, client, model) {
  const [found, composition] = await Promise.all([
    client.get("neighbors", { word, k, repair, lookalikes: hidesLookalikes && "false" }),
    hasNgrams(model) && client.get("compose", { word }),
  ]);
  return { found, composition, request: found.request };
}

async function askText({ word: text, k, repair, hidesLookalikes, own }, tokens, client, model) {
  // The route judges the spelling of words only. The look-alikes of a text are its own words.
  const exclude = hidesLookalikes ? [...new Set(own)] : undefined;
  const [{ data, request }, embedded, parts] = await Promise.all([
    client.post("neighbors", { queries: [{ text }], k, repair: repair || undefined, exclude }),
    client.post("embeddings", { input: text, repair }),
    lookUpTokens(tokens, repair, client, model),
  ]);
  return { found: data[0], parts, request, vector: embedded.data[0].embedding };
}

function draw({ word, found, cases, composition, parts, request, vectors }, model) {
  if (parts) {
    drawTextSummary(word, found.status, parts.tokens.length);
    drawTokens(byId("tokens"), parts);
  } else {
    drawWordSummary(found, cases, model);
  }
  if (composition) drawNgrams(composition);
  byId("tokens-card").hidden = !parts;
  byId("ngrams-card").hidden = !composition;
  byId("neighborhood").hidden = !found.neighbors.length;
  drawRanking(byId("neighbors"), found.neighbors.slice(0, LISTED));
  drawMap(found.key ?? word, found.neighbors, vectors, LISTED);
  drawCommand(root.querySelector(".command"), request);
}
