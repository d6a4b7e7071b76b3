// Below the lanes: the block that is picked, its stack, and where it leads.
import { h, listed, note, printable } from "../dom.js";
import { action, actions, toKernel } from "../links.js";
import { stackView } from "../stack.js";
import { timeText } from "../units.js";
import { factsOf, linesOf } from "./describe.js";

/** The change that picks another block. The view moves only if it must, and then shows both. */
function toNeighbour(mark, { viewport, links }) {
  const { picked, fromNs, toNs } = viewport;
  const stretch = viewport.shows(mark)
    ? links.toStretch(fromNs, toNs, Number.EPSILON)
    : links.toStretch(
        Math.min(mark.startNs, picked.startNs),
        Math.max(mark.endNs, picked.endNs),
        0.15,
      );
  return { ...stretch, mark: mark.key, finding: viewport.example?.number };
}

export const toPartner = (page) => toNeighbour(page.viewport.partner, page);

function leadsOf(mark, page) {
  const { viewport, timeline, links } = page;
  const { look, lane, other } = mark;
  const to = (text, next) => next && action(text, () => toNeighbour(next, page));
  const [before, after] = lane.kind === "idle" ? timeline.aroundGap(mark) : [];
  const delay = look.detail.unended ? "" : `, ${timeText(Math.abs(other))}`;
  const [first] = linesOf(mark);
  return actions(
    lane.kind === "stream"
      ? to(
          `Its launch call${delay && `${delay} ${other > 0 ? "later" : "before"}`}`,
          viewport.partner,
        )
      : to(`Its work on the GPU${delay} ${other < 0 ? "before" : "later"}`, viewport.partner),
    look.kernel && action("Its kernel's row", toKernel(look.kernel)),
    first && action("Its line", links.toLine(first.line)),
    to("The work before", before),
    to("The work after", after),
  );
}

function codeOf(mark, page) {
  const { site } = mark.look;
  const frames = page.glossary.framesOf(site);
  if (frames.length > 0) {
    const isBorrowed = site.remark.includes("inferred") && !frames.some((frame) => frame.mark);
    const title = isBorrowed ? "Stack, from another launch of this kernel" : "Stack";
    return h("div", {}, h("h4", {}, title), stackView(frames, page));
  }
  const lines = linesOf(mark).map(({ line, remark }) => page.links.quotedLine(line, remark));
  return lines.length > 0 && h("div", {}, h("h4", {}, "The host was at"), listed(lines));
}

export function inspector(page) {
  const element = h("div", { id: "inspector", "aria-live": "polite" });
  let shown;
  function update() {
    const { picked } = page.viewport;
    if (picked === shown) return;
    shown = picked;
    if (!picked) {
      return element.replaceChildren(note("Click a block to see its stack, and where it leads."));
    }
    const [title, ...lines] = factsOf(picked, page).map(printable);
    const about = h("div", {}, h("h3", {}, title), listed(lines), leadsOf(picked, page));
    element.replaceChildren(about, codeOf(picked, page) || "");
  }
  page.viewport.onChange(update);
  update();
  return element;
}
