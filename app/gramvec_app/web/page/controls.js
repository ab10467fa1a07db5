// The controls: each shows the field of the address that its id names, and changes it.

import { FIELDS } from "./address.js";
import { byId } from "./dom.js";
import { go, onState, tryAgain } from "./state.js";
import { onTyping } from "./typing.js";

const controls = document.querySelectorAll("main :is(input, textarea, select)[id]");

for (const control of controls) {
  if (!Object.values(FIELDS).flat().includes(control.id)) continue;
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
  onState(({ address }) => (menu.value = address[menu.id]));
}

function bindText(input) {
  let typed = "";
  const dropTyping = onTyping(input, (text, continued) => {
    typed = text;
    go({ [input.id]: text }, { replace: continued });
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
  tryAgain();
});
byId("retry").addEventListener("click", tryAgain);
