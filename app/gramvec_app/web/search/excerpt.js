// The part of a long text that a hit shows.

export const LONGEST_TEXT = 280;
// Marking costs time, and a record may be a whole book.
const MOST_PIECES = 12;
// A piece is the rest of the text, or ends at a space in its second half, or failing that anywhere.
const PIECE = new RegExp(
  `.{1,${LONGEST_TEXT}}$|.{${LONGEST_TEXT / 2},${LONGEST_TEXT}}\\s|.{${LONGEST_TEXT}}`,
  "gsu",
);

/** The nodes of the piece of `text` in which `mark` marks most. By default that is the first. */
export function excerpt(text, mark = (piece) => [piece]) {
  if (text.length <= LONGEST_TEXT) return mark(text);
  const pieces = text.slice(0, 2 * LONGEST_TEXT * (MOST_PIECES + 1)).match(PIECE);
  const marked = pieces.slice(0, MOST_PIECES).map((piece) => mark(piece));
  const lengths = marked.map(markedLength);
  const best = lengths.indexOf(Math.max(...lengths));
  return [best > 0 ? "… " : "", ...marked[best], best < pieces.length - 1 ? "…" : ""];
}

// What is not marked is a string, and has no `textContent`.
const markedLength = (nodes) => nodes.map((node) => node.textContent).join("").length;
