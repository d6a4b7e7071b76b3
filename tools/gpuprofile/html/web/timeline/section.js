// The timeline: its buttons, the lanes of each process, and what was left out of them.
import { address, link } from "../address.js";
import { button, h, note, section } from "../dom.js";
import { action } from "../links.js";
import { refreshTooltip } from "../tooltip.js";
import { counted, grouped, momentText, sum, timeText } from "../units.js";
import { timeAxis } from "./axis.js";
import { counterLanes } from "./counters.js";
import { inspector } from "./inspector.js";
import { steerByKeys } from "./keyboard.js";
import { laidOut } from "./layout.js";
import { navigatorStrip, phasesStrip } from "./navigator.js";
import { steerByPointer } from "./pointer.js";
import { Viewport } from "./viewport.js";

const mouseHelp =
  "Drag along the top strip to pick a stretch. In the lanes, drag to pan, Ctrl+wheel to zoom, " +
  "double-click to fit a block, and Shift+click to open its kernel.";
const keysHelp =
  "Keys: + and − zoom, 0 shows all, ← and → pan. ↑, ↓, n and p move a cursor; z fits its block, " +
  "l goes between work and its launch call, Enter opens its kernel, and f folds.";

function toTypicalStep({ figures, links }, margin) {
  const changes = figures.steps.map(({ process_index, typical: { start_ns, time_ns } }) =>
    links.toWork({ process_index, start_ns, span_ns: time_ns }, "steps", margin),
  );
  const change = changes.find(Boolean);
  return change && { ...change, mark: null };
}

/** A hang or a fault, or else the typical step between its neighbours, or else the whole run. */
function firstView(page) {
  const isStuck = page.timeline.processes.some(({ stuck }) => stuck);
  const failure = isStuck && page.links.toExample(0);
  return failure ? { ...failure, mark: null } : toTypicalStep(page, 0.5);
}

function toolbar(page) {
  const { viewport, links } = page;
  const shown = h("output", { class: "note" });
  const tell = () => {
    const { originNs, fromNs, widthNs } = viewport;
    shown.value = `${timeText(widthNs)} from ${momentText(originNs + fromNs, widthNs / 100)}`;
  };
  viewport.onChange(tell);
  tell();
  const step = toTypicalStep(page, 0.05);
  return [
    shown,
    button("−", () => viewport.zoom(0.5), { "aria-label": "Zoom out" }),
    button("+", () => viewport.zoom(2), { "aria-label": "Zoom in" }),
    step && button("Typical step", () => address.go(step)),
    button("Whole run", () => address.go(links.toStretch(0, viewport.wholeNs))),
  ];
}

/** Says which finding's example is shaded, and leads on to its line. */
function exampleNote({ figures, viewport, links }) {
  const element = h("div", { id: "example", class: "actions" });
  let shown = null;
  function update() {
    const finding = figures.findings[viewport.example?.number];
    if (finding === shown) return;
    shown = finding;
    element.hidden = !finding;
    if (!finding) return;
    const place = links.placeOf(finding);
    const parts = [
      h("span", {}, "Shaded: an example of ", h("code", {}, finding.code)),
      place && link(place.name, place.change),
      action("Back to the findings", { at: "findings" }),
    ];
    element.replaceChildren(...parts.filter(Boolean));
  }
  viewport.onChange(update);
  update();
  return element;
}

function thinningNote(processes, { timeline, links }) {
  const thinned = processes
    .flatMap(({ lanes }) => lanes)
    .map(({ count, rows }) => ({ count, marks: sum(rows, "size") }))
    .filter(({ count, marks }) => marks < count);
  if (thinned.length === 0) return null;
  const lengthOf = ({ from_ns, to_ns }) => to_ns - from_ns;
  const [longest] = timeline.spared.toSorted((a, b) => lengthOf(b) - lengthOf(a));
  return h(
    "p",
    { class: "note", id: "thinned" },
    `Thinned to keep the page small: ${grouped(sum(thinned, "count"))} events in ` +
      `${counted(thinned.length, "lane")} are drawn as ${grouped(sum(thinned, "marks"))} blocks, ` +
      "each as tall as it is busy. A line under the top strip marks what was kept whole. Totals " +
      "and tables count every launch. ",
    longest &&
      action(
        "Show the longest whole stretch",
        links.toStretch(longest.from_ns, longest.to_ns, 1e-9),
      ),
  );
}

function omissionNote(drawn, { activeProcesses: all }) {
  return (
    drawn.length < all &&
    note(
      `Lanes are drawn for ${grouped(drawn.length)} of ${grouped(all)} processes: ` +
        "those that a finding names, and then the first.",
    )
  );
}

/** Scrolls the lanes, and not the page, to the block that was just picked, or to an example. */
function keepPickedInSight(area, viewOf, { viewport, timeline }) {
  let shown = null;
  function reveal() {
    const { picked, example } = viewport;
    const process = example && timeline.processOf(example.process_index);
    if ((picked ?? process) === shown || !area.isConnected) return;
    shown = picked ?? process;
    const lane = picked?.lane ?? process?.lanes.find(({ device }) => device !== null);
    if (!lane) return;
    const view = viewOf(lane);
    for (let group = view.group; group; group = group.group) group.fold(false);
    const { scrollX, scrollY } = window;
    // With the rest of its GPU, if that fits.
    for (const element of [view.element.closest(".gpu"), view.element])
      element?.scrollIntoView({ block: "nearest" });
    scrollTo(scrollX, scrollY);
  }
  viewport.onChange(reveal);
  requestAnimationFrame(reveal);
}

export function timelineSection(given) {
  const { timeline } = given;
  const drawn = timeline.processes.filter(({ lanes }) => lanes.length > 0);
  if (drawn.length === 0) return null;
  const viewport = new Viewport(timeline, firstView(given));
  const page = { ...given, viewport };
  const axis = timeAxis(viewport);
  const parts = laidOut(drawn, page);
  const area = h(
    "div",
    { class: "lanes", tabindex: 0, role: "application", "aria-label": `Timeline. ${keysHelp}` },
    axis,
    parts.map(({ element }) => element),
    counterLanes(timeline, viewport),
  );
  const views = new Map(parts.flatMap((part) => part.views()).map((one) => [one.lanes[0], one]));
  const viewOf = (lane) => views.get(lane);
  steerByPointer(area, axis.lastChild, viewport);
  steerByKeys(area, () => parts.flatMap((part) => part.stops()), viewOf, page);
  keepPickedInSight(area, viewOf, page);
  viewport.onChange(refreshTooltip);
  address.setEntrance("timeline", () => ({ focused: area }));
  return section(
    { id: "timeline", title: "Timeline", tools: toolbar(page) },
    exampleNote(page),
    h("div", { class: "strips" }, phasesStrip(page), navigatorStrip(timeline, viewport)),
    area,
    inspector(page),
    thinningNote(drawn, page),
    omissionNote(drawn, timeline),
    h(
      "details",
      { class: "note" },
      h("summary", {}, "Mouse and keys"),
      note(mouseHelp),
      note(keysHelp),
    ),
  );
}
