// Links to other states of the page.

import { element } from "./dom.js";
import { moveFocus } from "./focus.js";
import { addressWith, go, onState } from "./state.js";

/** A link that changes some fields of the address. */
export function link(changes, properties, ...children) {
  const made = element("a", { href: addressWith(changes), ...properties }, ...children);
  made.dataset.changes = JSON.stringify(changes);
  return made;
}

const changesOf = (anchor) => JSON.parse(anchor.dataset.changes);

// A link carries the whole address, for a new tab, so it must follow changes made elsewhere.
onState(() => {
  for (const anchor of document.querySelectorAll("a[data-changes]")) {
    anchor.href = addressWith(changesOf(anchor));
  }
});

// Drawing removes the link that was followed, so the nearest `data-focus` says where to carry on.
document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[data-changes]");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const { focus } = anchor.closest("[data-focus]").dataset;
  go(changesOf(anchor));
  moveFocus(document.getElementById(focus));
});
