// Filters, which the address holds as the route takes them: FIELD=VALUE.

import { byId, element, wordText } from "../page/dom.js";
import { link } from "../page/links.js";
import { currentState, go, onState } from "../page/state.js";

const withFilter = (filter, field, value) => ({
  filter: [...new Set([...filter, `${field}=${value}`])],
});

/** A link that adds one value of a field to the filters. */
export const filterLink = (filter, field, value) =>
  link(
    withFilter(filter, field, value),
    { title: `Only records with this ${field}` },
    wordText(value),
  );

onState(({ address, source, view }, previous) => {
  if (view !== "search" || !source) return;
  if (JSON.stringify(address.filter) !== byId("filters").dataset.drawn) drawFilters(address.filter);
  const shape = (card) => JSON.stringify([card?.origin, card?.columns]);
  if (shape(source) === shape(previous.source)) return;
  drawFields(source);
  byId("meaning-choice").hidden = !source.model;
});

// On a phone, the form would push the hits off the screen.
byId("search-more").open = matchMedia("(width > 44rem)").matches;

function drawFields({ columns, fields, id_field }) {
  const likeliest = columns.find((name) => !fields.includes(name) && name !== id_field);
  const options = columns.map((name) => new Option(name, name, false, name === likeliest));
  byId("filter-field").replaceChildren(...options);
}

function drawFilters(filter) {
  const chips = filter.map((each) => {
    const others = { filter: filter.filter((other) => other !== each) };
    return element(
      "li",
      {},
      link(others, { ariaLabel: `Remove the filter ${each}` }, wordText(each), " ×"),
    );
  });
  byId("filters").replaceChildren(...chips);
  byId("filters").dataset.drawn = JSON.stringify(filter);
}

byId("filter-form").addEventListener("submit", () => {
  const { filter } = currentState().address;
  go(withFilter(filter, byId("filter-field").value, byId("filter-value").value));
  byId("filter-value").value = "";
});
