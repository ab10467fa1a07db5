// The did-you-mean line under a field.

import { byId, element, note, percent, wordText } from "./dom.js";
import { link } from "./links.js";
import { createPanel } from "./panel.js";

/** Offer corrections of the address's `field`, whenever `isWanted(address)`. */
export function createCorrection(view, field, isWanted = () => true) {
  const root = byId(`${field}-correction`);
  const line = root.querySelector(".answer");
  createPanel(root, {
    view,
    optional: true,
    question: (address) => isWanted(address) && address[field],
    ask: async (typed, client) => ({ typed, ...(await client.get("correct", { text: typed })) }),
    draw: (found) =>
      line.replaceChildren(...(found.changes.length ? suggestion(field, found) : [])),
  });
}

function suggestion(field, { typed, text, changes }) {
  const letters = [...typed]; // Spans count code points.
  const between = (start, end) => letters.slice(start, end).join("");
  const parts = changes.flatMap(({ start, replacement }, index) => [
    between(changes[index - 1]?.end ?? 0, start),
    element("strong", {}, replacement),
  ]);
  const corrected = element("bdi", {}, ...parts, between(changes.at(-1).end));
  const reasons = changes.map(({ start, end, replacement, confidence }) =>
    note(wordText(between(start, end)), " → ", wordText(replacement), sureness(confidence)),
  );
  return [
    element("span", {}, "Did you mean ", link({ [field]: text }, {}, corrected), "?"),
    ...reasons,
  ];
}

/** Rounding must not turn a likely change into a certain one. */
const sureness = (confidence) => `, ${percent(Math.min(confidence, 0.99))} sure`;
