// The small tables of the GPU's work: by class, copies, whole graphs, operators and ranges.
import { address } from "../address.js";
import { facts, printable, section } from "../dom.js";
import { copyTexts, matcherOf } from "../search.js";
import {
  keyColumn,
  shareColumn,
  spreadColumns,
  Table,
  table,
  timeColumn,
  timeColumns,
  withTotal,
} from "../table.js";
import { about, bytesText, counted, grouped, rateText, sum, timeText } from "../units.js";

/** For the title of a table that can be of either. */
export const scopeRemark = ({ loop }, { isLoop }) =>
  loop && (isLoop ? "in the steady loop" : "in the whole run");

const titled = (id, title, { figures, scope }, more) => ({
  id,
  title,
  remark: scopeRemark(figures, scope),
  ...more,
});

export function classesSection(page) {
  const { classes, estimated } = page.scope;
  if (!classes.some(({ name }) => name !== "other" && name !== "copy")) return null;
  const columns = [
    keyColumn("Class", "name", String, "name"),
    shareColumn("total_ns", sum(classes, "total_ns"), estimated),
    timeColumn("Total", "total_ns", estimated),
    keyColumn("Count", "count", grouped),
  ];
  return section(titled("classes", "Classes", page, { narrow: true }), table(columns, classes));
}

export function copiesSection(page) {
  const { copies, copy_ns } = page.scope;
  if (copies.length === 0) return null;
  const rows = copies.map(withTotal);
  const columns = [
    keyColumn("Copy", "name", printable, "name"),
    ...timeColumns(copy_ns),
    keyColumn("Size", "bytes", bytesText),
    keyColumn("Bandwidth", "bytes_per_second", (rate, { estimated }) =>
      about(estimated > 0, rateText(rate, "B")),
    ),
  ];
  const view = new Table(columns, rows);
  let query;
  address.onChange(({ q }) => {
    if (q === query) return;
    query = q;
    const matches = matcherOf(q);
    view.setRows(rows.filter((row) => !matches || matches(...copyTexts(row))));
  }, page.signal);
  return section(titled("copies", "Copies", page), view.element);
}

export function graphsSection(page) {
  const { graphs, graph_ns } = page.scope;
  if (graphs.length === 0) return null;
  const nameOf = (graph) => (graph === null ? "graphs, not told apart" : `graph ${graph}`);
  const columns = [
    keyColumn("Graph", "graph", nameOf, "name"),
    ...timeColumns(graph_ns),
    ...spreadColumns,
  ];
  return section(
    titled("graphs", "Whole graphs", page, { name: "Graphs" }),
    table(columns, graphs.map(withTotal)),
  );
}

export function operatorsSection(page) {
  const { operators, no_operator } = page.scope;
  if (operators.length === 0) return null;
  // Time that is only inferred to be an operator's is marked as the text report marks it.
  const rows = operators.map((row) => ({ ...row, estimated: row.inferred_ns }));
  const columns = [
    keyColumn("Operator", "name", printable, "name"),
    shareColumn("gpu_ns", sum(rows, "gpu_ns") + no_operator.gpu_ns),
    timeColumn("GPU time", "gpu_ns"),
    keyColumn("Count", "count", grouped),
  ];
  const shapeOf = ({ sizes, gpu_ns, count }) => [
    printable(sizes),
    `${timeText(gpu_ns)} in ${counted(count, "launch", "launches")}`,
  ];
  const hasShapes = rows.some(({ shapes }) => shapes.length > 0);
  const detail = hasShapes ? ({ shapes }) => facts(shapes.map(shapeOf)) : null;
  return section(
    titled("operators", "Operators", page),
    table(columns, rows, { detail, first: 10 }),
  );
}

export function rangesSection(page) {
  const rows = page.scope.ranges
    .filter(({ operations }) => operations > 0)
    .map((row) => ({
      ...row,
      path: [...row.ranges, row.name].join(" > "),
      estimated: row.inferred_ns,
    }));
  if (rows.length === 0) return null;
  const columns = [
    keyColumn("Range", "path", printable, "name"),
    timeColumn("GPU time", "gpu_ns"),
    keyColumn("Operations", "operations", grouped),
    keyColumn("Count", "count", grouped),
    keyColumn("Host time", "cpu_ns", timeText),
  ];
  return section(
    titled("ranges", "NVTX ranges", page, { name: "Ranges" }),
    table(columns, rows, { first: 10 }),
  );
}
