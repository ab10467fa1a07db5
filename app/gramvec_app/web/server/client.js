// Questions to one version of one model or collection. A reply from another model is refused.

import { ApiError, getRequest, postRequest, send } from "./api.js";

export const REPLACED = "replaced";

export function clientOf({ kind, id, fingerprint, limits }, signal, onChanged) {
  async function ask(request) {
    const reply = await send(request, signal);
    // A proxy may drop the header.
    if ((reply.fingerprint ?? fingerprint) === fingerprint) return reply;
    if (kind === "model") throw new ApiError("The model is being replaced.", 0, REPLACED);
    // Every write changes a collection's fingerprint, so asking again might never end.
    await onChanged();
    return reply;
  }

  const get = (route, parameters) => ask(getRequest(`v1/${route}`, { ...parameters, [kind]: id }));
  const post = (route, fields) => ask(postRequest(`v1/${route}`, { ...fields, [kind]: id }));

  /** The word info and unit vector of each word, in batches that the server allows. */
  async function lookUp(words, repair = false) {
    const found = [];
    while (found.length < words.length) {
      const batch = words.slice(found.length, found.length + limits.batch);
      found.push(...(await post("vectors", { words: batch, repair, normalize: true })).data);
    }
    return found;
  }

  return { ask, get, post, lookUp };
}
