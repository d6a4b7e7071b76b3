// The links between the page's parts: to a kernel's row, to a line of code, and to the timeline.
import { link } from "./address.js";
import { breakable, h, printable } from "./dom.js";
import { momentText } from "./units.js";

export class Links {
  #timeline;
  #glossary;
  #kernels;
  #hotLines;

  constructor({ figures, timeline, glossary, kernels }) {
    this.#hotLines = figures.source_lines;
    this.#timeline = timeline;
    this.#glossary = glossary;
    this.#kernels = kernels;
  }

  /** Takes a kernel's row, or a name. What is no kernel of the table stays text. */
  kernel(which, text) {
    const kernel = typeof which === "string" ? this.#kernels.named(which) : which;
    if (!kernel) return h("span", {}, text ?? printable(which));
    return link(text ?? breakable(kernel.brief), toKernel(kernel), {
      title: printable(kernel.name),
    });
  }

  /** Takes anything with a `file`, a `line` and a `function`. */
  line(line, text = this.#glossary.nameOf(line)) {
    return link(text, this.toLine(line), { title: printable(line.file ?? "") });
  }

  toLine(line) {
    return line.file && line.line && { at: "lines", line: this.#glossary.keyOf(line) };
  }

  /** Null unless the kernel's instructions were sampled. */
  toSource({ name }) {
    const isSampled = this.#hotLines.some(({ kernel }) => kernel === name);
    return isSampled ? { at: "source", source: name, hot: null } : null;
  }

  /** A finding's line, which may be the host's or a kernel's: its `name`, `source` and `change`. */
  placeOf({ where, kernel }) {
    if (!where) return null;
    const isIt = (row) =>
      row.kernel === kernel && row.file === where.file && row.line === where.line;
    const hot = this.#hotLines.find(isIt);
    const toHot = { at: "source", source: kernel, hot: this.#glossary.keyOf(where) };
    return {
      name: this.#glossary.nameOf(where),
      source: hot ? hot.text : this.#glossary.sourceOf(where),
      change: hot ? toHot : this.toLine(where),
      isInKernel: Boolean(hot),
    };
  }

  /** With the line's text below it, if that is known. */
  quotedLine(line, remark) {
    const source = this.#glossary.sourceOf(line);
    return [this.line(line), remark && ` (${remark})`, source && sourceText(source)];
  }

  /** The change that shows a stretch of the timeline, with what lies on either side of it. */
  toStretch(fromNs, toNs, margin = 0.4) {
    const marginNs = (toNs - fromNs) * margin || this.#timeline.wholeNs / 100;
    const { originNs } = this.#timeline;
    const [from, to] = [fromNs - marginNs, toNs + marginNs].map((ns) => Math.round(originNs + ns));
    return { at: "timeline", from, to, mark: null, finding: null };
  }

  toMark(mark, margin = 1) {
    return mark && { ...this.toStretch(mark.startNs, mark.endNs, margin), mark: mark.key };
  }

  /** For what a figure places on its process's own clock. It picks the block out if there is one. */
  toWork({ process_index, start_ns, span_ns = 0 }, kind, margin) {
    const process = this.#timeline.processOf(process_index);
    if (!process?.lanes.length) return null;
    const fromNs = start_ns + process.shift_ns - this.#timeline.originNs;
    const mark = this.#timeline.startingAt(process, fromNs, (one) => one.lane.kind === kind);
    const toNs = mark?.endNs ?? fromNs + span_ns;
    return { ...this.toStretch(fromNs, toNs, margin), mark: mark?.key };
  }

  toExample(number) {
    const { process_index, from_ns, to_ns } = this.#timeline.examples[number] ?? {};
    if (process_index === undefined) return null;
    const mark = this.#timeline.markOfExample(process_index, from_ns, to_ns);
    return { ...this.toStretch(from_ns, to_ns, 0.5), mark: mark?.key, finding: number };
  }

  /** When it happened, by the run's clock, as a link to there. */
  moment(work, kind, margin) {
    const ns = work.start_ns + (this.#timeline.processOf(work.process_index)?.shift_ns ?? 0);
    return link(momentText(ns, Math.abs(ns) / 1000), this.toWork(work, kind, margin));
  }
}

export const toKernel = (kernel) => ({ at: "kernels", kernel: kernel.name, q: null });

export const sourceText = (source) => h("code", { class: "source" }, printable(source));

/** A link that looks like a button, or nothing if it leads nowhere. */
export const action = (text, change) => change && link(text, change, { class: "action" });

export const actions = (...all) => h("div", { class: "actions" }, all);
