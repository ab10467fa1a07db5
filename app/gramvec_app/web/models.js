// The served models: which one is chosen, its size, and words to start from.

import { apiUrl, get, lookUp } from "./api.js";
import { byId, element } from "./dom.js";
import { limits } from "./limits.js";
import { wordLink } from "./links.js";

// Only those that the chosen model can say something about are offered.
const EXAMPLES = ["music", "socket", "dictionarry", "unsearchable", "東京", "音楽"];

let models = [];

export async function loadModels() {
  models = (await get(apiUrl("models"))).data;
  byId("model").replaceChildren(...models.map(({ id }) => element("option", { value: id }, id)));
}

/** Show the choice, and return the name to send: none is needed when one model is served. */
export function chooseModel(name) {
  const model = name ? models.find(({ id }) => id === name) : models[0];
  const needsName = !model || models.length > 1;
  byId("model").value = model?.id ?? "";
  byId("model-choice").hidden = !needsName;
  byId("model-facts").textContent = model ? facts(model, !needsName) : "";
  return needsName ? (model?.id ?? name) : undefined;
}

function facts({ id, words, dim }, named) {
  const size = `${words.toLocaleString("en")} words · ${dim} dimensions`;
  return named ? `${id} · ${size}` : size;
}

export async function offerExamples(model) {
  // The page works without examples, and a search will report whatever went wrong here.
  const lookups = await lookUp(EXAMPLES.slice(0, limits.batch), { model }).catch(() => []);
  if (model && model !== byId("model").value) return;
  const usable = lookups.filter(({ coverage }) => coverage >= 0.5);
  byId("examples").replaceChildren(...usable.map(({ word }) => wordLink(word)));
}
