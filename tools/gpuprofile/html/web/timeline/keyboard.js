// All that the pointer does in the timeline, by keys. The block that is picked is the cursor.
import { address } from "../address.js";
import { hideTooltip, showTooltip } from "../tooltip.js";
import { tooltipOf } from "./describe.js";
import { toPartner } from "./inspector.js";
import { Group, open } from "./lane.js";
import { rowHeight } from "./paint.js";

/** `stopsNow()` gives the rows and the folded groups, from the top, and `viewOf` a lane's view. */
export function steerByKeys(area, stopsNow, viewOf, page) {
  const { viewport } = page;
  /** The folded group that the cursor is on, in place of a block. */
  let reached = null;

  const inView = (row, ns) => {
    const mark = row.nearest(ns, viewport.fromNs + 1, viewport.toNs - 1);
    return mark && viewport.shows(mark) ? mark : null;
  };

  function reach(group) {
    reached?.heading.classList.remove("reached");
    reached = group;
    if (!group) return;
    viewport.pick(null);
    group.heading.classList.add("reached");
    group.heading.scrollIntoView({ block: "nearest" });
    const { left, bottom } = group.heading.getBoundingClientRect();
    showTooltip({ clientX: left, clientY: bottom }, [group.title, "Folded. Enter unfolds it."]);
  }

  function moveTo(mark) {
    reach(null);
    if (viewport.shows(mark)) viewport.pick(mark);
    else viewport.showAround(mark.startNs, viewport.widthNs, mark);
    const { left, top, width } = viewOf(mark.lane).canvas.getBoundingClientRect();
    const fraction = Math.max(mark.startNs - viewport.fromNs, 0) / viewport.widthNs;
    const bottom = top + (mark.lane.rows.indexOf(mark.row) + 1) * rowHeight;
    showTooltip({ clientX: left + fraction * width, clientY: bottom }, tooltipOf(mark, page));
  }

  /** Onto a block that is in view, in the first of these rows that has one. */
  function enter(rows, ns = viewport.fromNs) {
    for (const row of rows) {
      const mark = inView(row, ns);
      if (mark) return moveTo(mark);
    }
  }

  function enterAnywhere(ns) {
    const rows = stopsNow().filter((stop) => !(stop instanceof Group));
    const streams = rows.filter(({ lane }) => lane.kind === "stream");
    enter([viewport.picked?.row ?? [], streams, rows].flat(), ns);
  }

  function along(marks) {
    const { picked } = viewport;
    if (!picked || !viewport.shows(picked)) return enterAnywhere();
    moveTo(picked.row.at(picked.place + marks) ?? picked);
  }

  /** Rows with nothing in view are passed over, so that the view stays where it is. */
  function across(direction) {
    const stops = stopsNow();
    const { picked } = viewport;
    const from = stops.indexOf(picked?.row ?? reached);
    if (from < 0) return enterAnywhere();
    const isShown = picked && viewport.shows(picked);
    const ns = isShown ? Math.max(picked.startNs, viewport.fromNs) : viewport.timeAt(0.5);
    for (let line = from + direction; stops[line]; line += direction) {
      if (stops[line] instanceof Group) return reach(stops[line]);
      const mark = inView(stops[line], ns);
      if (mark) return moveTo(mark);
    }
    if (picked) along(0);
    else reach(reached);
  }

  function pan(widths) {
    viewport.pan(widths);
    const { picked } = viewport;
    if (picked && !viewport.shows(picked)) enter([picked.row], picked.startNs);
  }

  function toggleFold() {
    const group = viewport.picked ? viewOf(viewport.picked.lane).group : reached;
    if (!group) return;
    group.fold(!group.isFolded);
    if (group.isFolded) return reach(group);
    reach(null);
    const stops = group.stops();
    if (stops[0] instanceof Group) reach(stops[0]);
    else enter(stops.filter((stop) => !(stop instanceof Group)));
  }

  const atCursor = (act) => () => viewport.picked && act(viewport.picked);
  const actions = {
    "+": () => viewport.zoom(2),
    "=": () => viewport.zoom(2),
    "-": () => viewport.zoom(0.5),
    0: () => viewport.showAll(),
    ArrowLeft: () => pan(-0.2),
    ArrowRight: () => pan(0.2),
    ArrowUp: () => across(-1),
    ArrowDown: () => across(1),
    n: () => along(1),
    p: () => along(-1),
    f: toggleFold,
    z: atCursor((mark) => viewport.fit(mark)),
    l: () => viewport.partner && address.go(toPartner(page)),
    Enter: () => (viewport.picked ? open(viewport.picked, page) : toggleFold()),
    Escape: () => {
      reach(null);
      viewport.pick(null);
    },
  };
  area.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });
  area.addEventListener("pointerdown", () => reach(null));
  area.addEventListener("blur", hideTooltip);
}
