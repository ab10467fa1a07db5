// The curl command that makes the same request as the page.

import { button, element } from "./dom.js";
import { storedKey } from "../server/key.js";

export function drawCommand(container, request) {
  const command = element("pre", {}, curlCommand(request));
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(command.textContent);
      copy.textContent = "Copied";
    } catch {
      // Pages served over plain HTTP have no clipboard.
      getSelection().selectAllChildren(command);
      copy.textContent = "Selected";
    }
  });
  container.replaceChildren(command, copy);
}

function curlCommand({ url, body }) {
  const parts = [body ? "curl" : "curl -G", quote(url.origin + url.pathname)];
  if (storedKey()) parts.push('-H "Authorization: Bearer $GRAMVEC_API_KEY"');
  for (const [name, value] of url.searchParams) parts.push(parameter(name, value));
  if (body) parts.push("-H 'Content-Type: application/json' -d", quote(escapeJson(body)));
  return parts.join(" ");
}

/** Words stay readable, unless they hold characters that a clipboard, terminal or shell may alter. */
function parameter(name, value) {
  const encoded = encodeURIComponent(value);
  const readable = encoded !== value && !/(?! )[\p{C}\p{Z}\\]/u.test(value);
  return readable
    ? `--data-urlencode ${quote(`${name}=${value}`)}`
    : `-d ${quote(`${name}=${encoded}`)}`;
}

/** Write such characters as JSON's \u escapes. A backslash in JSON is a pair already. */
const escapeJson = (json) =>
  json.replace(/\\\\|(?! )[\p{C}\p{Z}]/gu, (found) =>
    found === "\\\\" ? escapeUnit("\\") : found.split("").map(escapeUnit).join(""),
  );

const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

const quote = (text) => (/^[\w./:=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
