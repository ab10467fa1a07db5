// Requests about single records, and their JSON with every number as it was written.

import { getRequest, postRequest } from "./api.js";

/** Read JSON, and keep each number's digits: JavaScript would round a long one, and shorten `9.0`. */
export const parseExactly = (json) =>
  JSON.parse(json, (_, value, context) =>
    typeof value === "number" && context ? JSON.rawJSON(context.source) : value,
  );

export const isNumber = (value) => typeof value === "number" || Boolean(JSON.isRawJSON?.(value));

export const isNested = (value) => typeof value === "object" && value !== null && !isNumber(value);

/** A value's texts as the server searches and filters them: one for each item of a list. */
export function textsOf(value) {
  if (isNested(value)) {
    const texts = Object.values(value).flatMap(textsOf);
    return texts.length ? texts : [""];
  }
  return [isNumber(value) ? numberText(JSON.stringify(value)) : String(value ?? "")];
}

/** A number as Python writes it, but 7.0 as 7. */
function numberText(digits) {
  const number = Number(digits);
  if (/^-?\d+$/.test(digits)) return String(BigInt(digits));
  if (Number.isInteger(number)) return String(BigInt(number));
  return Math.abs(number) < 1e-4 ? number.toExponential().replace(/-(\d)$/, "-0$1") : `${number}`;
}

const recordsPath = (collection) => `v1/collections/${encodeURIComponent(collection.id)}/records`;

// A browser takes `.` and `..` for steps along the path. The server drops the space after an id.
const recordPath = (collection, id) =>
  `${recordsPath(collection)}/${encodeURIComponent(id.replace(/^\.\.?$/, "$& "))}`;

export const readRequest = (collection, id) => getRequest(recordPath(collection, id));

export const similarRequest = (collection, id, options) =>
  getRequest(`${recordPath(collection, id)}/similar`, options);

export const writeRequest = (collection, record) =>
  postRequest(recordsPath(collection), { records: [record] });

export const deleteRequest = (collection, id) => ({
  ...readRequest(collection, id),
  method: "DELETE",
});
