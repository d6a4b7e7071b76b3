// Which stretch of time is shown, and what in it is picked out. The address holds all of it.
import { address } from "../address.js";
import { copyTexts, kernelTexts, matcherOf } from "../search.js";

const narrowestNs = 100;

export class Viewport extends EventTarget {
  #timeline;
  #query = null;
  #matches = null;
  #found = new Map();
  /** The mark that was clicked, or that the keyboard is on. */
  picked = null;
  /** Its launch call, or the work that it launched. */
  partner = null;
  /** The stretch of the finding that led here. */
  example = null;

  /** `first` is the change that is in force while the address names no stretch. */
  constructor(timeline, first) {
    super();
    this.#timeline = timeline;
    this.originNs = timeline.originNs;
    this.wholeNs = timeline.wholeNs;
    address.onChange((state) =>
      this.#take(state.from && state.to ? state : { ...first, ...state }),
    );
  }

  get toNs() {
    return this.fromNs + this.widthNs;
  }

  timeAt(fraction) {
    return this.fromNs + fraction * this.widthNs;
  }

  /** More than its edge is in view. */
  shows({ startNs, endNs }) {
    return endNs > this.fromNs && startNs < this.toNs;
  }

  /** By the search. */
  dims(look) {
    if (!this.#matches || look.kind === "steps" || look.kind === "idle") return false;
    if (!this.#found.has(look)) {
      const texts = look.kernel ? kernelTexts(look.kernel) : copyTexts({ name: look.captions[0] });
      this.#found.set(look, this.#matches(...texts));
    }
    return !this.#found.get(look);
  }

  show(fromNs, widthNs, mark = this.picked) {
    const [startNs, lengthNs] = this.#within(fromNs, widthNs);
    const [from, to] = [startNs, startNs + lengthNs].map((ns) => Math.round(this.originNs + ns));
    address.amend({ at: "timeline", from, to, mark: mark?.key });
  }

  showAround(middleNs, widthNs, mark) {
    this.show(middleNs - this.#allowed(widthNs) / 2, widthNs, mark);
  }

  showAll() {
    this.show(0, this.wholeNs);
  }

  fit(mark) {
    this.showAround((mark.startNs + mark.endNs) / 2, mark.lengthNs * 1.5, mark);
  }

  pick(mark) {
    this.show(this.fromNs, this.widthNs, mark);
  }

  /** What is at `fraction` of the width stays there: by default, the mark that is picked. */
  zoom(factor, fraction = this.#fractionOfPicked()) {
    const widthNs = this.#allowed(this.widthNs / factor);
    this.show(this.timeAt(fraction) - fraction * widthNs, widthNs);
  }

  pan(widths) {
    this.show(this.timeAt(widths), this.widthNs);
  }

  onChange(listener) {
    this.addEventListener("change", listener);
  }

  #fractionOfPicked() {
    if (!this.picked || !this.shows(this.picked)) return 0.5;
    const { startNs, endNs } = this.picked;
    const middleNs = (Math.max(startNs, this.fromNs) + Math.min(endNs, this.toNs)) / 2;
    return (middleNs - this.fromNs) / this.widthNs;
  }

  #allowed(widthNs) {
    return Math.min(Math.max(widthNs, narrowestNs), this.wholeNs);
  }

  #within(fromNs, widthNs) {
    const allowedNs = this.#allowed(widthNs);
    return [Math.min(Math.max(fromNs, 0), this.wholeNs - allowedNs), allowedNs];
  }

  #take({ from, to, mark, finding, q }) {
    // An address may have been typed, or cut short.
    const isStretch = Number.isFinite(to - from) && to - from > 0;
    [this.fromNs, this.widthNs] = isStretch
      ? this.#within(from - this.originNs, to - from)
      : [0, this.wholeNs];
    if (mark !== this.picked?.key) {
      this.picked = this.#timeline.find(mark ?? "");
      this.partner = this.picked && this.#timeline.partnerOf(this.picked);
    }
    const example = this.#timeline.examples[Number(finding ?? -1)];
    this.example =
      example?.process_index === undefined ? null : { ...example, number: Number(finding) };
    if (q !== this.#query) {
      [this.#query, this.#matches] = [q, matcherOf(q)];
      this.#found.clear();
    }
    this.dispatchEvent(new Event("change"));
  }
}
