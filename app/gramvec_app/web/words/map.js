// The 2-D map of a word and its neighbours.

import { byId, element, wordText } from "../page/dom.js";
import { rove } from "../page/focus.js";
import { placeLabels } from "./labels.js";
import { project } from "./projection.js";
import { wordLink } from "./ranking.js";

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = { x: 50, y: 18 };

const map = byId("map");
const spokes = document.createElementNS(SVG, "svg");
let marks = [];

new ResizeObserver(arrange).observe(map);

/** `vectors` are those of the word and then its neighbours, of which the first `near` stand out. */
export function drawMap(word, neighbors, vectors, near) {
  const labels = [
    element("span", { className: "label origin" }, wordText(word)),
    ...neighbors.map((neighbor, rank) =>
      wordLink(neighbor.word, {
        className: rank < near ? "label near" : "label",
        title: `${neighbor.word}: ${neighbor.score.toFixed(3)}`,
      }),
    ),
  ];
  marks = project(vectors).map((point, index) => ({ point, label: labels[index] }));
  map.replaceChildren(spokes, ...labels);
  arrange();
}

function arrange() {
  const frame = map.getBoundingClientRect();
  if (!frame.width || !marks.length) return;
  for (const { label } of marks) label.hidden = false;
  const places = placeLabels(
    marks.map((mark) => wantedBox(mark, frame)),
    frame,
  );
  spokes.replaceChildren();
  marks.forEach(({ label }, index) => {
    const place = places[index];
    label.hidden = !place;
    if (!place) return;
    label.style.left = `${place.x - place.width / 2}px`;
    label.style.top = `${place.y - place.height / 2}px`;
    if (label.classList.contains("near")) spokes.append(line(places[0], place));
  });
  rove(map);
}

function wantedBox({ point, label }, frame) {
  // The first axis has the most spread, so it runs along the frame's longer side.
  const [x, y] = frame.width >= frame.height ? point : [point[1], point[0]];
  return {
    x: MARGIN.x + x * (frame.width - 2 * MARGIN.x),
    y: MARGIN.y + y * (frame.height - 2 * MARGIN.y),
    width: label.offsetWidth,
    height: label.offsetHeight,
  };
}

function line(from, to) {
  const made = document.createElementNS(SVG, "line");
  const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
  for (const [name, value] of Object.entries(ends)) made.setAttribute(name, value);
  return made;
}
