// Searching while the user types, but not while an input method is still composing a word.

const PAUSE_MS = 180;

/**
 * Calls `listener(text, continued)`, where `continued` means that the text only amends the last.
 * Returns a function that drops unfinished typing.
 */
export function onTyping(input, listener) {
  let timer;
  let composing = false;
  let continued = false;

  function report() {
    listener(input.value.trim(), continued);
    continued = true;
  }

  function schedule() {
    clearTimeout(timer);
    if (!composing) timer = setTimeout(report, PAUSE_MS);
  }

  function reset() {
    clearTimeout(timer);
    continued = false;
  }

  input.addEventListener("input", schedule);
  for (const type of ["compositionstart", "compositionend"]) {
    input.addEventListener(type, () => {
      composing = type === "compositionstart";
      schedule();
    });
  }
  input.addEventListener("blur", () => (continued = false));
  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    report();
    reset();
  });
  return reset;
}
