// GPU time and idle time by the lines of the program that caused them.
import { address } from "../address.js";
import { medianOf } from "../data/marks.js";
import { facts, h, listed, note, printable, section } from "../dom.js";
import { action, actions, sourceText } from "../links.js";
import { keyColumn, shareCell, Table } from "../table.js";
import { about, grouped, ratio, sum, timeText, unknown } from "../units.js";
import { scopeRemark } from "./work.js";

const mostListed = 6;

/** Its time is estimated, or its line is only the likeliest. */
const isDoubtful = (row) => row.estimated_ns > 0 || row.inferred_ns > 0;
const timeOrDash = (ns, isEstimate) => (ns ? about(isEstimate, timeText(ns)) : unknown);

function columnsFor(allNs, idleNs, glossary) {
  const nameCell = (name, row) => [
    h("span", { title: printable(row.file ?? "") }, name, row.owner === "library" && " (library)"),
    glossary.sourceOf(row) && sourceText(glossary.sourceOf(row)),
  ];
  const share = (all, isEstimate) => (ns, row) =>
    shareCell(ns ? ratio(ns, all) : null, isEstimate(row));
  const isIdleDoubtful = (row) => row.inferred_idle_ns > 0;
  return [
    { title: "Line", value: (row) => glossary.nameOf(row), cell: nameCell, kind: "name" },
    keyColumn("Of GPU time", "gpu_ns", share(allNs, isDoubtful), "share"),
    keyColumn("GPU time", "gpu_ns", (ns, row) => timeOrDash(ns, isDoubtful(row))),
    keyColumn("Count", "count", (count) => (count ? grouped(count) : unknown)),
    idleNs > 0 && keyColumn("Of idle", "idle_ns", share(idleNs, isIdleDoubtful), "share idle"),
    idleNs > 0 && keyColumn("Idle", "idle_ns", (ns, row) => timeOrDash(ns, isIdleDoubtful(row))),
  ];
}

/** What the line launches, itself or through the functions that it calls. */
function workBelow(isIt, { scope, glossary, links }) {
  const below = scope.flames.filter(({ site }) => glossary.framesOf(site).some(isIt));
  const byName = new Map();
  for (const { text, kernel, ns } of below.filter(({ isIdle }) => !isIdle)) {
    const name = kernel?.name ?? text;
    byName.set(name, (byName.get(name) ?? 0) + ns);
  }
  const rows = [...byName].sort(([, a], [, b]) => b - a);
  const rowOf = ([name, ns]) => [`${about(scope.estimated, timeText(ns))} `, links.kernel(name)];
  const more = rows.length > mostListed ? [`and ${grouped(rows.length - mostListed)} more`] : [];
  return listed([...rows.slice(0, mostListed).map(rowOf), ...more]);
}

function leadsOf(isIt, { timeline, links, glossary }) {
  const calls = ({ site }) => glossary.framesOf(site).some(isIt);
  const longest = (kind, isWanted) => timeline.alike(kind, isWanted).at(-1);
  const gap = longest("idle", ({ blame }) => blame.some(({ line }) => isIt(line)));
  const launch = medianOf(timeline.preferablyInLoop(timeline.alike("stream", calls)));
  const onHost = !gap && !launch && (longest("python", calls) ?? longest("calls", calls));
  return actions(
    action("A launch of its work", links.toMark(launch, 4)),
    action("Its longest gap", links.toMark(gap, 0.5)),
    action("See it on the timeline", links.toMark(onHost, 0.5)),
  );
}

function detailOf(row, page) {
  const isIt = (line) => line.file === row.file && line.line === row.line;
  const time = (ns) => ns > 0 && timeText(ns);
  const inside = (line) => {
    const times = [time(line.gpu_ns), line.idle_ns > 0 && `${timeText(line.idle_ns)} idle`];
    return `${page.glossary.nameOf({ ...line })}: ${times.filter(Boolean).join(", ")}`;
  };
  return h(
    "div",
    {},
    leadsOf(isIt, page),
    facts([
      ["File", printable(row.file ?? "")],
      ["Backward work", time(row.backward_ns)],
      ["Only inferred to be its", time(row.inferred_ns)],
      ["Idle", row.idle?.map(({ cause, total_ns }) => `${cause} ${timeText(total_ns)}`).join(", ")],
      ["Launches", workBelow(isIt, page)],
      ["Through", listed((row.through ?? []).slice(0, mostListed).map(inside))],
    ]),
  );
}

function restNote({ gpu_ns, idle_ns }, isEstimate) {
  const parts = [
    gpu_ns > 0 && `${about(isEstimate, timeText(gpu_ns))} of GPU time`,
    idle_ns > 0 && `${about(isEstimate, timeText(idle_ns))} of idle time`,
  ].filter(Boolean);
  return parts.length > 0 && note(`With no line: ${parts.join(" and ")}.`);
}

export function linesSection(page) {
  const { figures, scope, glossary, signal } = page;
  const { lines, no_line } = scope;
  if (lines.length === 0 && !glossary.hasUsersStacks) return null;
  const [allNs, idleNs] = ["gpu_ns", "idle_ns"].map((key) => sum([...lines, no_line], key));
  // A line that only keeps the GPU waiting matters as much as one that keeps it busy.
  const costOf = ({ gpu_ns, idle_ns }) => gpu_ns + idle_ns;
  const rows = lines.toSorted((a, b) => costOf(b) - costOf(a));
  const options = {
    detail: (row) => detailOf(row, page),
    first: 8,
    empty: "No work or idle time has a line.",
  };
  const table = new Table(columnsFor(allNs, idleNs, glossary), rows, options);

  let shown = { key: undefined };
  /** A line that is on a stack, but has no time of its own, gets a row while it is asked for. */
  function show(key) {
    const own = rows.find((row) => glossary.keyOf(row) === key);
    const [, file, line] = key?.match(/^(.*):(\d+)$/s) ?? [];
    const row = own ?? (file && (glossary.lineOf(key) ?? { file, line: Number(line) }));
    table.setRows(own || !row ? rows : [row, ...rows]);
    table.openOnly(row);
    shown = { key, row };
  }
  address.onChange(({ line }) => line !== shown.key && show(line), signal);
  table.element.addEventListener("row", ({ detail: row }) => {
    shown = { key: row ? glossary.keyOf(row) : undefined, row };
    address.amend({ at: "lines", line: shown.key });
  });
  address.setEntrance("lines", () => table.entranceAt(shown.row));
  return section(
    { id: "lines", title: "Lines of code", name: "Lines", remark: scopeRemark(figures, scope) },
    table.element,
    restNote(no_line, scope.estimated),
    rows.some(isDoubtful) && note("~ is an estimate, or includes work whose line is inferred."),
  );
}
