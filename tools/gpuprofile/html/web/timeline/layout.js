// Puts each GPU above the threads that feed it, and decides what starts folded.
import { h } from "../dom.js";
import { counted, timeText } from "../units.js";
import { threadTitle } from "./describe.js";
import { Group, LaneView } from "./lane.js";
import { rowHeight } from "./paint.js";

/** Of what the busiest thread, or stream, does. */
const quietShare = 0.02;
const fewStreams = 3;
const fewProcesses = 4;
/** A taller GPU scrolls with the rest, or it would hide its threads. */
const mostRowsInSight = 10;

const isOnGpu = ({ device, kind }) => device !== null || kind === "collectives";
const timeIn = ({ rows }) => rows.reduce((ns, row) => row.busyNs.reduce((a, b) => a + b, ns), 0);

const countIn = (lanes, stretch) =>
  lanes.flatMap(({ rows }) => rows).reduce((count, row) => count + row.countBetween(...stretch), 0);

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

// A compiler's threads are busy in the start-up, so only the loop counts.
/** The threads' lanes, the busiest first. Each says whether it `isQuiet`, and which GPU it `feeds`. */
function threadsOf(process, page) {
  const stretch = page.timeline.loopOf(process);
  const countOf = (lanes, kinds) =>
    countIn(
      lanes.filter(({ kind }) => kinds.includes(kind)),
      stretch,
    );
  const onHost = process.lanes.filter((lane) => !isOnGpu(lane));
  const threads = [...groupedBy(onHost, ({ id }) => id).values()].map((lanes) => ({
    lanes,
    launches: countOf(lanes, ["launches"]),
    events: countOf(lanes, ["launches", "calls", "ranges"]),
    runsPython: countOf(lanes, ["python"]) > 0,
    feeds: lanes.find(({ feeds }) => feeds !== undefined)?.feeds,
  }));
  threads.sort((a, b) => b.launches - a.launches || b.events - a.events);
  return threads.map((thread) => ({
    ...thread,
    isQuiet: !thread.runsPython && thread.events < quietShare * threads[0].events,
  }));
}

const viewsOf = (lanes, page) => lanes.map((lane) => new LaneView(lane, page));

function threadGroups(threads, areAllFolded, page) {
  const groupOf = ({ lanes }, isFolded) =>
    new Group(
      { title: threadTitle(lanes[0]), className: "thread", isFolded },
      viewsOf(lanes, page),
      page,
    );
  const isHidden = ({ isQuiet }) => isQuiet || areAllFolded;
  const hidden = threads.filter(isHidden);
  const shown = threads.filter((thread) => !isHidden(thread)).map((one) => groupOf(one, false));
  if (hidden.length < 2) return [...shown, ...hidden.map((one) => groupOf(one, true))];
  const title = counted(hidden.length, areAllFolded ? "thread" : "quiet thread");
  const members = hidden.map((one) => groupOf(one, areAllFolded && one.isQuiet));
  return [...shown, new Group({ title, className: "several", isFolded: true }, members, page)];
}

function gpuGroup(device, lanes, page) {
  const streams = lanes.filter(({ kind }) => kind === "stream");
  const stretch = page.timeline.loopOf(lanes[0].process);
  const isSmall = (measure) => {
    const most = Math.max(...streams.map(measure));
    return (lane) => measure(lane) < quietShare * most;
  };
  const [isBrief, isSeldomUsed] = [timeIn, (lane) => countIn([lane], stretch)].map(isSmall);
  const isQuiet = (lane) => streams.length > fewStreams && isBrief(lane) && isSeldomUsed(lane);
  const quiet = streams.filter(isQuiet);
  const shown = quiet.length > 1 ? lanes.filter((lane) => !quiet.includes(lane)) : lanes;
  const members = viewsOf(shown, page);
  if (shown !== lanes) {
    const about = { title: counted(quiet.length, "quiet stream"), className: "several" };
    members.push(new Group({ ...about, isFolded: true }, viewsOf(quiet, page), page));
  }
  return new Group({ title: `GPU ${device}`, className: "gpu" }, members, page);
}

/** A GPU that stays in sight for as long as any of its threads is. */
function block(gpu, threads) {
  const members = [gpu, ...threads].filter(Boolean);
  const element = h(
    "div",
    { class: "block" },
    members.map((member) => member.element),
  );
  if (gpu) {
    new ResizeObserver(() => {
      const height = gpu.element.offsetHeight;
      const stays = height <= mostRowsInSight * rowHeight;
      gpu.element.classList.toggle("in-sight", stays);
      element.style.setProperty("--in-sight", `${stays ? height : 0}px`);
    }).observe(gpu.element);
  }
  return {
    element,
    lanes: members.flatMap(({ lanes }) => lanes),
    stops: () => members.flatMap((member) => member.stops()),
    views: () => members.flatMap((member) => member.views()),
    set group(group) {
      for (const member of members) member.group = group;
    },
  };
}

function blocksOf(process, areThreadsFolded, page) {
  const onGpus = process.lanes.filter(isOnGpu);
  const first = onGpus.find(({ device }) => device !== null)?.device ?? 0;
  const ordered = onGpus.toSorted((a, b) => (a.device === null) - (b.device === null));
  const gpus = groupedBy(ordered, ({ device }) => device ?? first);
  const threads = groupedBy(threadsOf(process, page), ({ feeds }) =>
    gpus.has(feeds) ? feeds : first,
  );
  return [...new Set([...gpus.keys(), ...threads.keys()])].map((device) =>
    block(
      gpus.has(device) && gpuGroup(device, gpus.get(device), page),
      threadGroups(threads.get(device) ?? [], areThreadsFolded, page),
    ),
  );
}

/** What the lanes' area holds, from the top. Each has an `element`, `stops()` and `views()`. */
export function laidOut(processes, page) {
  if (processes.length === 1) return blocksOf(processes[0], false, page);
  // Among many, one that a finding is about would be far out of sight.
  const isNamed = ({ process_index }) =>
    processes.length > fewProcesses &&
    page.timeline.examples.some((one) => one.process_index === process_index);
  return processes
    .toSorted((a, b) => isNamed(b) - isNamed(a))
    .map((process) => {
      const { label, shift_ns } = process;
      const title = label + (shift_ns > 0 ? `, started CUDA at ${timeText(shift_ns)}` : "");
      // So that the ranks' GPUs can be compared. Only the one that is blamed first shows its threads.
      const isBlamed = page.timeline.examples[0]?.process_index === process.process_index;
      return new Group({ title, className: "process" }, blocksOf(process, !isBlamed, page), page);
    });
}
