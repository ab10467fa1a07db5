// The panel that answers "a is to b as c is to what?".

import { apiUrl, get } from "./api.js";
import { drawCommand } from "./curl.js";
import { byId, wordText } from "./dom.js";
import { limits } from "./limits.js";
import { drawRanking } from "./links.js";
import { createPanel } from "./panel.js";

const ANSWERS = 5;

export const showAnalogy = createPanel(byId("analogy-panel"), ask, draw);

async function ask({ a, b, c, model, repair }, signal) {
  const url = apiUrl("analogy", { a, b, c, k: Math.min(ANSWERS, limits.k), repair, model });
  return { url, ...(await get(url, signal)) };
}

function draw({ url, neighbors, a, b, c }, root) {
  byId("analogy-note").replaceChildren(...[a, b, c].flatMap(remark));
  drawRanking(byId("analogy-answers"), neighbors);
  drawCommand(root.querySelector(".command"), url);
}

function remark({ word, status, spelling }) {
  if (status === "known") return [];
  if (status === "repaired") return [wordText(word), " was repaired with ", wordText(spelling), ". "];
  if (status === "composed") return [wordText(word), " was built from its n-grams. "];
  return ["The model knows nothing of ", wordText(word), ", so there is no answer. "];
}
