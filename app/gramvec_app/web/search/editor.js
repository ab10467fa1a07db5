// The fields of the form in which a record is added or edited.

import { byId, element } from "../page/dom.js";
import { isNumber, parseExactly } from "../server/records.js";

// A collection may have thousands of columns, of which each record has a few.
const MOST_BLANK_FIELDS = 20;

let rows = [];

const typeOf = (value) =>
  value === undefined || typeof value === "string" ? "Text" : isNumber(value) ? "Number" : "JSON";

const own = (record, name) => (Object.hasOwn(record, name) ? record[name] : undefined);

/** Show a record, or blank fields if it is null. A blank field has the type that `sample` has there. */
export function drawEditor(record, { id_field, fields, columns }, sample = {}) {
  const blank = columns.slice(0, MOST_BLANK_FIELDS);
  const names = new Set([id_field, ...fields, ...blank, ...Object.keys(record ?? {})]);
  rows = [];
  byId("editor-fields").replaceChildren();
  for (const name of names) {
    const { input, type } = addRow(name, own(record ?? {}, name), own(sample, name) ?? undefined);
    // Another id would make a second record, and leave this one as it is.
    if (name === id_field) input.readOnly = type.disabled = Boolean(record);
  }
  // A record's fields are stored in their own order.
  const order = Object.keys(record ?? {});
  const place = ({ name }) => (order.includes(name) ? order.indexOf(name) : order.length);
  rows.sort((a, b) => place(a) - place(b));
}

function addRow(name, value, like) {
  const text = typeOf(value) === "Text" ? (value ?? "") : JSON.stringify(value, null, 2);
  const input = element("textarea", {
    id: `field-${rows.length}`,
    dir: "auto",
    rows: /\n|.{60}/.test(text) ? 5 : 1, // for browsers that cannot fit it to its text
    value: text,
  });
  const options = ["Text", "Number", "JSON"].map((each) => new Option(each));
  const type = element("select", { ariaLabel: `Type of ${name}` }, ...options);
  type.value = typeOf(value === undefined ? like : value);
  byId("editor-fields").append(
    element("label", { htmlFor: input.id, dir: "auto" }, name),
    input,
    type,
  );
  rows.push({ name, value, input, type, shown: [input.value, type.value] });
  return rows.at(-1);
}

export function addField() {
  const name = byId("new-field").value.trim();
  byId("new-field").value = "";
  if (name) (rows.find((row) => row.name === name) ?? addRow(name)).input.focus();
  else byId("new-field").focus();
}

const isChanged = ({ input, type, shown }) => input.value !== shown[0] || type.value !== shown[1];

export const hasChanges = () => rows.some(isChanged);

/** The record in the form. A field that was not touched keeps its very value. */
export function readEditor() {
  const entries = rows.map((row) => [row.name, isChanged(row) ? readField(row) : row.value]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function readField({ name, value, input, type }) {
  const text = input.value;
  if (!text && value === undefined) return undefined;
  if (type.value === "Text") {
    // A text area turns every line break into \n.
    const lineBreak = typeof value === "string" && value.match(/\r\n?|\n/)?.[0];
    return text.replaceAll("\n", lineBreak || "\n");
  }
  // An input method types full-width digits.
  const json = (type.value === "Number" ? text.normalize("NFKC") : text).trim() || "null";
  const read = parsed(json);
  if (read === null || (type.value === "JSON" ? read !== undefined : isNumber(read))) return read;
  input.focus();
  const wanted =
    type.value === "JSON" ? 'JSON, such as ["a", "b"] or true' : "a number, such as 19.99";
  throw new Error(`“${name}” must be ${wanted}. To store it as you typed it, choose Text.`);
}

/** Read JSON, unless it is faulty or has a number so large that it would be stored as null. */
function parsed(json) {
  try {
    let fits = true;
    JSON.parse(
      json,
      (_, value) => (fits &&= Math.abs(typeof value === "number" && value) < Infinity),
    );
    return fits ? parseExactly(json) : undefined;
  } catch {
    return undefined;
  }
}
