// The API key and its prompt. The key stays in this tab and never enters the page or its URL.

import { byId } from "./dom.js";

const STORAGE_NAME = "gramvec-api-key";

let key = withStorage((storage) => storage.getItem(STORAGE_NAME)) ?? "";

export const storedKey = () => key;

export function askForKey() {
  byId("key-message").textContent = key
    ? "The server refused that key. Enter the one that it was started with."
    : "This server needs a key. It is kept in this tab until you close it.";
  remember("");
  document.querySelector("main").hidden = true;
  byId("key-form").hidden = false;
  byId("key").focus();
}

export function onKeyChange(listener) {
  byId("forget-key").hidden = !key;
  byId("forget-key").addEventListener("click", () => {
    remember("");
    listener();
  });
  byId("key-form").addEventListener("submit", (event) => {
    event.preventDefault();
    remember(byId("key").value.trim());
    byId("key").value = "";
    byId("key-form").hidden = true;
    listener();
  });
}

function remember(newKey) {
  key = newKey;
  byId("forget-key").hidden = !key;
  withStorage((storage) => storage.setItem(STORAGE_NAME, key));
}

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // Browsers that block cookies block storage too; the key then lasts until a reload.
  }
}
