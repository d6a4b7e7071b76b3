// GPU use over the whole run, with the stretch that the lanes show. Dragging picks another.
import { link } from "../address.js";
import { fractionAt, livingCanvas } from "../canvas.js";
import { h } from "../dom.js";
import { colour } from "../theme.js";
import { percentText, ratio, timeText } from "../units.js";

const phaseNames = { start: "start-up", steady: "steady loop", end: "end" };
const sparedHeight = 4;

function paintStrip(context, width, fullHeight, { use, spared }, { fromNs, widthNs, wholeNs }) {
  const height = fullHeight - (spared.length > 0 ? sparedHeight : 0);
  context.fillStyle = colour("text");
  for (const { from_ns, to_ns } of spared) {
    const wide = Math.max(((to_ns - from_ns) / wholeNs) * width, 0.5);
    context.fillRect((from_ns / wholeNs) * width, height + 2, wide, 2);
  }
  const edge = (column) => Math.round((column * width) / use.length);
  context.fillStyle = colour("accent");
  use.forEach((percent, column) => {
    const tall = percent && Math.max((percent * height) / 100, 1);
    context.fillRect(edge(column), height - tall, edge(column + 1) - edge(column), tall);
  });
  if (widthNs === wholeNs) return;
  const left = (fromNs / wholeNs) * width;
  const wide = Math.max((widthNs / wholeNs) * width, 1);
  context.fillStyle = colour("veil");
  context.fillRect(0, 0, left, height);
  context.fillRect(left + wide, 0, width, height);
  context.strokeStyle = colour("text");
  context.strokeRect(left, 0.5, wide, height - 1);
}

export function navigatorStrip(timeline, viewport) {
  const timeAt = (event) => Math.min(Math.max(fractionAt(canvas, event), 0), 1) * viewport.wholeNs;
  let anchorNs = 0;
  const { canvas, repaint } = livingCanvas(
    {
      style: "height: 32px",
      onpointerdown: (event) => {
        canvas.setPointerCapture(event.pointerId);
        anchorNs = timeAt(event);
        viewport.showAround(anchorNs, viewport.widthNs);
      },
      onpointermove: (event) => {
        const widthNs = Math.abs(timeAt(event) - anchorNs);
        const isDrag = widthNs / viewport.wholeNs > 2 / canvas.clientWidth;
        if (canvas.hasPointerCapture(event.pointerId) && isDrag) {
          viewport.show(Math.min(anchorNs, timeAt(event)), widthNs);
        }
      },
    },
    (context, width, height) => paintStrip(context, width, height, timeline, viewport),
  );
  viewport.onChange(repaint);
  return h("div", { class: "lane navigator" }, h("div", {}, "GPU use"), canvas);
}

/** The start-up, the steady loop and the end of the first process that has them. */
export function phasesStrip({ figures, timeline, links }) {
  const first = figures.phases.find(({ process_index }) => timeline.processOf(process_index));
  if (!first) return null;
  const phases = figures.phases.filter(
    ({ process_index }) => process_index === first.process_index,
  );
  const shiftNs = timeline.processOf(first.process_index).shift_ns - timeline.originNs;
  const percentOf = (ns) => `${(100 * ns) / timeline.wholeNs}%`;
  const blocks = phases.map(({ name, start_ns, end_ns, span_ns, busy_ns }) => {
    const lengthNs = end_ns - start_ns;
    const fromNs = start_ns + shiftNs;
    const busy = percentText(ratio(busy_ns, span_ns));
    const text = `${phaseNames[name]}: ${timeText(span_ns)}, ${busy} busy`;
    return link(text, links.toStretch(fromNs, fromNs + lengthNs, 0.01), {
      class: name,
      title: text,
      style: `left: ${percentOf(fromNs)}; width: ${percentOf(lengthNs)}`,
    });
  });
  return h("div", { class: "lane phases" }, h("div", {}, "phases"), h("div", {}, blocks));
}
