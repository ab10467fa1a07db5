// The curl command that makes the same request as the page.

import { element } from "./dom.js";
import { storedKey } from "./key.js";

export function drawCommand(container, url) {
  const command = element("pre", {}, curlCommand(url));
  const button = element("button", { type: "button", className: "plain" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      // Pages served over plain HTTP have no clipboard.
      getSelection().selectAllChildren(command);
      button.textContent = "Selected";
    }
  });
  container.replaceChildren(command, button);
}

function curlCommand(url) {
  const parts = ["curl -G", quote(url.origin + url.pathname)];
  if (storedKey()) parts.push('-H "Authorization: Bearer $GRAMVEC_API_KEY"');
  for (const [name, value] of url.searchParams) parts.push(parameter(name, value));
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

const quote = (text) => (/^[\w./:=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
