// The keyboard's way through the page.

import { byId } from "./dom.js";
import { onState } from "./state.js";

const ROOM_BELOW = 120;
const STEPS = {
  ArrowDown: 1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowLeft: -1,
  Home: -Infinity,
  End: Infinity,
};

/** Focus a part of the page, and scroll to it unless its start can be seen. */
export function moveFocus(target) {
  target.focus({ preventScroll: true });
  const { top } = target.getBoundingClientRect();
  if (top < 0 || top > innerHeight - ROOM_BELOW) target.scrollIntoView();
}

/** Make a group of links one stop for Tab, within which the arrow keys move. */
export function rove(group, current = stopsOf(group)[0]) {
  group.classList.add("roving");
  for (const stop of stopsOf(group)) stop.tabIndex = stop === current ? 0 : -1;
}

const stopsOf = (group) => [...group.querySelectorAll("a:not([hidden]), summary")];

document.addEventListener("keydown", (event) => {
  const group = event.target.closest(".roving");
  const step = STEPS[event.key];
  if (!group || !step || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const stops = stopsOf(group);
  const next = stops[Math.min(Math.max(stops.indexOf(event.target) + step, 0), stops.length - 1)];
  rove(group, next);
  next.focus();
});

onState(({ view, address }, previous) => {
  const field = view === "words" ? "word" : "q";
  // The view is not drawn yet.
  if (view && !previous.view && !address[field]) queueMicrotask(() => byId(field).focus());
});
