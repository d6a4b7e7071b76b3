// What the search box asks for.
import { printable } from "./dom.js";

/** Tells whether some texts together have every word of the query. Null for an empty query. */
export function matcherOf(query = "") {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return null;
  return (...texts) => {
    const all = printable(texts.join(" ")).toLowerCase();
    return words.every((word) => all.includes(word));
  };
}

export const kernelTexts = ({ name, signature }) => [name, signature];
export const copyTexts = ({ name }) => [name, name.startsWith("memcpy") ? "copy copies" : ""];
