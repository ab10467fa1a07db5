// The part of a field that a hit shows, with the words that the server matched marked in it.
// Places count code points, as the server's do, so a text is held as a list of `letters`.

import { element } from "../page/dom.js";

export const PASSAGE_LENGTH = 280;
const LEAD = 60;
// An edge moves this far at most to reach a space or the end of a clause.
const REACH = 30;
const IS_BREAK = /[\s、。，]/u;

/** The start and end of the stretch that has the most of the query's words. */
export function choosePassage(letters, matches) {
  if (letters.length <= PASSAGE_LENGTH) return [0, letters.length];
  const latest = letters.length - PASSAGE_LENGTH;
  const starts = [0, ...matches.map(({ start }) => Math.max(Math.min(start - LEAD, latest), 0))];
  const worths = starts.map((from) => {
    const inside = matches.filter(
      ({ start, end }) => start >= from && end <= from + PASSAGE_LENGTH,
    );
    // A long word says more than a short one.
    return [...new Set(inside.map(({ query }) => query))].join("").length;
  });
  const from = starts[worths.indexOf(Math.max(...worths))];
  return [edge(letters, from, -1), edge(letters, from + PASSAGE_LENGTH, 1)];
}

function edge(letters, place, direction) {
  for (let at = place; Math.abs(at - place) <= REACH; at += direction) {
    if (at === 0 || at === letters.length || IS_BREAK.test(letters[at - 1])) return at;
  }
  return place;
}

/** The nodes of the letters between two places. */
export function marked(letters, matches, from, to) {
  const between = (start, end) => letters.slice(start, end).join("");
  const nodes = [];
  let place = from;
  for (const match of matches) {
    const [start, end] = [Math.max(match.start, place), Math.min(match.end, to)];
    // JavaScript reorders an object's numeric keys, and a mark must not land on another word.
    if (start >= end || between(match.start, match.end) !== match.word) continue;
    const title = `Matches “${match.query}”`;
    nodes.push(between(place, start), element("mark", { title }, between(start, end)));
    place = end;
  }
  return [...nodes, between(place, to)];
}
