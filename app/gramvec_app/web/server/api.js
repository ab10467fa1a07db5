// Requests to the server that this page came from.

import { storedKey } from "./key.js";

const TIMEOUT_SECONDS = 15;

export class ApiError extends Error {
  constructor(message, status = 0, code = null) {
    super(message);
    Object.assign(this, { status, code });
  }
}

/** The error of a question that the page does not send, because the server would refuse it. */
export const refusal = (message) => new ApiError(message, 400);

/** Describe a GET. A list repeats its name. Empty values are left to the server's defaults. */
export function getRequest(path, parameters = {}) {
  const url = new URL(path, document.baseURI);
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat().filter(Boolean)) url.searchParams.append(name, value);
  }
  return { url };
}

export const postRequest = (path, fields) => ({
  ...getRequest(path),
  method: "POST",
  body: JSON.stringify(fields),
});

/** Make a request. The result has its reply's fields, and `json`, `request` and `fingerprint`. */
export async function send(request, signal) {
  const { url, method, body } = request;
  const headers = body ? { "Content-Type": "application/json" } : {};
  if (storedKey()) headers.Authorization = `Bearer ${storedKey()}`;
  const timeout = AbortSignal.timeout(1000 * TIMEOUT_SECONDS);
  const either = AbortSignal.any(signal ? [signal, timeout] : [timeout]);
  const options = { method, headers, body, signal: either };

  const reply = await fetch(url, options).catch(() => null);
  const json = await reply?.text().catch(() => null);
  const answer = parsed(json);
  if (answer && reply.ok) {
    return { ...answer, json, request, fingerprint: reply.headers.get("X-Model-Fingerprint") };
  }
  if (answer?.error?.message)
    throw new ApiError(answer.error.message, reply.status, answer.error.code);
  if (timeout.aborted)
    throw new ApiError(`The server did not answer in ${TIMEOUT_SECONDS} seconds.`);
  if (!reply) throw new ApiError("The server cannot be reached. Check that it is running.");
  throw new ApiError(`Unexpected reply from the server (${reply.status}).`, reply.status);
}

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}
