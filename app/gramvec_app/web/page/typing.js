// Searching while the user types, but not while an input method is still composing a word.

const PAUSE_MS = 180;
// Safari ends a composition before it reports the key that did so, and gives that key this code.
const INPUT_METHOD_KEY = 229;

let composing = false;

const watch = (type, listener) => document.addEventListener(type, listener, { capture: true });

watch("compositionstart", () => (composing = true));
watch("compositionend", () => (composing = false));
watch("focusout", () => (composing = false));
watch("input", (event) => (composing = Boolean(event.isComposing)));
// The Enter that confirms a composition submits no form.
watch("keydown", (event) => {
  const confirms = event.key === "Enter" && (composing || event.keyCode === INPUT_METHOD_KEY);
  if (confirms && event.target.matches("input")) event.preventDefault();
});

/**
 * Calls `listener(step)` at each pause. `step` stays the same until the field is left or submitted.
 * Returns a function that drops unfinished typing.
 */
export function onTyping(input, listener) {
  let timer = null;
  let step = Math.random();

  function cancel() {
    clearTimeout(timer);
    timer = null;
  }

  function report() {
    cancel();
    listener(step);
  }

  function schedule() {
    cancel();
    if (!composing) timer = setTimeout(report, PAUSE_MS);
  }

  function reset() {
    cancel();
    step = Math.random();
  }

  function finish() {
    if (timer) report();
    reset();
  }

  for (const type of ["input", "compositionstart", "compositionend"]) {
    input.addEventListener(type, schedule);
  }
  input.addEventListener("blur", finish);
  input.form.addEventListener("submit", finish);
  return reset;
}
