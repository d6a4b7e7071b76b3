// The foot of the page: what went wrong while logging or reading, and what is not known.
import { h, printable, section } from "../dom.js";
import { grouped } from "../units.js";

export function notesSection({ figures, glossary }) {
  const { warnings, missing, read_problems, cut_to_rows } = figures;
  const notes = [
    ...warnings.map(({ code, text, count }) =>
      count > 1 ? `${code}: ${text} (${grouped(count)} times)` : `${code}: ${text}`,
    ),
    ...read_problems,
    ...missing.map(({ text }) => text),
  ];
  if (cut_to_rows) {
    notes.push(
      `Each list on this page ends after ${grouped(cut_to_rows)} rows. Totals and shares count ` +
        "all rows, and report --json has them.",
    );
  }
  const quotes = [...glossary.frames, ...figures.lines, ...figures.source_lines];
  if (quotes.some(({ source, text }) => source || text)) {
    notes.push("This page quotes lines of the program's source. --no-source leaves them out.");
  }
  if (notes.length === 0) return null;
  const items = notes.map((text) => h("li", {}, printable(text)));
  return section({ id: "notes", title: "Notes" }, h("ul", {}, items));
}
