// The top of the page: what ran, and the few figures that say how it went.
import { h, printable } from "../dom.js";
import { about, counted, grouped, percentText, ratio, timeText } from "../units.js";
import { unfinishedIn } from "./unfinished.js";

const mostErrors = 3;

const distinct = (items) => [...new Set(items)];

function programOf(processes) {
  const working = processes.filter(({ launches }) => launches > 0);
  const commands = distinct(
    (working.length > 0 ? working : processes).map(({ command }) => command.join(" ")),
  );
  const text = commands.length === 1 ? commands[0] : commands.length && "several programs";
  return printable(text || "GPU profile");
}

function placeOf({ processes, process_count }) {
  const models = distinct(processes.flatMap(({ devices }) => devices.map(({ name }) => name)));
  const hosts = distinct(processes.map(({ host }) => host)).filter(Boolean);
  const countedHosts = processes.length === process_count ? counted(hosts.length, "host") : "";
  const start = processes[0]?.epoch_ns && new Date(processes[0].epoch_ns / 1e6).toISOString();
  const facts = [
    process_count > 1 && counted(process_count, "process", "processes"),
    ...models,
    hosts.length > 1 ? countedHosts : hosts[0],
    start && `${start.slice(0, 16).replace("T", " ")} UTC`,
  ];
  return printable(facts.filter(Boolean).join(" · "));
}

const tile = (id, title, figure, remark) =>
  h("div", { id }, h("dt", {}, title), h("dd", {}, h("strong", {}, figure), " ", remark));

function busyTiles({ busy_ns, busy_error_ns, span_ns, estimated, device_count, loop, idle }) {
  // The GPU may also have run work of which there is no record.
  const atLeast = !estimated && idle.some(({ unseen_ns }) => unseen_ns > 0) ? "≥" : "";
  const shareOf = (busyNs, spanNs) =>
    atLeast + about(estimated, percentText(ratio(busyNs, spanNs)));
  const error = busy_error_ns > 0 ? ` ±${timeText(busy_error_ns)}` : "";
  const summed = device_count > 1 ? ", summed" : "";
  const busy = about(estimated, timeText(busy_ns));
  return [
    loop?.span_ns > 0 &&
      tile(
        "loop",
        "GPU busy in the steady loop",
        shareOf(loop.busy_ns, loop.span_ns),
        `${timeText(loop.busy_ns)} of ${timeText(loop.span_ns)}`,
      ),
    span_ns > 0 &&
      tile(
        "busy",
        loop ? "In the whole run" : "GPU busy",
        shareOf(busy_ns, span_ns),
        `${busy}${error} of ${timeText(span_ns)}${summed}`,
      ),
  ];
}

function workTiles({ launches, kernel_count, kernel_ns, estimated, steps }) {
  const step = steps[0]?.typical;
  const time = kernel_ns > 0 ? `, ${about(estimated, timeText(kernel_ns))} in all` : "";
  return [
    launches > 0 &&
      tile(
        "launches",
        "Launches",
        grouped(launches),
        `of ${counted(kernel_count, "kernel")}${time}`,
      ),
    step &&
      tile(
        "step",
        `Typical step, of ${grouped(steps[0].count)}`,
        timeText(step.time_ns),
        `${percentText(ratio(step.busy_ns, step.time_ns))} busy`,
      ),
  ];
}

function emptiness(figures) {
  if (figures.launches > 0 || figures.graphs.length > 0) return null;
  if (unfinishedIn(figures).length > 0) return "No kernel came to its end, so none has a time.";
  return figures.part ? "No kernel starts in that part." : "The log has no kernel launches.";
}

function cautions(figures) {
  const { launches, span_ns, simulated, estimated, lost, skipped_lines, read_problems } = figures;
  return [
    figures.part,
    emptiness(figures),
    ...figures.warnings
      .filter(({ level }) => level === "error")
      .slice(0, mostErrors)
      .map(({ text }) => printable(`Error: ${text}`)),
    launches > 0 && !span_ns && "No launch has both a start and a time, so none can be drawn.",
    simulated && "These figures are simulated. No real GPU ran this program.",
    estimated && "Only a sample of the launches was timed, so figures marked ~ are estimates.",
    lost > 0 && `The figures lack ${counted(lost, "record")}, lost while the program ran.`,
    skipped_lines > 0 && `Skipped ${counted(skipped_lines, "torn or foreign line")}.`,
    read_problems.length > 0 &&
      `${counted(read_problems.length, "problem")} with reading, so the figures are not complete.`,
  ].filter(Boolean);
}

export function overview({ figures }) {
  const program = programOf(figures.processes);
  const withoutFolders = program.replace(/(^| )\/\S*\/(?=\S)/g, "$1");
  document.title = `${withoutFolders} – gpuprofile`;
  return h(
    "header",
    {},
    h("div", {}, h("h1", { title: program }, withoutFolders), h("p", {}, placeOf(figures))),
    h("dl", {}, busyTiles(figures), workTiles(figures)),
    cautions(figures).map((text) => h("p", { class: "caution" }, text)),
  );
}
