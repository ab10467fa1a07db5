// The controls change the address, and the address decides what is shown.

import { readAddress, writeAddress } from "./address.js";
import { showAnalogy } from "./analogy.js";
import { byId } from "./dom.js";
import { askForKey, onKeyChange } from "./key.js";
import { loadLimits } from "./limits.js";
import { refreshLinks } from "./links.js";
import { chooseModel, loadModels, offerExamples } from "./models.js";
import { onTyping } from "./typing.js";
import { showWord } from "./word.js";

const ANALOGY_FIELDS = ["a", "b", "c"];

const main = document.querySelector("main");

async function connect() {
  byId("connection").hidden = true;
  try {
    await Promise.all([loadModels(), loadLimits()]);
  } catch (error) {
    if (error.status === 401) return askForKey();
    byId("connection-message").textContent = error.message;
    byId("connection").hidden = false;
    return;
  }
  main.hidden = false;
  followAddress();
  if (!byId("word").value) byId("word").focus();
}

function followAddress() {
  if (main.hidden) return;
  dropTyping();
  const address = readAddress();
  for (const name of ["word", ...ANALOGY_FIELDS]) byId(name).value = address[name];
  byId("repair").checked = address.repair === "true";
  updateWord();
  updateAnalogy();
}

function currentQuestion() {
  const address = readAddress();
  return { ...address, model: chooseModel(address.model), repair: address.repair === "true" };
}

function updateWord() {
  const question = currentQuestion();
  document.title = question.word ? `${question.word} · gramvec` : "gramvec explorer";
  showWord(question.word ? question : null);
  if (!question.word) offerExamples(question.model);
}

function updateAnalogy() {
  const question = currentQuestion();
  showAnalogy(ANALOGY_FIELDS.every((name) => question[name]) ? question : null);
}

function change(fields, options) {
  writeAddress(fields, options);
  refreshLinks();
}

function changeSetting(fields) {
  change(fields);
  updateWord();
  updateAnalogy();
}

const dropTyping = onTyping(byId("word"), (word, continued) => {
  change({ word }, { replace: continued });
  updateWord();
});

byId("repair").addEventListener("change", ({ target }) => changeSetting({ repair: target.checked }));
byId("model").addEventListener("change", ({ target }) => changeSetting({ model: target.value }));
byId("analogy").addEventListener("submit", (event) => {
  event.preventDefault();
  change(Object.fromEntries(ANALOGY_FIELDS.map((name) => [name, byId(name).value.trim()])));
  updateAnalogy();
});
byId("analogy-answers").addEventListener("click", ({ target }) => {
  if (target.closest("a")) scrollTo(0, 0);
});
byId("retry").addEventListener("click", connect);
addEventListener("hashchange", () => {
  followAddress();
  refreshLinks();
});
onKeyChange(connect);
connect();
