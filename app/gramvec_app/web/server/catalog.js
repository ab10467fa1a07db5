// What the server offers: its models and collections, which the page calls sources, and its limits.

import { getRequest, send } from "./api.js";

const DEFAULT_WORD_LENGTH = 1000;

export async function fetchCatalog() {
  const [models, collections, limits] = await Promise.all([
    send(getRequest("v1/models")),
    send(getRequest("v1/collections")),
    fetchLimits(),
  ]);
  const sources = (list, kind) => list.data.map((card) => ({ ...card, kind, limits }));
  return { model: sources(models, "model"), collection: sources(collections, "collection") };
}

/** The limits may be below what the page would like to ask for. */
async function fetchLimits() {
  // A proxy may hide this document. Nearly every server allows what the page asks for anyway.
  const api = await send(getRequest("openapi.json")).catch(() => null);
  if (!api) return { k: Infinity, batch: Infinity, word: DEFAULT_WORD_LENGTH };
  const { BatchNeighborsRequest, VectorsRequest } = api.components.schemas;
  const { maxItems, items } = VectorsRequest.properties.words;
  return { k: BatchNeighborsRequest.properties.k.maximum, batch: maxItems, word: items.maxLength };
}
