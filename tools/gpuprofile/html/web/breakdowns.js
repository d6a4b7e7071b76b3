// The small tables: whole graphs, why the GPU was idle, and what was copied.
import { printable, section } from "./dom.js";
import { keyColumn, shareCell, Table, timeColumns, totalCell } from "./table.js";
import { bytesText, grouped, rateText, ratio, timeText } from "./units.js";

export function graphsSection({ figures: { graphs, graph_ns } }) {
  if (graphs.length === 0) return null;
  const nameOf = (graph) => (graph === null ? "graphs, not told apart" : `graph ${graph}`);
  const columns = [keyColumn("Graph", "graph", nameOf, "name"), ...timeColumns(graph_ns)];
  return section("graphs", "Whole graphs", new Table(columns, graphs).element);
}

export function idleSection({ figures: { idle, meanings, busy_ns, span_ns, estimated } }) {
  if (idle.length === 0) return null;
  const idleNs = span_ns - busy_ns;
  const time = (ns) => totalCell(ns, { estimated });
  const columns = [
    keyColumn("Cause", "cause", (cause) => `${cause}: ${meanings[cause]}`, "name"),
    keyColumn("Share", "total_ns", (ns) => shareCell(ratio(ns, idleNs)), "share"),
    keyColumn("Total", "total_ns", time),
  ];
  return section("idle", `Idle for ${time(idleNs)}`, new Table(columns, idle).element);
}

export function copiesSection({ figures: { copies } }) {
  if (copies.length === 0) return null;
  const columns = [
    keyColumn("Copy", "name", printable, "name"),
    keyColumn("Total", "total_ns", totalCell),
    keyColumn("Count", "count", grouped),
    keyColumn("Mean", "mean_ns", timeText),
    keyColumn("Size", "bytes", bytesText),
    keyColumn("Bandwidth", "bytes_per_second", (rate) => rateText(rate, "B"), "rate"),
  ];
  return section("copies", "Copies", new Table(columns, copies).element);
}
