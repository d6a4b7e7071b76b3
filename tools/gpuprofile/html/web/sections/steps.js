// The typical step of each kind, the warm-up, and the steps that were slow.
import { note, printable, section } from "../dom.js";
import { keyColumn, shareCell, table, timeColumn } from "../table.js";
import { counted, grouped, percentText, ratio, timeText, whoseText } from "../units.js";

function rowsOf(steps) {
  const { kinds, warm_up, outliers, process_index } = steps;
  const aboutKind = ({ count, largest }) =>
    kinds.length > 1 ? `of ${counted(count, "step")}${largest ? ` led by ${largest}` : ""}` : "";
  return [
    ...kinds.map((kind) => ({ ...kind.typical, sort: "typical", difference: aboutKind(kind) })),
    ...outliers.map((step) => ({ ...step, sort: "slow" })),
    ...warm_up.map((step) => ({ ...step, sort: "warm-up" })),
  ].map((row) => ({
    ...row,
    process_index,
    whose: whoseText(steps),
    busy: ratio(row.busy_ns, row.time_ns),
  }));
}

function summaryOf({ count, measured, ranges, begins_with, min_ns, max_ns, outlier_count }) {
  const mark = begins_with ? `beginning with ${begins_with}` : `of range ${ranges.join(" > ")}`;
  const part = measured < count ? `the first ${grouped(measured)} ` : "";
  return printable(
    `${counted(count, "step")} ${mark}: ${part}from ${timeText(min_ns)} to ${timeText(max_ns)}` +
      (outlier_count > 0 ? `, and ${grouped(outlier_count)} slow.` : "."),
  );
}

function costNote({ total_ns, step_ns, share, cheaper_setting }) {
  const added = step_ns ? `${timeText(step_ns)} a step` : timeText(total_ns);
  return (
    cheaper_setting &&
    note(
      `Tracing added about ${added} (${percentText(share)}), which no finding counts. ` +
        `Cheaper: ${cheaper_setting}`,
    )
  );
}

export function stepsSection({ figures: { steps, own_cost }, links }) {
  if (steps.length === 0) return null;
  const order = ["typical", "slow", "warm-up"];
  const rows = steps.flatMap(rowsOf).sort((a, b) => order.indexOf(a.sort) - order.indexOf(b.sort));
  const moment = (_, row) => links.moment({ ...row, span_ns: row.time_ns }, "steps", 0.05);
  const columns = [
    keyColumn("Step", "step", (step, { sort }) => `${step}, ${sort}`, "words"),
    steps.length > 1 && keyColumn("Of", "whose", printable, "words"),
    keyColumn("At", "start_ns", moment),
    timeColumn("Time", "time_ns"),
    keyColumn("Busy", "busy", shareCell, "share"),
    keyColumn("Operations", "operations", grouped),
    { title: "", cell: (_, { difference }) => printable(difference), kind: "name" },
  ];
  return section(
    { id: "steps", title: "Steps" },
    note(steps.length > 1 && printable(`In ${whoseText(steps[0])}, `), summaryOf(steps[0])),
    table(columns, rows, { first: 8 }),
    costNote(own_cost),
  );
}
