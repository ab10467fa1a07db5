// The panel that answers "a is to b as c is to what?".

import { drawCommand } from "../page/curl.js";
import { byId, counted, wordText } from "../page/dom.js";
import { createPanel } from "../page/panel.js";
import { refusal } from "../server/api.js";
import { drawRanking } from "./ranking.js";

const ANSWERS = 5;

const root = byId("analogy-panel");

createPanel(root, {
  view: "analogy",
  question: ({ a, b, c, repair }) => a && b && c && { a, b, c, repair: repair === "true" },
  ask(asked, client, { limits }) {
    if ([asked.a, asked.b, asked.c].some((word) => [...word].length > limits.word))
      throw refusal(`An analogy takes words of up to ${counted(limits.word, "character")}.`);
    return client.get("analogy", { ...asked, k: Math.min(ANSWERS, limits.k) });
  },
  draw({ request, neighbors, a, b, c }) {
    byId("analogy-note").replaceChildren(...[a, b, c].flatMap(remark));
    drawRanking(byId("analogy-answers"), neighbors);
    drawCommand(root.querySelector(".command"), request);
  },
});

function remark({ word, status, spelling, tokens }) {
  if (status === "known") return [];
  if (status === "empty")
    return ["The model knows nothing of ", wordText(word), ", so there is no answer. "];
  if (tokens) return [wordText(word), " was treated as a text. "];
  if (spelling) return [wordText(word), " was repaired with ", wordText(spelling), ". "];
  return [wordText(word), " was built from its n-grams. "];
}
