// A part of the page that shows the answer to its latest question, and never to an earlier one.

import { askForKey } from "./key.js";

/** `ask(question, signal)` fetches an answer, and `draw(answer, root)` fills the panel with it. */
export function createPanel(root, ask, draw) {
  const problem = root.querySelector(".problem");
  let pending = new AbortController();

  function reveal(name) {
    root.ariaBusy = "false";
    for (const part of root.querySelectorAll(":scope > :is(.idle, .answer, .problem)")) {
      part.hidden = !part.classList.contains(name);
    }
  }

  return async function show(question) {
    pending.abort();
    pending = new AbortController();
    const { signal } = pending;
    if (!question) return reveal("idle");
    root.ariaBusy = "true";
    try {
      const answer = await ask(question, signal);
      if (signal.aborted) return;
      keepingFocus(root, () => {
        reveal("answer");
        draw(answer, root);
      });
    } catch (error) {
      if (signal.aborted) return;
      problem.textContent = error.message;
      reveal("problem");
      if (error.status === 401) askForKey();
    }
  };
}

/** Drawing removes the link that was just followed, so the keyboard carries on from its card. */
function keepingFocus(root, change) {
  const link = document.activeElement.closest("a");
  const card = root.contains(link) ? link.closest("[tabindex]") : null;
  change();
  card?.focus({ preventScroll: true });
}
