// One hit: its record, and why it matched.

import { element, figure, filled, joined, wordText } from "../page/dom.js";
import { LONGEST_TEXT, excerpt } from "./excerpt.js";
import { filterLink } from "./filters.js";

const LONGEST_TITLE = 120;
const LONGEST_FILTER = 60;
const MOST_OTHERS = 8;

/** `mark(text)` shows what a searched field shares with the query. */
export function hitItem(hit, collection, filter, mark) {
  const why = element("div", { className: "why" });
  for (const part of ["score", "spelling", "meaning"]) {
    if (hit[part] !== null) why.append(bar(part, hit[part]));
  }
  return element("li", { className: "card hit" }, recordOf(hit, collection, filter, mark), why);
}

function recordOf({ id, record }, { fields, columns, id_field }, filter, mark) {
  const isFilledIn = (name) => Object.hasOwn(record, name) && textOf(record[name]);
  const searched = fields.filter(isFilledIn);
  const others = columns.filter(
    (name) => isFilledIn(name) && !fields.includes(name) && name !== id_field,
  );

  const texts = searched.map((name, index) => {
    const text = textOf(record[name]);
    const tag = index === 0 && text.length <= LONGEST_TITLE ? "h2" : "p";
    return element(tag, { title: name, dir: "auto" }, ...excerpt(text, mark));
  });
  const pairs = others
    .slice(0, MOST_OTHERS)
    .map((name) => pair(name, ...otherValue(name, record[name], filter)));
  if (!searched.includes(id_field)) pairs.unshift(pair(id_field ?? "id", wordText(id)));

  const made = element("div", { className: "record" }, ...texts, element("dl", {}, ...pairs));
  const isCut = [...searched, ...others].some((name) => textOf(record[name]).length > LONGEST_TEXT);
  if (isCut || others.length > MOST_OTHERS) made.append(wholeRecord(record));
  return made;
}

function textOf(value) {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  if (value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

const pair = (name, ...value) =>
  element("div", {}, element("dt", {}, wordText(name)), element("dd", {}, ...value));

/** A short value links to its filter, and so does each of a list of tags. */
function otherValue(name, value, filter) {
  const text = textOf(value);
  const items = [value].flat();
  const isPlain = items.every((item) => typeof item === "string") || isScalar(value);
  const isShort = items.every((item) => textOf(item).length <= LONGEST_FILTER);
  if (!isPlain || !isShort || text.length > LONGEST_TEXT || name.includes("="))
    return [wordText(excerpt(text).join(""))];
  const links = items.map((item) => filterLink(filter, name, textOf(item)));
  return joined(links, ", ");
}

const isScalar = (value) => !/^[[{]/.test(JSON.stringify(value));

function wholeRecord(record) {
  const json = element("pre", {}, JSON.stringify(record, null, 2));
  return element("details", {}, element("summary", {}, "Whole record"), json);
}

const bar = (name, value) =>
  filled(element("p", { className: `bar by-${name}` }, name, figure(value.toFixed(3))), value);
