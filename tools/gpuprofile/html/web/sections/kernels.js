// The table of kernels, and the search, which also narrows the copies and dims the timeline.
import { address } from "../address.js";
import { breakable, h, note, printable, section } from "../dom.js";
import { copyTexts, kernelTexts, matcherOf } from "../search.js";
import { keyColumn, sparkline, spreadColumns, Table, timeColumns, withTotal } from "../table.js";
import { counted, grouped, sum, timeText } from "../units.js";
import { kernelDetail, rangeText } from "./kernel_detail.js";
import { scopeRemark } from "./work.js";

function columnsFor({ kernel_ns }) {
  const nameCell = (name, { colourName, brief }) =>
    h(
      "span",
      { class: "keyed" },
      h("span", { class: "swatch", style: `background: var(--${colourName})` }),
      h("span", { title: printable(name) }, breakable(brief)),
    );
  const histogramCell = (_, kernel) => sparkline(kernel.bins, rangeText(kernel));
  return [
    keyColumn("Kernel", "name", nameCell, "name"),
    ...timeColumns(kernel_ns),
    ...spreadColumns,
    { title: "Histogram", cell: histogramCell, kind: "spark" },
  ];
}

function restNote({ kernels, kernel_count, kernel_ns }) {
  const rest = kernel_count - kernels.length;
  const restNs = kernel_ns - sum(kernels, "total_ns");
  return rest > 0 && note(`Left out: ${counted(rest, "kernel")} with ${timeText(restNs)} in all.`);
}

function foundText(rows, matches, { kernels, copies }) {
  const found = copies.filter((copy) => matches(...copyTexts(copy)));
  if (rows.length + found.length === 0) return "No kernel or copy matches";
  const parts = [
    rows.length > 0 && `${grouped(rows.length)} of ${counted(kernels.length, "kernel")}`,
    found.length > 0 && `${found.length} of ${counted(copies.length, "copy", "copies")}`,
  ];
  return `${parts.filter(Boolean).join(", ")}: ${timeText(sum([...rows, ...found], "total_ns"))}`;
}

export function kernelsSection(page) {
  const { figures, scope, signal } = page;
  if (scope.kernels.length === 0) return null;
  const kernels = scope.kernels.map(withTotal);
  const table = new Table(columnsFor(scope), kernels, { detail: (row) => kernelDetail(row, page) });
  const found = h("output", { class: "note" });
  const absent = note();
  const box = h("input", {
    type: "search",
    placeholder: "Search  ( / )",
    "aria-label": "Search kernels and copies",
    oninput: () => address.amend({ at: "kernels", q: box.value, kernel: null }),
  });
  const rowNamed = (name) => kernels.find((kernel) => kernel.name === name);

  let shown = { q: null };
  address.onChange(({ q, kernel }) => {
    if (q !== shown.q) {
      if (box.value !== (q ?? "")) box.value = q ?? "";
      const matches = matcherOf(q);
      const rows = kernels.filter((row) => !matches || matches(...kernelTexts(row)));
      table.setRows(rows);
      found.value = matches ? foundText(rows, matches, scope) : "";
    }
    if (kernel !== shown.kernel) table.openOnly(rowNamed(kernel));
    absent.hidden = !(kernel && scope.isLoop && !rowNamed(kernel));
    absent.textContent = absent.hidden ? "" : printable(`${kernel} is not in the steady loop.`);
    shown = { q, kernel };
  }, signal);
  table.element.addEventListener("row", ({ detail: row }) => {
    shown.kernel = row?.name;
    address.amend({ at: "kernels", kernel: row?.name });
  });
  address.setEntrance("kernels", () => {
    const row = rowNamed(address.state.kernel);
    if (row) table.openOnly(row);
    return table.entranceAt(row);
  });
  const onKey = (event) => {
    if (event.key !== "/" || event.target === box) return;
    event.preventDefault();
    box.focus();
  };
  addEventListener("keydown", onKey, { signal });
  return section(
    { id: "kernels", title: "Kernels", remark: scopeRemark(figures, scope), tools: [found, box] },
    absent,
    table.element,
    restNote(scope),
  );
}
