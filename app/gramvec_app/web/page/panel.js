// A part of the page that shows the answer to its present question, from the present fingerprint.

import { REPLACED, clientOf } from "../server/client.js";
import { element } from "./dom.js";
import { moveFocus } from "./focus.js";
import { askAgain, onState, reloadCatalog } from "./state.js";

// Quick answers need no sign.
const SIGN_AFTER_MS = 400;
// For a moment after a swap, a server's workers may hold different versions.
const SWAP_TRIES = 10;
const SWAP_PAUSE_MS = 300;

/**
 * Keep `root` in step with the state, while its view is shown.
 *
 * `question(address, source)` picks what the answer depends on, and is falsy if there is nothing to
 * ask. `ask(question, client, source)` fetches the answer, and `draw(answer, source)` shows it in
 * the root's `.answer`. An `optional` panel stays empty while it waits, or if it fails.
 */
export function createPanel(root, { view, question, ask, draw, optional = false }) {
  const show = createDisplay(root, optional);
  let current = {};

  onState((state, previous) => {
    const source = state.view === view ? state.source : null;
    const asked = source && question(state.address, source);
    const version = JSON.stringify([source?.id, source?.origin ?? source?.fingerprint]);
    const key = JSON.stringify(asked || null);
    const isRepeated = current.ended && state.attempt !== previous.attempt;
    if (version === current.version && key === current.key && !isRepeated) return;

    current.controller?.abort();
    if (!asked || version !== current.version || current.failed) show.nothing();
    current = { version, key, controller: new AbortController() };
    if (asked) answer(current, asked, source);
  });

  async function answer(run, asked, source) {
    const { signal } = run.controller;
    show.waiting();
    try {
      const client = clientOf(source, signal, reloadCatalog);
      const found = await acrossSwaps(() => ask(asked, client, source), signal);
      if (!signal.aborted) show.answer(() => draw(found, source));
    } catch (error) {
      if (signal.aborted) return;
      run.failed = true;
      show.problem(error);
      // The server may have been started again, with other models or another key.
      if (error.status === 401 || error.status === 404) reloadCatalog();
    }
    run.ended = true;
  }
}

/** After a reply from another version, the new catalog makes every panel ask again, and aborts this. */
async function acrossSwaps(ask, signal) {
  for (let tries = 1; ; tries++) {
    try {
      return await ask();
    } catch (error) {
      if (error.code !== REPLACED || tries === SWAP_TRIES) throw error;
    }
    await reloadCatalog();
    await new Promise((resolve) => setTimeout(resolve, SWAP_PAUSE_MS));
    signal.throwIfAborted();
  }
}

function createDisplay(root, optional) {
  const answer = root.querySelector(".answer");
  const message = element("span", {});
  const retry = element("button", { type: "button" }, "Try again");
  const problem = element("div", { className: "problem row", role: "alert" }, message, retry);
  const sign = element("p", { className: "waiting", role: "status" }, "Waiting for the server…");
  if (!optional) answer.before(sign, problem);
  let timer;

  function settle(part) {
    clearTimeout(timer);
    root.ariaBusy = "false";
    for (const each of [sign, problem, answer]) each.hidden = each !== part;
  }

  retry.addEventListener("click", () => {
    moveFocus(root);
    askAgain();
  });

  return {
    nothing: () => settle(null),
    waiting() {
      root.ariaBusy = "true";
      clearTimeout(timer);
      timer = setTimeout(() => {
        sign.hidden = false;
        answer.hidden ||= optional;
      }, SIGN_AFTER_MS);
    },
    answer(draw) {
      settle(answer);
      draw();
    },
    problem(error) {
      message.textContent = error.message;
      retry.hidden = error.status === 400; // The same question would be refused again.
      settle(problem);
    },
  };
}
