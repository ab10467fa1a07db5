// Searching while the user types, but not while an input method is still composing a word.

const PAUSE_MS = 180;

/**
 * Calls `listener(text, continued)`, where `continued` means that the text only amends the last.
 * Returns a function that drops unfinished typing.
 */
export function onTyping(input, listener) {
  let timer = null;
  let composing = false;
  let continued = false;

  function report() {
    clearTimeout(timer);
    timer = null;
    listener(input.value.trim(), continued);
    continued = true;
  }

  function schedule() {
    clearTimeout(timer);
    timer = composing ? null : setTimeout(report, PAUSE_MS);
  }

  function reset() {
    clearTimeout(timer);
    timer = null;
    continued = false;
  }

  function finish() {
    if (timer) report();
    reset();
  }

  input.addEventListener("input", schedule);
  for (const type of ["compositionstart", "compositionend"]) {
    input.addEventListener(type, () => {
      composing = type === "compositionstart";
      schedule();
    });
  }
  input.addEventListener("blur", finish);
  input.form.addEventListener("submit", finish);
  return reset;
}
