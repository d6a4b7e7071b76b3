// Each counted kernel under the roofs of device memory and of its precision.
import UPlot from "uplot";
import { link } from "../address.js";
import { axis, chart } from "../chart.js";
import { h, note, printable, section } from "../dom.js";
import { toKernel } from "../links.js";
import { keyColumn, shareCell, table } from "../table.js";
import { colour, seriesColourName } from "../theme.js";
import { hoverable } from "../tooltip.js";
import { numberText, percentText, rateText, unknown } from "../units.js";

const precisions = ["fp32", "tensor", "fp64", "fp16"];
const dotSize = 20;
const mostDots = 60;

const flopsText = (rate) => rateText(rate, "FLOP");
const colourNameOf = (precision) => seriesColourName(precisions.indexOf(precision));
const colourOf = (precision) => colour(colourNameOf(precision));
const dotColour = ({ precision }) => `background: var(--${colourNameOf(precision)})`;
const highest = (places, key) => Math.max(...places.map((place) => place[key]));
const decadeBelow = (numbers) => 10 ** Math.floor(Math.log10(Math.min(...numbers) / 1.5));
const decadeAbove = (numbers) => 10 ** Math.ceil(Math.log10(Math.max(...numbers) * 1.5));
const isDecade = (number) => Math.abs(Math.log10(number) - Math.round(Math.log10(number))) < 1e-9;

const shareOfRoof = (place) =>
  place.flops_per_second /
  Math.min(place.peak_flops_per_second, place.flops_per_byte * place.peak_bytes_per_second);

function dotOf(place) {
  const name = place.row?.name ?? place.kernel;
  const dot = link(`${place.number}`, toKernel({ name }), {
    class: "dot",
    style: dotColour(place),
    tabindex: -1,
    "aria-label": printable(name),
  });
  return hoverable(dot, () => [
    name,
    `${flopsText(place.flops_per_second)} in ${place.precision}`,
    `${numberText(place.flops_per_byte)} FLOP/B`,
    `${percentText(shareOfRoof(place))} of its roof`,
  ]);
}

/** A number that would cover another moves aside, with a line to the point where it belongs. */
function placeDots(plot, places, dots) {
  const { ctx, bbox } = plot;
  const taken = [];
  const isFree = ([x, y]) =>
    x > 0 &&
    x < plot.over.clientWidth &&
    taken.every(([a, b]) => Math.hypot(a - x, b - y) >= dotSize);
  const onCanvas = ([x, y]) => [bbox.left + x * UPlot.pxRatio, bbox.top + y * UPlot.pxRatio];
  ctx.save();
  ctx.fillStyle = ctx.strokeStyle = colour("faint");
  ctx.lineWidth = UPlot.pxRatio;
  places.forEach(({ flops_per_byte, flops_per_second }, i) => {
    const point = [plot.valToPos(flops_per_byte, "x"), plot.valToPos(flops_per_second, "y")];
    // Along a spiral that leaves the point by the golden angle.
    const tries = Array.from({ length: 60 }, (_, turn) => {
      const [radius, angle] = [turn && dotSize * (0.6 + 0.5 * Math.sqrt(turn)), 1 + 2.4 * turn];
      return [point[0] + radius * Math.cos(angle), point[1] + radius * Math.sin(angle)];
    });
    const spot = tries.find(isFree) ?? point;
    taken.push(spot);
    Object.assign(dots[i].style, { left: `${spot[0]}px`, top: `${spot[1]}px` });
    ctx.beginPath();
    ctx.moveTo(...onCanvas(point));
    ctx.lineTo(...onCanvas(spot));
    ctx.stroke();
    ctx.beginPath();
    ctx.arc(...onCanvas(point), 2.5 * UPlot.pxRatio, 0, 2 * Math.PI);
    ctx.fill();
  });
  ctx.restore();
}

