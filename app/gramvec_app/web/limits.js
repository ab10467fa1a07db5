// The server's limits, which may be below what the page would like to ask for.

import { get } from "./api.js";

export const limits = { k: Infinity, batch: Infinity };

export async function loadLimits() {
  // A proxy may hide this document. Nearly every server allows what the page asks for anyway.
  const api = await get(new URL("openapi.json", document.baseURI)).catch(() => null);
  if (!api) return;
  const { k, queries } = api.components.schemas.BatchNeighborsRequest.properties;
  Object.assign(limits, { k: k.maximum, batch: queries.maxItems });
}
