// A job's ranks side by side, and their calls to NCCL.
import { h, note, printable, section } from "../dom.js";
import { keyColumn, shareCell, table, timeColumn } from "../table.js";
import {
  bytesText,
  grouped,
  numberText,
  percentText,
  rateText,
  ratio,
  timeText,
  whoseText,
} from "../units.js";
import { rankMap } from "./rank_map.js";
import { scopeRemark } from "./work.js";

const charges = {
  straggler: "waited for",
  never_arrived: "never arrived",
  mismatched_collective: "made another call",
};

/** What the findings hold against each process, by its `process_index`. */
function chargesIn({ figures, timeline }) {
  const found = new Map();
  figures.findings.forEach(({ code }, number) => {
    const process_index = timeline.examples[number]?.process_index;
    if (charges[code] && !found.has(process_index)) found.set(process_index, charges[code]);
  });
  return found;
}

function troubleOf({ complete, signal, lost, unfinished }) {
  if (unfinished.length > 0) return "stuck";
  if (!complete) return signal ? "terminated" : "cut off";
  return lost > 0 && `lost ${grouped(lost)}`;
}

function ranksTable({ figures, scope }, charged) {
  const whole = new Map(figures.processes.map((process) => [process.process_index, process]));
  const rows = scope.processes
    .filter(({ helper }) => !helper)
    .map((row) => ({
      ...row,
      whose: whoseText(row),
      busy: row.span_ns === null ? null : ratio(row.busy_ns, row.span_ns),
      remark: charged.get(row.process_index) ?? troubleOf(whole.get(row.process_index) ?? row),
    }));
  // With many ranks, those that are named must be among the first rows.
  const first = 8;
  if (rows.length > first)
    rows.sort((a, b) => charged.has(b.process_index) - charged.has(a.process_index));
  const communicates = rows.some(({ communication_ns }) => communication_ns > 0);
  const nameCell = (whose, { process_index, rank, pid, host, remark }) => [
    h("b", {}, printable(whose)),
    rank !== null &&
      h("span", { class: "note" }, printable(` pid ${pid ?? "?"} on ${host ?? "?"}`)),
    remark && h("span", { class: charged.has(process_index) ? "tag charged" : "tag" }, remark),
  ];
  const columns = [
    keyColumn("Process", "whose", nameCell, "name"),
    keyColumn("Busy", "busy", (share, row) => shareCell(share, row.estimated), "share"),
    timeColumn("Computing", "compute_ns"),
    communicates && timeColumn("Communicating", "communication_ns"),
    communicates && keyColumn("Both at once", "overlap_ns", timeText),
    timeColumn("Idle", "idle_ns"),
  ];
  return table(columns, rows, { first });
}

function clocksNote({ figures: { runs }, timeline: { processes } }) {
  const unknown = runs.some(({ clocks }) => clocks.some(({ offset_ns }) => offset_ns === null));
  const texts = [
    processes.at(-1)?.run > 0 && "These are separate runs, and each starts at 0. ",
    unknown && "How far some hosts' clocks are apart is not known, so their rows may be shifted. ",
    runs.find(({ not_compared }) => not_compared)?.not_compared,
  ];
  return texts.some(Boolean) && note(texts);
}

export function ranksSection(page) {
  const { figures, scope } = page;
  if (figures.process_count < 2) return null;
  const charged = chargesIn(page);
  const title = figures.processes.some(({ rank }) => rank !== null) ? "Ranks" : "Processes";
  const remark = scopeRemark(figures, scope);
  return section(
    { id: "ranks", title },
    rankMap(page, charged),
    remark && h("h3", {}, "Their time ", remark),
    ranksTable(page, charged),
    clocksNote(page),
  );
}

export function collectivesSection({ figures, scope }) {
  const { collectives, communication } = scope;
  if (collectives.length === 0) return null;
  const rows = collectives.map((row) => ({ ...row, total_ns: row.total_ns || null }));
  const columns = [
    keyColumn("Call", "op", (op) => op ?? "other", "name"),
    keyColumn("Ranks", "ranks", numberText),
    keyColumn("Size", "bytes", bytesText),
    keyColumn("Count", "count", grouped),
    timeColumn("Total", "total_ns"),
    keyColumn("Waiting", "wait_ns", timeText),
    keyColumn("Bus bandwidth", "bus_bytes_per_second", (rate) => rateText(rate, "B")),
  ];
  const { total_ns, hidden_ns } = communication;
  const hidden = percentText(ratio(hidden_ns, total_ns));
  return section(
    { id: "collectives", title: "Collectives", remark: scopeRemark(figures, scope) },
    table(columns, rows, { first: 8 }),
    note(
      "Summed over the ranks. ",
      hidden_ns !== null && `${hidden} of all communication was hidden behind other work.`,
    ),
  );
}
