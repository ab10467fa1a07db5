// Somewhere to start, in the model's own words.

import { byId, wordText } from "../page/dom.js";
import { rove } from "../page/focus.js";
import { link } from "../page/links.js";
import { createPanel } from "../page/panel.js";
import { hasNgrams } from "./ngrams.js";
import { dot, sum } from "./projection.js";
import { wordLink } from "./ranking.js";

const WORDS = 6;
const SHORTEST_MISSPELT = 5;
const ANALOGIES = [
  ["男", "父", "女"],
  ["Mann", "König", "Frau"],
  ["homme", "roi", "femme"],
  ["hombre", "rey", "mujer"],
  ["мужчина", "король", "женщина"],
  ["man", "king", "woman"],
  ["read", "reader", "write"],
];

createPanel(byId("word-examples"), {
  view: "words",
  question: ({ word }) => !word,
  ask: async () => null,
  draw(_, model) {
    byId("invitation").textContent = hasNgrams(model)
      ? "A word that the model never saw gets a vector too, built from its n-grams."
      : "This model knows whole words only.";
    const words = model.examples.filter((word) => /\p{L}/u.test(word)).slice(0, WORDS);
    byId("examples").replaceChildren(
      ...[...words, ...misspelt(words)].map((word) => wordLink(word)),
    );
    rove(byId("examples"));
  },
});

createPanel(byId("analogy-example"), {
  view: "analogy",
  optional: true,
  question: ({ a, b, c }) => !(a || b || c),
  ask: (_, client, model) => chooseAnalogy(client, model),
  draw(words) {
    const [a, b, c] = words ?? [];
    const phrase = () => [wordText(a), " is to ", wordText(b), " as ", wordText(c), " is to …"];
    const line = byId("analogy-example").querySelector(".answer");
    line.replaceChildren(...(words ? ["Try ", link({ a, b, c }, {}, ...phrase())] : []));
  },
});

/** A large model knows some words of every language. Those of its own lie near its common words. */
async function chooseAnalogy(client, { examples }) {
  const lookups = await client.lookUp([...ANALOGIES.flat(), ...examples]);
  const of = Object.fromEntries(lookups.map((lookup) => [lookup.word, lookup]));
  const nearness = (words) =>
    sum(words.flatMap((word) => examples.map((other) => dot(of[word].vector, of[other].vector))));
  const known = ANALOGIES.filter((words) => words.every((word) => of[word].status === "known"));
  return known.sort((a, b) => nearness(b) - nearness(a))[0];
}

/** The longest word with a letter doubled, if it is long enough to be recognised still. */
function misspelt(words) {
  const [letters = []] = words.map((word) => [...word]).sort((a, b) => b.length - a.length);
  if (letters.length < SHORTEST_MISSPELT) return [];
  return [[...letters.slice(0, -2), ...letters.slice(-3)].join("")];
}
