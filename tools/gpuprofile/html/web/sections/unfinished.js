// Launches that never ended. They have no time, and so no row among the kernels.
import { link } from "../address.js";
import { printable, section } from "../dom.js";
import { keyColumn, table } from "../table.js";
import { momentText, unknown, whoseText } from "../units.js";

const reasons = {
  fault: "the GPU faulted",
  stalled: "still waiting or running when last seen",
  exit: "the process exited",
};

export const unfinishedIn = ({ processes }) =>
  processes.flatMap((process) => process.unfinished.map((launch) => ({ ...launch, process })));

export function unfinishedSection({ figures, timeline, links }) {
  const rows = unfinishedIn(figures).map((row) => ({
    ...row,
    whose: whoseText(row.process),
    at_ns: row.launch_ns === null ? null : row.launch_ns + row.process.shift_ns,
  }));
  if (rows.length === 0) return null;
  const moment = (ns, { process, launch_ns }) => {
    if (ns === null) return unknown;
    const drawn = timeline.processOf(process.process_index);
    const [fromNs, toNs] = [launch_ns, process.last_seen_ns].map(
      (own) => own + process.shift_ns - timeline.originNs,
    );
    const mark =
      drawn?.lanes.length > 0 && timeline.markOfExample(process.process_index, fromNs, toNs);
    return link(momentText(ns, ns / 1000), links.toMark(mark, 0.2));
  };
  const columns = [
    keyColumn("Launch", "name", printable, "name"),
    figures.process_count > 1 && keyColumn("Of", "whose", printable, "words"),
    keyColumn("Why", "reason", (reason) => reasons[reason], "text"),
    keyColumn("Stream", "stream", (stream) => `${stream ?? unknown}`),
    keyColumn("Launched at", "at_ns", moment),
  ];
  return section({ id: "unfinished", title: "Never ended" }, table(columns, rows, { first: 4 }));
}