function rooflineChart(places, bandwidth) {
  const roofs = [...new Set(places.map(({ precision }) => precision))].map((precision) => {
    const own = places.filter((place) => place.precision === precision);
    return { precision, peak: highest(own, "peak_flops_per_second") };
  });
  const ridges = roofs.map(({ peak }) => peak / bandwidth).sort((a, b) => a - b);
  const across = [...ridges, ...places.map((place) => place.flops_per_byte)];
  const up = [...roofs.map(({ peak }) => peak), ...places.map((place) => place.flops_per_second)];
  const xs = [decadeBelow(across), ...ridges, decadeAbove(across)];
  const filter = (_, splits) => splits.map((split) => (isDecade(split) ? split : null));
  const decades = (text) => ({
    filter,
    grid: { ...axis().grid, filter },
    values: (_, splits) => splits.map((split) => split && text(split).replace(/\.0+\b/, "")),
  });
  const dotted = places.slice(0, mostDots);
  const dots = dotted.map(dotOf);
  const options = {
    label: "The roofline, whose figures are in the table below",
    height: 340,
    scales: {
      x: { time: false, distr: 3, range: () => [xs[0], xs.at(-1)] },
      y: { distr: 3, range: () => [decadeBelow(up), decadeAbove(up)] },
    },
    axes: [
      axis({ label: "Operations for each byte of device memory", size: 28, ...decades(String) }),
      axis({ size: 92, ...decades(flopsText) }),
    ],
    series: [
      {},
      ...roofs.map(({ precision }) => ({
        stroke: () => colourOf(precision),
        width: 1.5,
        points: { show: false },
      })),
    ],
    cursor: { show: false },
    hooks: { draw: [(plot) => placeDots(plot, dotted, dots)] },
    onReady: (plot) => plot.over.append(...dots),
  };
  const lines = roofs.map(({ peak }) => xs.map((x) => Math.min(peak, x * bandwidth)));
  const keyOf = (roof) => {
    const swatch = h("span", { class: "swatch", style: dotColour(roof) });
    return h("span", {}, swatch, `${roof.precision}: up to ${flopsText(roof.peak)}`);
  };
  return [h("div", { class: "legend note" }, roofs.map(keyOf)), chart(options, [xs, ...lines])];
}

function roofView({ model, places }, links) {
  const bandwidth = highest(places, "peak_bytes_per_second");
  const nameCell = (_, place) =>
    h(
      "span",
      { class: "keyed" },
      h("span", { class: "dot", style: dotColour(place) }, `${place.number}`),
      links.kernel(place.row ?? place.kernel),
    );
  const columns = [
    keyColumn("Kernel", "kernel", nameCell, "name"),
    { title: "Of its roof", value: shareOfRoof, cell: shareCell, kind: "share" },
    keyColumn("Limiter", "bound", (limiter) => limiter ?? unknown, "words"),
    keyColumn("In", "precision", String, "words"),
    keyColumn("FLOP/B", "flops_per_byte", numberText),
    keyColumn("Rate", "flops_per_second", flopsText),
  ];
  return [
    model !== undefined && h("h3", {}, printable(model || "A GPU with no name")),
    note(
      `Under the slope, device memory (${rateText(bandwidth, "B")}) is the limit; under a flat ` +
        "roof, arithmetic is. Each roof is the highest that these kernels' counters imply.",
    ),
    rooflineChart(places, bandwidth),
    table(columns, places),
  ];
}

/** One for each model of GPU. Each place has the `row` of its kernel, and the `number` on its dot. */
function roofsIn({ figures, kernels }) {
  const roofOf = (part, rows) => ({
    model: part.model,
    places: part.roofline
      .filter((place) => place.flops_per_byte > 0 && shareOfRoof(place) > 0)
      .map((place, i) => {
        const row = rows[part.kernels.findIndex(({ name }) => name === place.kernel)];
        return { ...place, row, number: i + 1 };
      }),
  });
  const roofs =
    figures.models.length > 0
      ? figures.models.map((part) => roofOf(part, kernels.rowsLike(part)))
      : [roofOf(figures, kernels.all)];
  return roofs.filter(({ places }) => places.length > 0);
}

export function rooflineSection(page) {
  const views = roofsIn(page).map((roof) => roofView(roof, page.links));
  return views.length > 0 ? section({ id: "roofline", title: "Roofline" }, views) : null;
}
