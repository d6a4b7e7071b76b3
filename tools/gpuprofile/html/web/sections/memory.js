// Memory in use, what held it at the peak or at a failure, and unified memory's traffic.
import { facts, h, listed, printable, section } from "../dom.js";
import { keyColumn, sparkline, table } from "../table.js";
import { bytesText, counted, grouped, numberText, timeText, unknown, whoseText } from "../units.js";

const mostListed = 8;

function holdersOf(title, use, { process_index }, links) {
  const lineOf = (line) => [
    `${bytesText(line.bytes)} in ${counted(line.allocations, "allocation")} at `,
    links.quotedLine(line),
  ];
  const blockOf = ({ bytes, time_ns, ranges }) => [
    `${bytesText(bytes)} at `,
    links.moment({ process_index, start_ns: time_ns }, "calls", 2),
    ranges.length > 0 && printable(` in range ${ranges.join(" > ")}`),
  ];
  const failure = use.error && `${use.error}, asking for ${bytesText(use.requested_bytes)}`;
  const all = facts([
    ["Failed", failure && printable(failure)],
    ["In use", use.bytes !== null && bytesText(use.bytes)],
    ["By line", listed(use.lines.slice(0, mostListed).map(lineOf))],
    ["Largest", listed(use.largest.slice(0, mostListed).map(blockOf))],
  ]);
  return h("div", {}, h("h4", {}, title), all);
}

export function memorySection({ figures: { memory, process_count }, links }) {
  if (memory.length === 0) return null;
  const nameOf = (pool) => {
    const kind = pool.kind === "device" ? "device" : `${pool.kind} on`;
    const name = pool.device === null ? pool.kind : `${kind} ${pool.device}`;
    return printable(process_count > 1 ? `${name}, ${whoseText(pool)}` : name);
  };
  const peakCell = (bytes, { partial }) => (partial && bytes ? "≥" : "") + bytesText(bytes);
  const momentCell = (ns, { process_index, allocations }) =>
    allocations > 0 ? links.moment({ process_index, start_ns: ns }, "calls", 2) : unknown;
  const historyCell = (bytes) => bytes.length > 0 && sparkline(bytes, "In use over the run");
  const columns = [
    { title: "Memory", value: nameOf, cell: String, kind: "name" },
    { title: "Peak", value: ({ peak }) => peak.bytes, cell: peakCell },
    { title: "At", value: ({ peak }) => peak.time_ns, cell: momentCell },
    { title: "Over time", cell: (_, pool) => historyCell(pool.history_bytes), kind: "spark" },
    keyColumn("Allocations", "allocations", grouped),
    keyColumn("Frees", "frees", grouped),
    memory.some(({ failures }) => failures > 0) && keyColumn("Failures", "failures", grouped),
  ];
  const detail = (pool) =>
    h(
      "div",
      { class: "sides" },
      pool.last_failure && holdersOf("At the failure", pool.last_failure, pool, links),
      holdersOf("At the peak", pool.peak, pool, links),
    );
  return section({ id: "memory", title: "Memory" }, table(columns, memory, { detail, first: 8 }));
}

export function migrationsSection({ figures: { migrations } }) {
  if (migrations.length === 0) return null;
  const columns = [
    keyColumn("Kind", "name", printable, "name"),
    keyColumn("Count", "count", grouped),
    keyColumn("Time", "total_ns", timeText),
    keyColumn("Size", "bytes", bytesText),
    keyColumn("Faults", "faults", numberText),
  ];
  return section({ id: "migrations", title: "Unified memory" }, table(columns, migrations));
}
