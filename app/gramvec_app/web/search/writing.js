// Adding, editing and deleting records, each in a dialog that stays open until the write is done.

import { button, byId, quoted, shortened } from "../page/dom.js";
import { askAgain, currentState, go, onState } from "../page/state.js";
import { getRequest, send } from "../server/api.js";
import {
  deleteRequest,
  parseExactly,
  readRequest,
  textsOf,
  writeRequest,
} from "../server/records.js";
import { addField, drawEditor, hasChanges, readEditor } from "./editor.js";
import { titleOf } from "./record.js";

const editor = byId("editor");
const deleter = byId("deleter");

/** A collection without an id field numbers its records, and takes deletions only. */
export function writingButtons(id, collection) {
  const edit = button("Edit", () => begin(openEditor, id));
  const remove = button("Delete", () => begin(openDeleter, id), { className: "plain danger" });
  return collection.writable ? [...(collection.id_field === null ? [] : [edit]), remove] : [];
}

async function begin(open, id) {
  report();
  try {
    await open(currentState().source, id);
  } catch (error) {
    report(error.message);
    byId("written").className = "problem";
    byId("written").scrollIntoView({ block: "nearest" });
  }
}

function report(...message) {
  byId("written").className = "done";
  byId("written").replaceChildren(...message);
}

/** A record's JSON as it is stored now, or null if there is none. */
async function stored(collection, id) {
  try {
    return (await send(readRequest(collection, id))).json;
  } catch (error) {
    if (error.code === "record_not_found") return null;
    throw error;
  }
}

async function existing(collection, id) {
  const json = await stored(collection, id);
  if (json) return json;
  askAgain();
  throw new Error(`The record “${id}” has been deleted meanwhile.`);
}

/** Show a dialog, whose button calls `write`. If that fails, the dialog says why and loses nothing. */
function show(dialog, write) {
  const form = dialog.querySelector("form");
  const submit = form.querySelector("[type=submit]");
  complain(dialog, "");
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (dialog.ariaBusy === "true") return;
    dialog.ariaBusy = submit.ariaDisabled = "true";
    complain(dialog, "");
    try {
      const message = await write();
      dialog.close();
      askAgain();
      report(...message);
    } catch (error) {
      if (!dialog.open) dialog.showModal();
      complain(dialog, error.message);
    }
    dialog.ariaBusy = submit.ariaDisabled = "false";
  };
  dialog.showModal();
}

function complain(dialog, message) {
  dialog.querySelector(".problem").textContent = message;
}

function showEditor(title, write) {
  if (!JSON.rawJSON) throw new Error("This browser would round long numbers. Edit in a newer one.");
  byId("editor-title").replaceChildren(...title);
  show(editor, write);
  editor.querySelector("textarea:not([readonly])")?.focus();
}

async function openAdder(collection) {
  drawEditor(null, collection, await sampleOf(collection));
  showEditor(["Add a record"], async () => {
    const record = readEditor();
    const id = textsOf(record[collection.id_field]).join().trim();
    if (!id) throw new Error(`The record needs an id in “${collection.id_field}”.`);
    if (await stored(collection, id))
      throw new Error(`There is a record with the id “${id}” already. Choose another id.`);
    const { replaced } = await send(writeRequest(collection, record));
    go({ like: id });
    const raced = " It replaced a record that was given that id at the same moment.";
    return ["Added ", ...quoted(id), ".", replaced ? raced : ""];
  });
}

async function sampleOf({ id, examples: [q] }) {
  const reply = q && (await send(getRequest("v1/search", { collection: id, q, k: 1 })));
  return reply?.hits[0]?.record;
}

async function openEditor(collection, id) {
  let seen = await existing(collection, id);
  drawEditor(parseExactly(seen), collection);
  showEditor(["Edit ", ...quoted(shortened(id))], async () => {
    const record = readEditor();
    const before = seen;
    seen = await stored(collection, id);
    if (seen !== before) {
      const change = `This record was ${seen ? "changed" : "deleted"} while you were editing it.`;
      throw new Error(`${change} Save again to store your version in its place.`);
    }
    await send(writeRequest(collection, record));
    return ["Saved ", ...quoted(id), "."];
  });
}

async function openDeleter(collection, id) {
  const record = parseExactly(await existing(collection, id));
  byId("deleter-title").replaceChildren("Delete ", ...quoted(shortened(id)), "?");
  byId("deleter-record").textContent = shortened(titleOf(record, collection), 200);
  show(deleter, async () => {
    await send(deleteRequest(collection, id));
    if (currentState().address.like === id) go({ like: "" });
    return ["Deleted ", ...quoted(id), "."];
  });
}

onState(({ address, source, view }, previous) => {
  const isWritable = view === "search" && Boolean(source?.writable);
  byId("add").hidden = !isWritable;
  if (JSON.stringify(address) !== JSON.stringify(previous.address)) report();
});

byId("add").addEventListener("click", () =>
  begin((collection) => {
    if (collection.id_field !== null) return openAdder(collection);
    throw new Error("This collection numbers its records. To add or edit any, index it with --id.");
  }),
);
byId("add-field").addEventListener("click", addField);
byId("new-field").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.defaultPrevented) return;
  event.preventDefault();
  addField();
});
editor.addEventListener("cancel", (event) => {
  if (!hasChanges()) return;
  event.preventDefault();
  complain(editor, "Your changes are not saved yet. Cancel discards them.");
});
for (const dialog of [editor, deleter]) {
  dialog.querySelector(".cancel").addEventListener("click", () => dialog.close());
}
