// The times above the lanes.
import { livingCanvas } from "../canvas.js";
import { h } from "../dom.js";
import { colour } from "../theme.js";
import { momentText } from "../units.js";

const tickPixels = 110;

/** Round times on the log's own clock, each with its place in pixels. */
export function ticksOf({ originNs, fromNs, widthNs }, width) {
  const leastNs = Math.max((widthNs * Math.min(tickPixels, width / 4)) / width, 1);
  const decade = 10 ** Math.floor(Math.log10(leastNs));
  const stepNs = decade * [1, 2, 5, 10].find((factor) => factor * decade >= leastNs);
  const ticks = [];
  const pastTickNs = ((originNs % stepNs) + fromNs) % stepNs || stepNs;
  for (let offsetNs = (stepNs - pastTickNs) % stepNs; offsetNs <= widthNs; offsetNs += stepNs) {
    const text = momentText(originNs + fromNs + offsetNs, stepNs, originNs + fromNs + widthNs);
    ticks.push({ x: Math.round((offsetNs / widthNs) * width), text });
  }
  return ticks;
}

/** Takes the viewport, or a fixed stretch with the same three times. */
export function timeAxis(viewport) {
  const { canvas, repaint } = livingCanvas({ style: "height: 20px" }, (context, width, height) => {
    context.fillStyle = colour("faint");
    for (const { x, text } of ticksOf(viewport, width)) {
      context.fillRect(x, 4, 1, height);
      if (x + context.measureText(text).width + 4 < width) context.fillText(text, x + 4, 10);
    }
  });
  viewport.onChange?.(repaint);
  return h("div", { class: "lane axis" }, h("div"), canvas);
}
