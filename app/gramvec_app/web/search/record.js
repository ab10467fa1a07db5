// A record as a hit shows it: a heading, the other searched fields, and then the rest.

import { element, joined, wordText } from "../page/dom.js";
import { isNested, textsOf } from "../server/records.js";
import { filterLink } from "./filters.js";
import { PASSAGE_LENGTH, choosePassage, marked } from "./passage.js";

const LONGEST_HEADING = 200;
const LONGEST_FILTER = 60;
// Nobody filters by several lines, or by a sentence.
const IS_PROSE = /[\r\n。]|( \S+){4}[.!?]$/;
const MOST_OTHERS = 8;

const textOf = (record, name) =>
  Object.hasOwn(record, name) ? textsOf(record[name]).join("\n") : "";

const holdsObject = (value) => (Array.isArray(value) ? value.some(holdsObject) : isNested(value));

/** The text of the first searched field that has any. */
export const titleOf = (record, { fields }) =>
  fields.map((name) => textOf(record, name)).find(Boolean) ?? "";

/** The texts of a value that are worth filtering by. */
export const filterValues = (value) =>
  holdsObject(value) ? [] : textsOf(value).filter(isFilterValue);

const isFilterValue = (text) =>
  text.trim() && text.length <= LONGEST_FILTER && !IS_PROSE.test(text);

function otherFields(record, { fields, id_field }) {
  const isOther = (name) => !fields.includes(name) && name !== id_field;
  return Object.keys(record).filter((name) => isOther(name) && textOf(record, name));
}

/** Whether anything is left out unless the record is shown whole. */
export const isCut = (record, collection) =>
  otherFields(record, collection).length > MOST_OTHERS ||
  Object.values(record).some((value) => [...shownTexts(value).join("\n")].length > PASSAGE_LENGTH);

export function recordNodes({ id, record, matches }, collection, isWhole) {
  const { fields, id_field } = collection;
  const show = (name, links) => {
    const own = matches.filter(({ field }) => field === name);
    const texts = fields.includes(name) ? textsOf(record[name]) : shownTexts(record[name]);
    return valueNodes(texts, own, isWhole, links && !holdsObject(record[name]) ? name : null);
  };
  const searched = fields.filter((name) => textOf(record, name));
  const hasHeading =
    searched[0] === fields[0] && textOf(record, fields[0]).length <= LONGEST_HEADING;
  const heading = hasHeading
    ? [element("h2", { dir: "auto" }, ...show(searched.shift(), false))]
    : [];
  const others = otherFields(record, collection).slice(0, isWhole ? Infinity : MOST_OTHERS);
  const pairs = (names) => names.map((name) => pair(name, ...show(name, true)));
  const ids = fields.includes(id_field) ? [] : [pair(id_field ?? "row", wordText(id))];
  return [
    ...heading,
    element("dl", { className: "searched" }, ...pairs(searched)),
    element("dl", { className: "others" }, ...ids, ...pairs(others)),
  ];
}

const shownTexts = (value) => (holdsObject(value) ? [JSON.stringify(value)] : textsOf(value));

const pair = (name, ...value) =>
  element("div", {}, element("dt", {}, wordText(name)), element("dd", {}, ...value));

/** A value's items, as far as they lie in its passage. Short ones link to a filter on `field`. */
function valueNodes(texts, matches, isWhole, field) {
  const letters = [...texts.join("\n")];
  const [from, to] = isWhole ? [0, letters.length] : choosePassage(letters, matches);
  const items = [];
  let start = 0;
  for (const text of texts) {
    const end = start + [...text].length;
    if (Math.max(start, from) < Math.min(end, to)) {
      const nodes = marked(letters, matches, Math.max(start, from), Math.min(end, to));
      const shown = element("bdi", {}, ...nodes);
      items.push(field !== null && isFilterValue(text) ? filterLink(field, text, shown) : shown);
    }
    start = end + 1;
  }
  return [from > 0 ? "… " : "", ...joined(items, ", "), to < letters.length ? "…" : ""];
}
