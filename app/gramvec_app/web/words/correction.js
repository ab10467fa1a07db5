// Help with a typo, under the word field: a corrected text, and the repair switch if it would help.

import { byId, chance, element, note, wordText } from "../page/dom.js";
import { link } from "../page/links.js";
import { createPanel } from "../page/panel.js";

// A longer text is pasted and not typed, and its correction would fill the screen.
const LONGEST_TEXT = 200;

const root = byId("word-correction");

createPanel(root, {
  view: "words",
  optional: true,
  question: ({ word, repair }) =>
    word && word.length <= LONGEST_TEXT && { typed: word, repair: repair === "true" },
  async ask({ typed, repair }, client) {
    const [{ text, changes }, [{ spelling }]] = await Promise.all([
      client.get("correct", { text: typed }),
      client.lookUp([typed], true),
    ]);
    // With repair on, the heading names the spelling.
    if (repair && spelling) return [];
    return [...suggestion(typed, text, changes), ...(spelling ? [advice(spelling)] : [])];
  },
  draw: (parts) => root.querySelector(".answer").replaceChildren(...parts),
});

function suggestion(typed, text, changes) {
  if (!changes.length) return [];
  const letters = [...typed]; // Spans count code points.
  const between = (start, end) => letters.slice(start, end).join("");
  const parts = changes.flatMap(({ start, replacement }, index) => [
    between(changes[index - 1]?.end ?? 0, start),
    element("strong", {}, replacement),
  ]);
  const corrected = element("bdi", {}, ...parts, between(changes.at(-1).end));
  const reasons = changes.map(({ start, end, replacement, confidence }) =>
    note(
      wordText(between(start, end)),
      " → ",
      wordText(replacement),
      `, ${chance(confidence)} sure`,
    ),
  );
  return [
    element(
      "span",
      { id: "suggestion" },
      "Did you mean ",
      link({ word: text }, {}, corrected),
      "?",
    ),
    ...reasons,
  ];
}

const advice = (spelling) =>
  note(link({ repair: "true" }, {}, "Switch repair on"), " to draw on ", wordText(spelling), ".");
