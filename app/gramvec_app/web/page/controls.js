// The controls: each shows the field of the address that its id names, and changes it.

import { FIELDS } from "./address.js";
import { byId } from "./dom.js";
import { askAgain, go, onState } from "./state.js";
import { onTyping } from "./typing.js";

for (const control of document.querySelectorAll("main [id], #repair")) {
  if (!FIELDS.includes(control.id)) continue;
  if (control.type === "checkbox") bindSwitch(control);
  else if (control.type === "select-one") bindMenu(control);
  else bindText(control);
}

function bindSwitch(input) {
  input.addEventListener("change", () => go({ [input.id]: input.checked && input.value }));
  onState(({ address }) => (input.checked = address[input.id] === input.value));
}

function bindMenu(menu) {
  menu.addEventListener("change", () => go({ [menu.id]: menu.value }));
  onState(({ address }) => {
    const value = address[menu.id];
    // A link may hold a value that the menu does not offer.
    if (![...menu.options].some((option) => option.value === value))
      menu.add(new Option(value, value));
    menu.value = value;
  });
}

function bindText(input) {
  let typed = "";
  const dropTyping = onTyping(input, (step) => {
    typed = "keepsSpaces" in input.dataset ? input.value : input.value.trim();
    go({ [input.id]: typed }, step);
  });
  onState(({ address }) => {
    // Only a link or the back button overwrites the field: it may hold typing not yet reported.
    if (address[input.id] === typed) return;
    input.value = typed = address[input.id];
    dropTyping();
  });
}

document.querySelector("main").addEventListener("submit", (event) => {
  event.preventDefault();
  askAgain();
});
byId("retry").addEventListener("click", askAgain);
