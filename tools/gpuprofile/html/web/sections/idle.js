// Why the GPU was idle, and its longest gaps.
import { h, listed, note, printable, section } from "../dom.js";
import { keyColumn, shareColumn, table, timeColumn } from "../table.js";
import { about, percentText, sum, timeText, whoseText } from "../units.js";
import { scopeRemark } from "./work.js";

const mostLines = 3;

export function idleSection({ figures, scope }) {
  const { idle, estimated } = scope;
  if (idle.length === 0) return null;
  const idleNs = sum(idle, "total_ns");
  const causeCell = (cause, { queued_ns, unseen_ns }) => [
    h("b", {}, cause),
    `: ${figures.meanings[cause]}`,
    queued_ns > 0 && note(`For ${timeText(queued_ns)} of it the next was queued, and waited.`),
    unseen_ns > 0 && note(`For ${timeText(unseen_ns)} of it work may have run that has no record.`),
  ];
  const doubt = figures.missing.find(({ code }) => code === "gaps" || code === "calls");
  const columns = [
    keyColumn("Cause", "cause", causeCell, "name"),
    shareColumn("total_ns", idleNs, estimated),
    timeColumn("Total", "total_ns", estimated),
  ];
  const state = sum(idle, "unseen_ns") > 0 ? "Idle or unknown" : "Idle";
  const title = `${state} for ${about(estimated, timeText(idleNs))}`;
  return section(
    { id: "idle", title, name: "Idle", remark: scopeRemark(figures, scope), narrow: true },
    table(columns, idle),
    doubt && note(printable(doubt.text)),
  );
}

/** The lines that caused it, or else the work on either side. */
function placeCell(gap, { links, kernels }) {
  const lineOf = (line) => [links.line(line), line.share < 1 && ` (${percentText(line.share)})`];
  const workOf = (word, name, line) => [
    `${word} `,
    links.kernel(name, kernels.named(name)?.briefest),
    line && [" at ", links.line(line)],
  ];
  const sides = [
    workOf("after", gap.previous, gap.previous_line),
    workOf("before", gap.next, gap.next_line),
  ];
  const lines = gap.lines.filter(({ share }) => share >= 0.05).slice(0, mostLines);
  const range = gap.ranges.length > 0 && printable(`in range ${gap.ranges.join(" > ")}`);
  return listed([...(lines.length > 0 ? lines.map(lineOf) : sides), range].filter(Boolean));
}

export function gapsSection(page) {
  const { figures, scope, links } = page;
  if (scope.gaps.length === 0) return null;
  const rows = scope.gaps.map((gap) => ({ ...gap, whose: whoseText(gap) }));
  const moment = (_, gap) => links.moment({ ...gap, span_ns: gap.idle_ns }, "idle");
  const causeCell = (cause, { call }) => printable(call ? `${cause}: ${call}` : cause);
  const columns = [
    timeColumn("Idle", "idle_ns"),
    keyColumn("At", "start_ns", moment),
    figures.process_count > 1 && keyColumn("Of", "whose", printable, "words"),
    keyColumn("Cause", "cause", causeCell, "words"),
    { title: "Where", cell: (_, gap) => placeCell(gap, page), kind: "name" },
  ];
  return section(
    { id: "gaps", title: "Longest gaps", name: "Gaps", remark: scopeRemark(figures, scope) },
    table(columns, rows, { first: 5 }),
  );
}
