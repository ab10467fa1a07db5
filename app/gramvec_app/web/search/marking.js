// Marking the stretches of a record's text that are spelt as in the query.

import { element } from "../page/dom.js";

const IS_LETTER = /^[\p{L}\p{N}]/u;
// In these scripts a pair of characters says as much as three letters, and words have no spaces.
const IS_DENSE = /^[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}]/u;
const IS_IDEOGRAPH = /^\p{sc=Han}/u;
// Shorter stretches inside long words, such as `ing`, are mostly chance.
const TELLING_LENGTH = 5;
const TELLING_SHARE = 0.6;

/** Make a function from a text to its nodes, with `<mark>` around what it shares with `query`. */
export function markerOf(query) {
  const { keys, words } = analyse(query);
  const wanted = new Set(words.map((word) => spell(word, keys)));
  for (const gram of gramsOf(words.flat(), keys)) wanted.add(spell(gram, keys));

  return (text) => {
    const { characters, keys, words } = analyse(text);
    const isWanted = (places) => wanted.has(spell(places, keys));
    // Grams run across words, so that `PS-LX350H` meets `pslx350h`.
    const shared = new Set([...words, ...gramsOf(words.flat(), keys)].filter(isWanted).flat());
    const marked = new Set(words.flatMap((word) => tellingPart(word, shared, keys)));
    return runs(characters.keys(), (place) => marked.has(place)).map((places) => {
      const run = spell(places, characters);
      return marked.has(places[0]) ? element("mark", {}, run) : run;
    });
  };
}

/** A text's characters with their accents, the folded key of each, and its words as lists of places. */
function analyse(text) {
  const characters = text.match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  const keys = characters.map(fold);
  const isLetter = (place) => IS_LETTER.test(keys[place]);
  return {
    characters,
    keys,
    words: runs(characters.keys(), isLetter).filter(([first]) => isLetter(first)),
  };
}

/** Ignore case, width and accents, and write katakana as hiragana, as a collection does. */
const fold = (character) =>
  character
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));

function gramsOf(places, keys) {
  return places.flatMap((place, index) => {
    const key = keys[place];
    const lengths = IS_IDEOGRAPH.test(key) ? [1, 2] : IS_DENSE.test(key) ? [2] : [3];
    return lengths
      .filter((length) => index + length <= places.length)
      .map((length) => places.slice(index, index + length));
  });
}

function tellingPart(word, shared, keys) {
  const part = word.filter((place) => shared.has(place));
  if (part.length >= TELLING_SHARE * word.length) return part;
  const stretches = runs(word, (place) => shared.has(place)).filter(([first]) => shared.has(first));
  return stretches
    .filter((each) => each.length >= TELLING_LENGTH || IS_DENSE.test(keys[each[0]]))
    .flat();
}

/** Split items wherever `test` changes its answer. */
function runs(items, test) {
  const found = [];
  for (const item of items) {
    if (found.length && test(item) === test(found.at(-1)[0])) found.at(-1).push(item);
    else found.push([item]);
  }
  return found;
}

const spell = (places, letters) => places.map((place) => letters[place]).join("");
