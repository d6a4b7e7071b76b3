// Builds elements. Children are nodes or text and never markup, so users' names stay text.

/** Properties that start with "on" are listeners. Children that are false or null are skipped. */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** `name` is what the top bar calls it. `tools` go beside its title. A `narrow` one shares a row. */
export function section({ id, title, name = title, remark, tools, narrow }, ...children) {
  const heading = h("h2", {}, title, remark && h("small", {}, remark));
  return h(
    "section",
    { id, tabindex: -1, "data-name": name, class: narrow ? "narrow" : "" },
    h("div", { class: "heading" }, heading, tools && h("div", { class: "tools" }, tools)),
    children,
  );
}

export const note = (...children) => h("p", { class: "note" }, children);

export const button = (text, onclick, properties = {}) =>
  h("button", { type: "button", onclick, ...properties }, text);

/** Of pairs of a name and what it stands for. Those that have nothing are skipped. */
export function facts(pairs, className = "facts") {
  const isThere = (value) => (Array.isArray(value) ? value.length > 0 : value);
  const items = pairs
    .filter(([, value]) => isThere(value))
    .map(([name, ...values]) => [h("dt", {}, name), values.map((value) => h("dd", {}, value))]);
  return items.length > 0 && h("dl", { class: className }, items);
}

export const listed = (items) => items.map((item) => h("div", {}, item));

/** Spells out control characters, and those that would reverse the text around them. */
export const printable = (text) =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (letter) =>
    letter === "\n" ? "\\n" : `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** A long name, which may wrap between its words. */
export const breakable = (name) =>
  name.split(/(?<=[_<])(?=[^_<])/).map((word, i) => [i > 0 && h("wbr"), word]);
