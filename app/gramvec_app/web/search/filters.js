// What narrows a search. The address holds filters as the route takes them: `brand=Sony`, `price<50`.

import { byId, element, percent, shortened, wordText } from "../page/dom.js";
import { link } from "../page/links.js";
import { currentState, go, onState } from "../page/state.js";

const SIGNS = { "=": "is", ">=": "≥", "<=": "≤", ">": ">", "<": "<" };
const MOST_OFFERED = 50;

let valuesOf = () => [];

/** Split a filter as the server does: at the first sign that follows the name of a column. */
function parse(condition) {
  const splits = [...condition.matchAll(/(?=([<>]=?|=))/g)].map(({ index, 1: sign }) => ({
    field: condition.slice(0, index),
    sign,
    value: condition.slice(index + sign.length),
  }));
  const { columns } = currentState().source;
  return splits.find(({ field }) => columns.includes(field.trim())) ?? splits[0] ?? {};
}

/** A field has some values or one range, so a new filter replaces those that it would clash with. */
function withFilter(field, sign, value) {
  const added = `${field}${sign}${value}`;
  const clashes = (other) =>
    other.field === field &&
    (sign === "=" ? other.sign !== "=" : ["=", sign[0]].includes(other.sign[0]));
  const { filter } = currentState().address;
  return { filter: [...filter.filter((each) => each !== added && !clashes(parse(each))), added] };
}

/** A link that adds one value of a field to the filters. */
export const filterLink = (field, value, shown) =>
  link(withFilter(field, "=", value), { title: `Only records with this ${field}` }, shown);

/** The server's hint that a value exists in another case, with a link that takes that value. */
export function hintNodes(hint) {
  const { filter } = currentState().address;
  const loose = (text) => text?.toLowerCase().replace(/\s/g, "");
  const existing = hint.match(/.* there is (['"])(.*)\1$/s)?.[2];
  const isMeant = ({ field, value }) =>
    hint.startsWith(`${field} `) && loose(value) === loose(existing);
  const mend = (each, { field } = parse(each)) =>
    isMeant(parse(each)) ? `${field}=${existing}` : each;
  const mended = filter.map((each) => mend(each));
  const offer = link({ filter: mended }, {}, "Filter by ", wordText(existing));
  return [wordText(hint), ". ", mended.some((each) => !filter.includes(each)) ? offer : ""];
}

/** Offer `values(field)` while a filter is typed. */
export function offerValues(values = valuesOf) {
  valuesOf = values;
  const offered = [...new Set(values(byId("filter-field").value))].slice(0, MOST_OFFERED);
  byId("filter-values").replaceChildren(...offered.map((value) => new Option(value, value)));
}

onState(({ address, source, view }, previous) => {
  if (view !== "search" || !source) return;
  drawChips(address, source);
  const shape = (card) => JSON.stringify([card?.id, card?.origin, card?.columns]);
  if (shape(source) === shape(previous.source)) return;
  drawFields(source);
  byId("meaning-choice").hidden = !source.model;
});

function drawFields({ columns, fields, id_field }) {
  const likeliest =
    columns.find((name) => !fields.includes(name) && name !== id_field) ?? fields.at(-1);
  const options = columns.map((name) => new Option(name, name, false, name === likeliest));
  byId("filter-field").replaceChildren(...options);
  offerValues(() => []);
}

/** Whatever changes the hits has a chip, because its control may be folded away. */
function drawChips({ filter, like, meaning, min_score }, { model }) {
  const chips = [
    like && [`similar to ${like}`, { like: "" }],
    ...filter.map((each) => [describe(each), { filter: filter.filter((other) => other !== each) }]),
    min_score && [`score ≥ ${min_score}`, { min_score: "" }],
    model && meaning && [`meaning ${percent(meaning)}`, { meaning: "" }],
  ].filter(Boolean);
  const list = byId("filters");
  if (JSON.stringify(chips) === list.dataset.drawn) return;
  list.dataset.drawn = JSON.stringify(chips);
  const items = chips.map(([text, changes]) =>
    element(
      "li",
      {},
      link(changes, { ariaLabel: `Remove ${text}` }, wordText(shortened(text)), " ×"),
    ),
  );
  list.replaceChildren(...items);
}

function describe(condition) {
  const { field, sign, value } = parse(condition);
  return sign ? `${field} ${SIGNS[sign]} ${value || "empty"}` : condition;
}

// On a phone, the form would push the hits off the screen.
byId("search-more").open = matchMedia("(width > 44rem)").matches;
byId("filter-sign").append(...Object.entries(SIGNS).map(([sign, text]) => new Option(text, sign)));
byId("filter-field").addEventListener("change", () => offerValues());
byId("filter-form").addEventListener("submit", () => {
  go(withFilter(...["field", "sign", "value"].map((part) => byId(`filter-${part}`).value)));
  byId("filter-value").value = "";
});
