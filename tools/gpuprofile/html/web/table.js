// A table whose headings sort it, and whose rows may open.
import { button, h, note } from "./dom.js";
import { about, grouped, percentText, ratio, timeText, unknown } from "./units.js";

const byLetters = new Intl.Collator("en", { numeric: true }).compare;

/**
 * A column has a `title`, the `value` to sort a row by, `cell`, which shows that value, and a
 * `kind` for the style sheet. Columns that are false are skipped.
 */
export class Table {
  #columns;
  #rows = [];
  #order = null;
  #limit;
  #detail;
  #open = new Map();
  #toggles = new Map();
  #headings;
  #body = h("tbody");
  #more = button("", () => this.#showAll());
  #empty;

  /** With `detail`, the first cell of a row opens what `detail(row)` makes. */
  constructor(
    columns,
    rows,
    { detail = null, first = 15, empty = "Nothing matches the search." } = {},
  ) {
    this.#empty = note(empty);
    this.#columns = columns.filter(Boolean);
    this.#detail = detail;
    this.#limit = first;
    this.#headings = this.#columns.map((column) =>
      h(
        "th",
        { scope: "col", class: column.kind ?? "" },
        column.value ? button(column.title, () => this.#sortBy(column)) : column.title,
      ),
    );
    const table = h("table", {}, h("thead", {}, h("tr", {}, this.#headings)), this.#body);
    this.element = h("div", { class: "table" }, table, this.#empty, this.#more);
    this.setRows(rows);
  }

  setRows(rows) {
    this.#rows = this.#order ? rows.toSorted(this.#order) : rows;
    this.#empty.hidden = rows.length > 0;
    this.#showUpTo(this.#limit);
  }

  /** Opens one row's detail, or none. */
  openOnly(row) {
    this.#open.clear();
    if (row) this.#open.set(row, this.#detail(row));
    this.#showUpTo(Math.max(this.#limit, this.#rows.indexOf(row) + 1));
  }

  /** For `address.setEntrance`. */
  entranceAt(row) {
    const toggle = this.#toggles.get(row);
    return toggle && { shown: toggle.closest("tr"), focused: toggle };
  }

  #sortBy(column) {
    const heading = this.#headings[this.#columns.indexOf(column)];
    const before = heading.getAttribute("aria-sort");
    const isText = this.#rows.some((row) => typeof column.value(row) === "string");
    const rising = before ? before === "descending" : isText;
    for (const other of this.#headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    this.#order = (one, other) => {
      const [a, b] = [column.value(one), column.value(other)];
      // What is not known comes last either way.
      if (a == null || b == null) return (a == null) - (b == null);
      return (rising ? 1 : -1) * (isText ? byLetters(a, b) : a - b);
    };
    this.setRows(this.#rows);
  }

  #showAll() {
    const next = this.#body.children.length;
    this.#showUpTo(Infinity);
    // The button is gone, and the keyboard must not lose its place.
    this.#body.children[next].tabIndex = -1;
    this.#body.children[next].focus();
  }

  #showUpTo(limit) {
    this.#limit = limit;
    this.#toggles.clear();
    this.#body.replaceChildren(...this.#rows.slice(0, limit).flatMap((row) => this.#linesOf(row)));
    this.#more.hidden = this.#rows.length <= limit;
    this.#more.textContent = `Show all ${grouped(this.#rows.length)}`;
  }

  #linesOf(row) {
    const cells = this.#columns.map(({ title, kind, value, cell }) =>
      h("td", { class: kind ?? "", "data-title": title }, cell(value?.(row), row)),
    );
    const line = h("tr", {}, cells);
    if (!this.#detail) return [line];
    const toggle = button(h("span", {}, [...cells[0].childNodes]), () => this.#toggle(row), {
      "aria-expanded": this.#open.has(row),
    });
    cells[0].append(toggle);
    this.#toggles.set(row, toggle);
    return this.#open.has(row) ? [line, this.#detailLine(row)] : [line];
  }

  #toggle(row) {
    const toggle = this.#toggles.get(row);
    const line = toggle.closest("tr");
    if (this.#open.delete(row)) {
      line.nextSibling.remove();
    } else {
      this.#open.set(row, this.#detail(row));
      line.after(this.#detailLine(row));
    }
    const isOpen = this.#open.has(row);
    toggle.setAttribute("aria-expanded", isOpen);
    this.element.dispatchEvent(new CustomEvent("row", { detail: isOpen ? row : null }));
  }

  #detailLine(row) {
    const cell = h("td", { colspan: this.#columns.length }, this.#open.get(row));
    return h("tr", { class: "detail" }, cell);
  }
}

export const table = (columns, rows, options) => new Table(columns, rows, options).element;

export function shareCell(share, isEstimate) {
  if (share === null) return h("span", { class: "percent" }, unknown);
  return [
    h("span", { class: "percent" }, about(isEstimate === true, percentText(share))),
    h("span", { class: "bar", style: `--share: ${Math.min(share, 1)}` }),
  ];
}

/** Bars side by side, as tall as the numbers. */
export function sparkline(numbers, title) {
  const most = Math.max(...numbers);
  const barOf = (number) => h("i", { style: `height: ${number && 8 + (92 * number) / most}%` });
  return h("span", { role: "img", title }, numbers.map(barOf));
}

/** The column of one key of each row. */
export const keyColumn = (title, key, cell, kind) => ({
  title,
  value: (row) => row[key],
  cell,
  kind,
});

export const isEstimate = ({ estimated, error_ns, estimated_ns }) =>
  estimated > 0 || error_ns > 0 || estimated_ns > 0;

/** A time, which is marked if its row is an estimate, or if all of them are. */
export const timeColumn = (title, key, areEstimates) =>
  keyColumn(title, key, (ns, row) => about(areEstimates || isEstimate(row), timeText(ns)));

/** That key's share of `all`. */
export const shareColumn = (key, all, areEstimates, title = "Share") =>
  keyColumn(
    title,
    key,
    (part, row) =>
      shareCell(part == null ? null : ratio(part, all), areEstimates || isEstimate(row)),
    "share",
  );

/** Launches of which none was timed have no total. */
export const withTotal = (row) => (row.max_ns === null ? { ...row, total_ns: null } : row);

function totalCell(ns, row) {
  const error = row.error_ns > 0 && ns > 0 ? ` ±${percentText(row.error_ns / ns)}` : "";
  return about(isEstimate(row), timeText(ns)) + error;
}

/** For rows of launches, which together took `allNs`. */
export function timeColumns(allNs) {
  return [
    shareColumn("total_ns", allNs),
    keyColumn("Total", "total_ns", totalCell),
    keyColumn("Count", "count", grouped),
    timeColumn("Mean", "mean_ns"),
  ];
}

export const spreadColumns = [timeColumn("p50", "p50_ns"), timeColumn("p99", "p99_ns")];
