// A table whose headings sort it.
import { button, h } from "./dom.js";
import { grouped, percentText, ratio, timeText } from "./units.js";

const firstRows = 20;

/** A column has a `title`, the `value` to sort a row by, and `cell`, which shows that value. */
export class Table {
  #columns;
  #rows = [];
  #order = null;
  #limit = firstRows;
  #detail;
  #open = new Map();
  #headings;
  #body = h("tbody");
  #more = button("", () => this.#showUpTo(Infinity));

  /** With `detail`, the first cell of a row opens what `detail(row)` makes. */
  constructor(columns, rows, detail = null) {
    this.#columns = columns;
    this.#detail = detail;
    this.#headings = columns.map((column) =>
      h(
        "th",
        { scope: "col", class: column.kind ?? "" },
        column.value ? button(column.title, () => this.#sortBy(column)) : column.title,
      ),
    );
    const table = h("table", {}, h("thead", {}, h("tr", {}, this.#headings)), this.#body);
    this.element = h("div", { class: "table" }, table, this.#more);
    this.setRows(rows);
  }

  setRows(rows) {
    this.#rows = this.#order ? [...rows].sort(this.#order) : rows;
    this.#showUpTo(this.#limit);
  }

  /** Opens a row's detail, and takes the keyboard there. */
  reveal(row) {
    const place = this.#rows.indexOf(row);
    this.#open.clear();
    this.#open.set(row, this.#detail(row));
    this.#showUpTo(Math.max(this.#limit, place + 1));
    this.#body.children[place].querySelector("button").focus();
    this.#body.children[place].scrollIntoView({ block: "center" });
  }

  #sortBy(column) {
    const heading = this.#headings[this.#columns.indexOf(column)];
    const before = heading.getAttribute("aria-sort");
    const rising = before ? before === "descending" : column.kind === "name";
    for (const other of this.#headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    const key = (row) => column.value(row) ?? (rising ? Infinity : -Infinity);
    this.#order = (a, b) => (rising ? 1 : -1) * ((key(a) > key(b)) - (key(a) < key(b)));
    this.setRows(this.#rows);
  }

  #showUpTo(limit) {
    this.#limit = limit;
    this.#body.replaceChildren(...this.#rows.slice(0, limit).flatMap((row) => this.#linesOf(row)));
    this.#more.hidden = this.#rows.length <= limit;
    this.#more.textContent = `Show all ${grouped(this.#rows.length)}`;
  }

  #linesOf(row) {
    const cells = this.#columns.map(({ kind, value, cell }) =>
      h("td", { class: kind ?? "" }, cell(value?.(row), row)),
    );
    const line = h("tr", {}, cells);
    if (!this.#detail) return [line];
    const toggle = button([...cells[0].childNodes], () => this.#toggle(row, line, toggle), {
      "aria-expanded": this.#open.has(row),
    });
    cells[0].append(toggle);
    return this.#open.has(row) ? [line, this.#detailLine(row)] : [line];
  }

  #toggle(row, line, toggle) {
    if (this.#open.delete(row)) {
      line.nextSibling.remove();
    } else {
      this.#open.set(row, this.#detail(row));
      line.after(this.#detailLine(row));
    }
    toggle.setAttribute("aria-expanded", this.#open.has(row));
  }

  #detailLine(row) {
    const cell = h("td", { colspan: this.#columns.length }, this.#open.get(row));
    return h("tr", { class: "detail" }, cell);
  }
}

export const shareCell = (share) => [
  h("span", { class: "percent" }, percentText(share)),
  h("span", { class: "bar", style: `--share: ${Math.min(share, 1)}` }),
];

/** The column of one key of each row. */
export const keyColumn = (title, key, cell, kind) => ({
  title,
  value: (row) => row[key],
  cell,
  kind,
});

export const totalCell = (ns, { estimated, error_ns }) =>
  error_ns > 0
    ? `~${timeText(ns)} ±${percentText(error_ns / ns)}`
    : `${estimated ? "~" : ""}${timeText(ns)}`;

/** For rows of launches, which together took `allNs`. */
export function timeColumns(allNs) {
  return [
    keyColumn("Share", "total_ns", (ns) => shareCell(ratio(ns, allNs)), "share"),
    keyColumn("Total", "total_ns", totalCell),
    keyColumn("Count", "count", grouped),
    keyColumn("Mean", "mean_ns", timeText),
    keyColumn("p50", "p50_ns", timeText),
    keyColumn("p99", "p99_ns", timeText),
  ];
}
