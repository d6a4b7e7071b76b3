// The lanes' elements, and the groups in which they fold.
import { address } from "../address.js";
import { fractionAt, livingCanvas } from "../canvas.js";
import { button, h, printable } from "../dom.js";
import { toKernel } from "../links.js";
import { hoverable } from "../tooltip.js";
import { laneTitle, linesOf, tooltipOf } from "./describe.js";
import { paintFolded, paintLane, rowHeight } from "./paint.js";

const slackPixels = 3;

/** Goes to a block's kernel, or else to its line. */
export function open(mark, { links }) {
  const [first] = linesOf(mark);
  const change = mark.look.kernel ? toKernel(mark.look.kernel) : first && links.toLine(first.line);
  if (change) address.go(change);
}

export class LaneView {
  /** The innermost around it. */
  group = null;

  constructor(lane, page) {
    const { viewport } = page;
    const markAt = (point) => {
      const depth = Math.floor((point.clientY - canvas.getBoundingClientRect().top) / rowHeight);
      const slackNs = (slackPixels * viewport.widthNs) / canvas.clientWidth;
      const ns = viewport.timeAt(fractionAt(canvas, point));
      return lane.rows[depth]?.nearest(ns, ns - slackNs, ns + slackNs) ?? null;
    };
    const onclick = (event) => {
      const mark = markAt(event);
      viewport.pick(mark);
      if (mark && event.shiftKey) open(mark, page);
    };
    const { canvas, repaint } = livingCanvas(
      {
        style: `height: ${lane.rows.length * rowHeight}px`,
        onclick,
        ondblclick: () => viewport.picked && viewport.fit(viewport.picked),
      },
      (context, width, height) => paintLane(context, width, height, lane, viewport),
    );
    hoverable(canvas, (point) => {
      const mark = markAt(point);
      return mark && tooltipOf(mark, page);
    });
    viewport.onChange(repaint);
    this.lanes = [lane];
    this.canvas = canvas;
    this.element = h("div", { class: `lane ${lane.kind}` }, h("div", {}, laneTitle(lane)), canvas);
  }

  /** What the keyboard can be on: rows, and groups that are folded. */
  stops() {
    return this.lanes[0].rows;
  }

  views() {
    return [this];
  }
}

export class Group {
  group = null;
  #members;
  #toggle;

  /** `members` are lanes' views, or further groups. */
  constructor({ title, className, isFolded = false }, members, { viewport }) {
    this.title = title;
    this.#members = members;
    for (const member of members) member.group = this;
    this.lanes = members.flatMap(({ lanes }) => lanes);
    const { canvas, repaint } = livingCanvas(
      { style: `height: ${rowHeight}px`, onclick: () => this.fold(false) },
      (context, width, height) => paintFolded(context, width, height, this.lanes, viewport),
    );
    viewport.onChange(repaint);
    // The timeline's own keys reach it, so Tab need not stop at each.
    this.#toggle = button(printable(title), () => this.fold(!this.isFolded), {
      tabindex: -1,
      title: printable(title),
    });
    this.heading = h("div", { class: "lane title" }, h("div", {}, this.#toggle), canvas);
    const inside = h(
      "div",
      {},
      members.map(({ element }) => element),
    );
    this.element = h("div", { class: `group ${className}` }, this.heading, inside);
    this.fold(isFolded);
  }

  fold(isFolded) {
    this.isFolded = isFolded;
    this.element.classList.toggle("folded", isFolded);
    this.#toggle.setAttribute("aria-expanded", !isFolded);
  }

  stops() {
    return this.isFolded ? [this] : this.#members.flatMap((member) => member.stops());
  }

  views() {
    return this.#members.flatMap((member) => member.views());
  }
}
