// Counters over time, below the lanes: a chart for each name, with a line for each GPU.
import UPlot from "uplot";
import { fractionAt } from "../canvas.js";
import { axis, chart } from "../chart.js";
import { h, printable } from "../dom.js";
import { colour, seriesColourName } from "../theme.js";
import { hoverable } from "../tooltip.js";
import { grouped, readingText } from "../units.js";

/** Fewer make no curve. */
const fewestPoints = 5;

const isLongEnough = ({ values }) => values.filter((one) => one !== null).length >= fewestPoints;

/** A line is drawn only as far as its last value, so that is repeated just before each hole. */
function withEnds({ times, values }) {
  const points = times.flatMap((time, i) => {
    const point = [time, values[i]];
    return values[i] === null ? [[time - 0.5, values[i - 1]], point] : [point];
  });
  return [points.map(([time]) => time), points.map(([, value]) => value)];
}

function counterLane(name, curves, viewport) {
  const { unit } = curves[0];
  const top = curves.reduce((most, { values }) => Math.max(most, ...values), 0);
  const ceiling = unit === "percent" ? Math.max(top, 100) : top || 1;
  const describe = (point) => {
    const ns = viewport.timeAt(fractionAt(element, point));
    const lines = curves.map(({ owner, times, values, readings_per_point: readings }) => {
      const value = values[times.findLastIndex((time) => time <= ns)] ?? null;
      const basis = readings > 1 ? `, the mean of ${grouped(readings)} readings` : "";
      return `${owner}: ${value === null ? "not read" : readingText(value, unit) + basis}`;
    });
    return [name, ...lines];
  };
  const options = {
    label: printable(name),
    height: 36,
    padding: [4, 0, 2, 0],
    scales: {
      x: { time: false, range: () => [viewport.fromNs, viewport.toNs] },
      y: { range: () => [0, ceiling] },
    },
    axes: [axis({ show: false }), axis({ show: false })],
    series: [
      {},
      ...curves.map((_, number) => ({
        stroke: () => colour(curves.length > 1 ? seriesColourName(number) : "accent"),
        paths: UPlot.paths.stepped({ align: 1 }),
        width: 1.25,
        points: { show: false },
      })),
    ],
    cursor: { show: false },
    onReady: (plot) =>
      viewport.onChange(() => plot.setScale("x", { min: viewport.fromNs, max: viewport.toNs })),
  };
  const data = UPlot.join(curves.map(withEnds));
  const element = hoverable(chart(options, data), describe);
  const title = h("div", {}, h("b", {}, printable(name)), `0 to ${readingText(ceiling, unit)}`);
  return h("div", { class: "lane counter" }, title, element);
}

export function counterLanes({ processes }, viewport) {
  const byName = new Map();
  for (const { label, curves } of processes) {
    for (const curve of curves.filter(isLongEnough)) {
      const owner = `${processes.length > 1 ? `${label}, ` : ""}GPU ${curve.device}`;
      byName.set(curve.name, [...(byName.get(curve.name) ?? []), { ...curve, owner }]);
    }
  }
  return [...byName.keys()].sort().map((name) => counterLane(name, byName.get(name), viewport));
}
