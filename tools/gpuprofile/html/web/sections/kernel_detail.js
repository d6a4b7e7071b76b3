// One kernel: how its times are spread, what it takes, where it is launched, and its counters.
import UPlot from "uplot";
import { fractionAt } from "../canvas.js";
import { axis, chart } from "../chart.js";
import { facts, h, listed, printable } from "../dom.js";
import { action, actions } from "../links.js";
import { colour } from "../theme.js";
import { hoverable } from "../tooltip.js";
import {
  bytesText,
  counted,
  grouped,
  momentText,
  percentText,
  readingText,
  shapeText,
  sharesText,
  timeText,
} from "../units.js";

const mostLines = 5;

export const rangeText = ({ min_ns, max_ns }) =>
  [...new Set([min_ns, max_ns].map(timeText))].join(" to ");

/** The bins have about equal ratios, so x counts bins and the axis turns that into a time. */
function histogram({ bins, edges_ns: edges, colourName, estimated }) {
  const what = `${estimated ? "Timed launches" : "Launches"} by their time on the GPU`;
  const describe = (plot) => (point) => {
    const bin = Math.min(Math.floor(fractionAt(plot.over, point) * bins.length), bins.length - 1);
    // To the nanosecond, or a launch near an edge would seem to be in the wrong bin.
    const [from, to] = [edges[bin], edges[bin + 1]].map((ns) => momentText(ns, 1, edges[bin]));
    return [counted(bins[bin], "launch", "launches"), `from ${from} up to ${to}`];
  };
  const thirds = [...new Set([0, 1, 2, 3].map((third) => Math.round((third * bins.length) / 3)))];
  const options = {
    label: what,
    height: 160,
    padding: [10, 30, 0, 0],
    scales: {
      x: { time: false, range: () => [0, bins.length] },
      y: { range: (_plot, _min, max) => [0, max] },
    },
    axes: [
      axis({
        label: what,
        labelSize: 16,
        size: 24,
        splits: () => thirds,
        values: (_, xs) => xs.map((x) => timeText(edges[x])),
      }),
      axis({ size: 64, values: (_, ys) => ys.map((y) => (y % 1 ? "" : grouped(y))) }),
    ],
    series: [
      {},
      {
        fill: () => colour(colourName),
        paths: UPlot.paths.bars({ size: [0.9] }),
        points: { show: false },
      },
    ],
    cursor: { show: false },
    onReady: (plot) => hoverable(plot.over, describe(plot)),
  };
  return chart(options, [bins.map((_, x) => x + 0.5), bins]);
}

function occupancyText({ occupancy, occupancy_limit }) {
  const limit = occupancy_limit ? `, limited by ${occupancy_limit.replace("_", " ")}` : "";
  return occupancy !== null && percentText(occupancy) + limit;
}

function factsOf(kernel, { figures, links, glossary }) {
  const { shape_varies, launched_at, untimed, estimated, disturbed, regs, smem_bytes } = kernel;
  const launches = (count) => count > 0 && counted(count, "launch", "launches");
  const limits = figures.limits.find((one) => one.kernel === kernel.name);
  const varies = shape_varies ? " in the longest launch; others differ" : "";
  const lineOf = (line) => links.quotedLine(glossary.lineOf(glossary.keyOf(line)) ?? line);
  return facts([
    ["Name", kernel.brief !== printable(kernel.name) && printable(kernel.name)],
    ["Time", kernel.min_ns && rangeText(kernel)],
    ["Host time", kernel.mean_cpu_ns && `${timeText(kernel.mean_cpu_ns)} for each launch call`],
    ["Grid / block", shapeText(kernel) && shapeText(kernel) + varies],
    ["Registers", regs !== null && `${regs} for each thread`],
    ["Shared memory", smem_bytes !== null && `${bytesText(smem_bytes)} for each block`],
    ["Local memory", kernel.local_bytes > 0 && `${bytesText(kernel.local_bytes)} for each thread`],
    ["Occupancy", occupancyText(kernel)],
    ["Limited by", limits?.limiter],
    ["Share of peak", sharesText(limits?.units)],
    ["Warps wait for", sharesText(limits?.stalls)],
    ["With no time", launches(untimed)],
    ["Estimated", launches(estimated)],
    ["Disturbed by counting", launches(disturbed)],
    ["Launched at", listed(launched_at.slice(0, mostLines).map(lineOf))],
  ]);
}

function countersOf({ counters }) {
  const rows = Object.entries(counters).map(([name, { value, unit, combine, launches }]) => {
    const basis = launches === 1 ? "1 launch" : `${combine} of ${grouped(launches)} launches`;
    return [printable(name), printable(readingText(value, unit)), basis];
  });
  return facts(rows, "facts counters");
}

function leadsOf(kernel, { timeline, links }) {
  const marks = timeline.alike("stream", (look) => look.kernel?.name === kernel.name);
  const ended = marks.filter(({ look }) => !look.detail.unended);
  const distance = ({ lengthNs }) => Math.abs(lengthNs - kernel.p50_ns);
  const [typical] = timeline.preferablyInLoop(ended).toSorted((a, b) => distance(a) - distance(b));
  const longest = ended.findLast(({ lengthNs }) => lengthNs === kernel.max_ns);
  return actions(
    action("A typical launch", links.toMark(typical, 4)),
    longest !== typical && action("The longest launch", links.toMark(longest, 1)),
    action("Its hot lines", links.toSource(kernel)),
  );
}

function signatureOf({ signature, name }) {
  const text = h("code", { class: "source" }, printable(signature));
  return signature !== name && h("details", {}, h("summary", {}, "Signature"), text);
}

export const kernelDetail = (kernel, page) =>
  h(
    "div",
    { class: "sides" },
    h("div", {}, leadsOf(kernel, page), factsOf(kernel, page), signatureOf(kernel)),
    kernel.bins.length > 1 && histogram(kernel),
    countersOf(kernel),
  );
