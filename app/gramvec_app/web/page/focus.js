// The keyboard's way through the page.

import { VIEWS } from "./address.js";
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

/** Make a group of links and buttons one stop for Tab, within which the arrow keys move. */
export function rove(group, current = stopsOf(group)[0]) {
  group.classList.add("roving");
  for (const stop of stopsOf(group)) stop.tabIndex = stop === current ? 0 : -1;
}

export const stopsOf = (group) => [...group.querySelectorAll(":is(a, button):not([hidden])")];

document.addEventListener("keydown", (event) => {
  const group = event.target.closest(".roving");
  const step = STEPS[event.key];
  if (!group || !step || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  // Up and down go from one item of a list to the next, however many links each has.
  const item = /Up|Down/.test(event.key) && event.target.closest("li");
  const stops = item ? [...group.children].map((each) => stopsOf(each)[0]) : stopsOf(group);
  const place = stops.indexOf(item ? stopsOf(item)[0] : event.target) + step;
  const next = stops[Math.min(Math.max(place, 0), stops.length - 1)] ?? event.target;
  rove(group, next);
  next.focus();
});

onState(({ view, address }, previous) => {
  if (!view || previous.view) return;
  const { question } = VIEWS[view];
  // The view is not drawn yet.
  if (!question.some((name) => address[name])) queueMicrotask(() => byId(question[0]).focus());
});
