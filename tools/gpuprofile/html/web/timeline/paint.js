// Paints one lane. What is narrower than a pixel is pooled, and is paler the less of it there is.
import { colour, stripes } from "../theme.js";
import { ticksOf } from "./axis.js";

export const rowHeight = 19;
const markHeight = rowHeight - 2;
const dimmed = 0.15;
const narrowestCaption = 30;

/** For each pixel of a row, how much of it is covered, and by what most. */
class Pool {
  constructor(width) {
    this.covered = new Float32Array(width + 1);
    this.weights = new Float32Array(width + 1);
    this.looks = new Array(width + 1);
  }

  add(left, right, share, look, priority) {
    for (let x = Math.floor(left); x <= right; x++) {
      const covered = (Math.min(right, x + 1) - Math.max(left, x)) * share;
      this.covered[x] += covered;
      if (covered + priority >= this.weights[x]) {
        this.weights[x] = covered + priority;
        this.looks[x] = look;
      }
    }
  }
}

const scaleOf =
  ({ fromNs, widthNs }, width) =>
  (ns) =>
    Math.min(Math.max(((ns - fromNs) / widthNs) * width, 0), width);

/** The longest of the captions that fits, or else the start of the shortest. It may have a `ground`. */
function paintCaption(context, captions, left, width, ground) {
  const room = width - 7;
  let text = captions.find((one) => context.measureText(one).width <= room);
  if (text === undefined) {
    const shortest = captions.at(-1);
    const letters = (shortest.length * room) / context.measureText(shortest).width - 2;
    if (letters < 3) return;
    text = `${shortest.slice(0, letters)}…`;
  }
  if (ground) {
    context.fillStyle = colour(ground);
    context.fillRect(left, 0, Math.min(context.measureText(text).width + 8, room), markHeight);
  }
  context.fillStyle = colour("on-series");
  context.fillText(text, left + 4, markHeight / 2 + 0.5, room);
}

function captionsAt(row, place) {
  const [{ captions, text }, number] = [row.looks[place], row.others[place]];
  if (row.lane.kind === "steps") return [`${text} ${number}`, `${number}`];
  return row.lane.kind === "collectives" && number !== null
    ? [`${text} ${number}`, text]
    : captions;
}

function paintRow(context, width, row, viewport) {
  const { fromNs, toNs } = viewport;
  const xOf = scaleOf(viewport, width);
  const useInk = (look, strength) => {
    context.fillStyle = colour(look.colourName);
    context.globalAlpha = viewport.dims(look) ? dimmed * strength : strength;
  };
  const isSteps = row.lane.kind === "steps";
  const pool = new Pool(width);
  for (let i = row.firstReaching(fromNs); row.starts[i] <= toNs; i++) {
    if (row.ends[i] < fromNs) continue;
    const [left, right, look] = [xOf(row.starts[i]), xOf(row.ends[i]), row.looks[i]];
    const lengthNs = row.ends[i] - row.starts[i];
    const share = isSteps || lengthNs === 0 ? 1 : row.busyNs[i] / lengthNs;
    if (right - left < 2) {
      const priority = viewport.dims(look) ? 0 : look.colourName === "slow" ? 2 : 1;
      pool.add(left, right, share, look, priority);
      continue;
    }
    // A merged mark is as tall as it is busy.
    const height = share && Math.max(markHeight * share, 1);
    useInk(look, 1);
    if (look.detail.unended) context.fillStyle = stripes(context, look.colourName);
    context.fillRect(left, markHeight - height, right - left - (isSteps ? 1 : 0.5), height);
    if (right - left > narrowestCaption && row.counts[i] === 1 && share === 1) {
      const ground = look.detail.unended && look.colourName;
      paintCaption(context, captionsAt(row, i), left, right - left, ground);
    }
  }
  pool.looks.forEach((look, x) => {
    useInk(look, Math.min(0.4 + 0.6 * pool.covered[x], 1));
    context.fillRect(x, 0, 1, markHeight);
  });
  context.globalAlpha = 1;
}

function outline(context, width, mark, viewport, dashes) {
  if (mark.endNs < viewport.fromNs || mark.startNs > viewport.toNs) return;
  const [left, right] = [mark.startNs, mark.endNs].map(scaleOf(viewport, width));
  const wide = Math.max(right - left, 4);
  context.strokeStyle = colour("text");
  context.lineWidth = 2;
  context.setLineDash(dashes);
  context.strokeRect((left + right - wide) / 2, 1, wide, markHeight - 2);
}

/** The grid, and the stretch of a finding's example. */
function paintGround(context, width, height, process, viewport) {
  const { example } = viewport;
  if (example?.process_index === process.process_index) {
    const [left, right] = [example.from_ns, example.to_ns].map(scaleOf(viewport, width));
    context.fillStyle = colour("example");
    context.fillRect(left, 0, Math.max(right - left, left > 0 && left < width ? 2 : 0), height);
  }
  context.fillStyle = colour("line");
  for (const { x } of ticksOf(viewport, width)) context.fillRect(x, 0, 1, height);
  context.translate(0, 1);
}

export function paintLane(context, width, height, lane, viewport) {
  paintGround(context, width, height, lane.process, viewport);
  const { picked, partner } = viewport;
  for (const row of lane.rows) {
    paintRow(context, width, row, viewport);
    if (partner?.row === row) outline(context, width, partner, viewport, [3, 2]);
    if (picked?.row === row) outline(context, width, picked, viewport, []);
    context.translate(0, rowHeight);
  }
}

/** For lanes that are folded: a thin line wherever any of them has a block. */
export function paintFolded(context, width, height, lanes, viewport) {
  paintGround(context, width, height, lanes[0].process, viewport);
  const xOf = scaleOf(viewport, width);
  const isUsed = new Uint8Array(width + 1);
  for (const row of lanes.flatMap(({ rows }) => rows)) {
    for (let i = row.firstReaching(viewport.fromNs); row.starts[i] <= viewport.toNs; i++) {
      if (row.ends[i] < viewport.fromNs) continue;
      isUsed.fill(1, Math.floor(xOf(row.starts[i])), Math.floor(xOf(row.ends[i])) + 1);
    }
  }
  context.fillStyle = colour("quiet");
  isUsed.forEach((used, x) => {
    if (used) context.fillRect(x, 6, 1, 5);
  });
}
