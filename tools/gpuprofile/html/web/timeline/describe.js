// What lanes are called, and what a block says of itself.
import {
  about,
  bytesText,
  counted,
  grouped,
  momentText,
  percentText,
  rateText,
  ratio,
  shapeText,
  timeText,
} from "../units.js";

const kinds = {
  ranges: { title: "NVTX ranges", where: "on the host", many: "ranges" },
  python: { title: "Python", where: "on the host, while the GPU was idle", many: "samples" },
  calls: { title: "driver calls", where: "on the host", many: "calls" },
  launches: { title: "launch calls", where: "to launch it", many: "launch calls" },
  steps: { title: "steps", where: "on the GPU", many: "steps" },
  idle: { title: "idle", where: "idle", many: "gaps" },
  stream: { title: "stream", where: "on the GPU", many: "launches" },
  collectives: { title: "collectives", where: "on the GPU", many: "collectives" },
  summarised: { title: "summarised", where: "long", many: "summaries" },
  migrations: { title: "migrations", where: "on the GPU", many: "migrations" },
};

const endings = {
  fault: "The GPU faulted before it ended",
  stalled: "It had not ended when its process was last seen",
  exit: "It had not ended when its process did",
};

export function threadTitle({ id, thread_name }) {
  if (id === undefined) return "host";
  return id === "others" ? "other threads" : (thread_name ?? `thread ${id}`);
}

export function laneTitle({ kind, id }) {
  if (kind !== "stream") return kinds[kind].title;
  if (id === undefined) return "work";
  return id === "others" ? "other streams" : `stream ${id}`;
}

function placeOf(lane, { processes }) {
  const owner = lane.device === null ? threadTitle(lane) : `GPU ${lane.device}`;
  const parts = [
    processes.length > 1 && lane.process.label,
    lane.kind !== "collectives" && owner,
    lane.kind !== "idle" && lane.kind !== "steps" && laneTitle(lane),
  ];
  return parts.filter(Boolean).join(", ");
}

function titleOf({ look, lane, other }) {
  const { kind } = lane;
  if (kind === "steps") return `${look.text} ${other}`;
  if (kind === "collectives" && other !== null) return `${look.text}, number ${other}`;
  if (kind === "idle") return look.text === "untraced" ? "Tracing was off" : `Idle: ${look.text}`;
  return look.captions[0];
}

function mergedLines({ look, lane, count, busyNs, lengthNs }) {
  const { many } = kinds[lane.kind];
  const what = { idle: "idle", steps: "busy", summarised: "busy" }[lane.kind] ?? `of ${many}`;
  return [
    `${grouped(count)} ${many}, merged`,
    `${timeText(busyNs)} ${what}, spread over ${timeText(lengthNs)}`,
    `The longest is ${look.captions[0]}`,
  ];
}

function timeLines({ look: { detail }, lane, lengthNs, busyNs }) {
  if (detail.unended && lane.kind !== "stream") return [`Open for at least ${timeText(lengthNs)}`];
  if (detail.unended) return [endings[detail.unended], "Its start and its time were not measured"];
  const timeNs = detail.time_ns ?? lengthNs;
  const hasIdleTime = lane.kind === "steps" || lane.kind === "summarised";
  return [
    `${timeText(timeNs)} ${kinds[lane.kind].where}`,
    hasIdleTime && `${about(detail.estimated, percentText(ratio(busyNs, timeNs)))} busy`,
  ];
}

function detailLines({ look: { detail }, lane, lengthNs }) {
  const { bytes, from, to, regs, smem_bytes, occupancy, subject, error, graph } = detail;
  const join = (...parts) => parts.filter(Boolean).join(", ");
  const moves = lane.kind === "stream" || lane.kind === "migrations";
  return [
    error && `Failed: ${error}`,
    subject && (lane.kind === "idle" ? `in ${subject}` : `of ${subject}`),
    bytes !== undefined &&
      join(
        bytesText(bytes),
        from && to && `${from} to ${to}`,
        moves && lengthNs > 0 && rateText((bytes * 1e9) / lengthNs, "B"),
      ),
    shapeText(detail) && `grid / block ${shapeText(detail)}`,
    join(
      regs !== undefined && counted(regs, "register"),
      smem_bytes > 0 && `${bytesText(smem_bytes)} shared`,
      occupancy !== undefined && `${percentText(occupancy)} occupancy`,
    ),
    graph !== undefined && `in graph ${graph}`,
  ];
}

/** A title, and then what is known of the block apart from its lines of code. */
export function factsOf(mark, { figures, timeline }) {
  const { look, lane, startNs, lengthNs, count, other } = mark;
  const when = (ns) => momentText(timeline.originNs + ns, lengthNs / 100);
  const isStuck = look.detail.unended && lane.kind === "stream";
  const own = () => [
    titleOf(mark),
    ...timeLines(mark),
    lane.kind === "idle" && figures.meanings[look.text]?.replace(/^./, (t) => t.toUpperCase()),
    ...detailLines(mark),
  ];
  return [
    ...(count > 1 ? mergedLines(mark) : own()),
    isStuck ? `launched at ${when(startNs + other)}` : `from ${when(startNs)}`,
    placeOf(lane, timeline),
  ].filter(Boolean);
}

/** Its lines of code: each with a `line` and a `remark`. */
export function linesOf({ look: { site, blame } }) {
  if (site?.line) return [site];
  return blame.map(({ line, share }) => ({ line, remark: share < 1 && percentText(share) }));
}

export function tooltipOf(mark, page) {
  const lines = mark.lane.kind === "python" ? [] : linesOf(mark);
  const textOf = ({ line, remark }) =>
    `at ${page.glossary.nameOf(line)}${remark ? ` (${remark})` : ""}`;
  return [...factsOf(mark, page), ...lines.map(textOf)];
}
