// Requests to the server that this page came from.

import { storedKey } from "./key.js";

class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Parameters without a value are left out, so that the server's defaults apply. */
export function apiUrl(route, parameters = {}) {
  const url = new URL(`v1/${route}`, document.baseURI);
  url.search = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return url;
}

export const get = (url, signal) => send(url, { signal });

export async function lookUp(words, { model, repair }, signal) {
  const body = JSON.stringify({ words, model, repair, normalize: true });
  const headers = { "Content-Type": "application/json" };
  return (await send(apiUrl("vectors"), { method: "POST", headers, body, signal })).data;
}

async function send(url, options) {
  const headers = { ...options.headers };
  if (storedKey()) headers.Authorization = `Bearer ${storedKey()}`;
  const reply = await fetch(url, { ...options, headers }).catch(() => {
    throw new ApiError("The server cannot be reached. Check that it is running.", 0);
  });
  const body = await reply.json().catch(() => null);
  if (reply.ok && body) return body;
  const message = body?.error?.message ?? `Unexpected reply from the server (${reply.status}).`;
  throw new ApiError(message, reply.status);
}
