// The prompt for the API key.

import { storeKey, storedKey } from "../server/key.js";
import { byId } from "./dom.js";
import { askAgain, onState } from "./state.js";

onState(({ catalog, problem }) => {
  const form = byId("key-form");
  const wasHidden = form.hidden;
  form.hidden = problem?.status !== 401;
  document.querySelector("main").hidden = !catalog;
  byId("forget-key").hidden = !storedKey();
  byId("key-message").textContent = storedKey()
    ? "The server refused that key. Enter the one that it was started with."
    : "This server needs a key. It is kept in this tab until you close it.";
  if (wasHidden && !form.hidden) byId("key").focus();
});

byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  useKey(byId("key").value.trim());
});
byId("forget-key").addEventListener("click", () => useKey(""));

function useKey(key) {
  storeKey(key);
  byId("key").value = "";
  askAgain();
}
