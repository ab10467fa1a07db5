// The view of a tuned model: the labels that it gives a text, with their confidences.

import { drawCommand } from "../page/curl.js";
import { byId, chance, element, figure, filled, wordText } from "../page/dom.js";
import { createPanel } from "../page/panel.js";

const LABELS = 5;

const root = byId("labels-panel");

createPanel(root, {
  view: "labels",
  question: ({ text }) => text,
  ask: (text, client, { limits }) =>
    client.post("classify", { texts: [text], k: Math.min(LABELS, limits.k) }),
  draw({ data: [answer], request }) {
    // A text without a vector gets labels too, but with no confidence at all.
    const predictions = answer.predictions[0].confidence ? answer.predictions : [];
    byId("labels-note").textContent = predictions.length
      ? "The likeliest labels, each with its chance of being right. If all are low, none fits."
      : "The model has no label for this text.";
    byId("predictions").replaceChildren(...predictions.map(predictionItem));
    drawCommand(root.querySelector(".command"), request);
  },
});

const predictionItem = ({ label, confidence }) =>
  filled(
    element("li", { className: "bar" }, wordText(label), figure(chance(confidence))),
    confidence,
  );
