// Building the page. Strings only ever become text nodes, so no word is read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A word, isolated so that right-to-left letters do not reorder what stands around it. */
export const wordText = (word) => element("bdi", {}, word);

/** Set the `--fill` that the style sheet draws bars and tints from. */
export function filled(target, fraction) {
  target.style.setProperty("--fill", `${100 * Math.min(Math.max(fraction, 0), 1)}%`);
  return target;
}

export const note = (...children) => element("span", { className: "note" }, ...children);

export const figure = (...children) => element("span", { className: "score" }, ...children);

export const percent = (fraction) => `${Math.round(100 * fraction)}%`;

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The items with a separator between each two, for `append`. */
export const joined = (items, separator) => items.flatMap((item) => [separator, item]).slice(1);

/** A chance as a percentage. Rounding must not turn what is likely into what is certain. */
export const chance = (fraction) => (fraction > 0.99 ? "over 99%" : percent(fraction));

/** The start of a text, counted in code points as the server counts. */
export const opening = (text, length) => [...text.slice(0, 2 * length)].slice(0, length).join("");

export const shortened = (text, length = 80) =>
  opening(text, length) === text ? text : `${opening(text, length)}…`;

export const quoted = (...children) => ["“", element("bdi", {}, ...children), "”"];

export const button = (label, onclick, properties = {}) =>
  element("button", { type: "button", className: "plain", onclick, ...properties }, label);
