// The flame graph: GPU time and idle time by the stack that caused them, outermost frame on top.
import { address } from "../address.js";
import { button, h, printable, section } from "../dom.js";
import { hoverable } from "../tooltip.js";
import { about, percentText, ratio, timeText } from "../units.js";
import { scopeRemark } from "./work.js";

const measures = { "": "GPU and idle time", gpu: "GPU time", idle: "Idle time" };
const levelHeight = 20;
const narrowest = 0.002;
const narrowestNamed = 0.025;

const nodeOf = (key, parent, about) => ({
  key,
  parent,
  ...about,
  ns: 0,
  idleNs: 0,
  children: new Map(),
});

/** Outermost first. Of libraries' frames only the innermost is kept, unless all are asked for. */
function pathOf(site, withLibraries, glossary) {
  const frames = glossary.framesOf(site);
  const isKept = (frame, depth) => frame.mark || frame.owner === "user" || depth === 0;
  const hasOwn = frames.some(({ owner }) => owner === "user");
  return (withLibraries || !hasOwn ? frames : frames.filter(isKept)).toReversed();
}

function treeOf({ measure, libraries }, { scope, glossary }) {
  const root = nodeOf("", null, { text: "all", colourName: "quiet" });
  for (const { site, text, kernel, isIdle, ns } of scope.flames) {
    if (measure === (isIdle ? "gpu" : "idle")) continue;
    const steps = pathOf(site, libraries, glossary).map((frame) => [
      `${frame.id}`,
      () => ({
        text: frame.mark ? `[${frame.mark}]` : glossary.nameOf(frame),
        line: frame.owner === "user" && frame,
        colourName: frame.owner === "user" ? "own" : "quiet",
      }),
    ]);
    const leaf = () => ({
      text: isIdle ? `idle: ${text}` : (kernel?.briefest ?? printable(text)),
      kernel,
      colourName: isIdle ? "idle" : (kernel?.colourName ?? "copy"),
    });
    steps.push([`${isIdle ? "idle " : ""}${kernel?.name ?? text}`, leaf]);
    let node = root;
    for (const [key, describe] of steps) {
      if (!node.children.has(key)) node.children.set(key, nodeOf(key, node, describe()));
      node = node.children.get(key);
    }
    for (; node; node = node.parent) {
      node.ns += ns;
      node.idleNs += isIdle ? ns : 0;
    }
  }
  return root;
}

const lineageOf = (node) => (node ? [...lineageOf(node.parent), node] : []);
const widestFirst = ({ children }) => [...children.values()].sort((a, b) => b.ns - a.ns);

/** In the address, a node is the place of each of its ancestors among its siblings. */
const placeOf = (node) =>
  lineageOf(node)
    .slice(1)
    .map((one) => widestFirst(one.parent).indexOf(one))
    .join(".");
const nodeAt = (root, place) =>
  place ? place.split(".").reduce((node, i) => widestFirst(node)[Number(i)] ?? node, root) : root;

function timesOf({ ns, idleNs }, root, { estimated }) {
  const parts = [
    ns > idleNs && `${about(estimated, timeText(ns - idleNs))} on the GPU`,
    idleNs > 0 && `${timeText(idleNs)} idle`,
    `${percentText(ratio(ns, root.ns))} of all`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** Each node that is wide enough, with its `left` and `width` from 0 to 1, and its `depth`. */
function boxesBelow(top) {
  const boxes = lineageOf(top.parent).map((node, depth) => ({ node, left: 0, width: 1, depth }));
  const add = (node, left, depth) => {
    const width = ratio(node.ns, top.ns);
    if (width < narrowest) return;
    boxes.push({ node, left, width, depth });
    let next = left;
    for (const child of widestFirst(node)) {
      add(child, next, depth + 1);
      next += child.ns / top.ns;
    }
  };
  add(top, 0, boxes.length);
  return boxes;
}

/** Tab stops at one box, and the arrows move among them. */
function moveByArrows(event, boxes) {
  const from = boxes.find(({ element }) => element === event.target);
  const level = boxes.filter(({ depth }) => depth === from.depth);
  const to = {
    ArrowUp: boxes.find(({ node }) => node === from.node.parent),
    ArrowDown: boxes.find(({ node }) => node.parent === from.node),
    ArrowLeft: level[level.indexOf(from) - 1],
    ArrowRight: level[level.indexOf(from) + 1],
  };
  if (!(event.key in to)) return;
  event.preventDefault();
  to[event.key]?.element.focus();
}

export function flamesSection(page) {
  const { figures, scope, glossary, links, signal } = page;
  if (!scope.flames.some(({ site }) => glossary.framesOf(site).length > 0)) return null;
  let boxes = [];
  const graph = h("div", { class: "flames", onkeydown: (event) => moveByArrows(event, boxes) });
  const caption = h("p", { class: "caption" });
  const choice = h(
    "select",
    {
      "aria-label": "What the flame graph shows",
      onchange: () => address.go({ measure: choice.value, flame: null }),
    },
    Object.entries(measures).map(([value, text]) => h("option", { value }, text)),
  );
  const tick = h("input", {
    type: "checkbox",
    onchange: () => address.go({ libraries: tick.checked ? 1 : null, flame: null }),
  });

  function draw(root, top) {
    const hadFocus = graph.contains(document.activeElement);
    boxes = boxesBelow(top);
    for (const box of boxes) {
      const { node, left, width, depth } = box;
      const times = timesOf(node, root, scope);
      const text = width > 0.4 ? (node.kernel?.brief ?? node.text) : node.text;
      box.element = button(
        width > narrowestNamed && text,
        () => address.go({ flame: placeOf(node) }),
        {
          tabindex: node === top ? 0 : -1,
          "aria-label": `${node.text}: ${times}`,
          style:
            `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * levelHeight}px;` +
            `background: var(--${node.colourName})`,
        },
      );
      const source = node.line && glossary.sourceOf(node.line);
      hoverable(box.element, () => [node.kernel?.name ?? node.text, source, times]);
    }
    graph.style.height = `${(Math.max(0, ...boxes.map(({ depth }) => depth)) + 1) * levelHeight}px`;
    graph.replaceChildren(...boxes.map(({ element }) => element));
    if (hadFocus) boxes.find(({ node }) => node === top)?.element.focus();
    const name = top.kernel ? links.kernel(top.kernel) : top.line ? links.line(top.line) : top.text;
    const hint = top === root ? ". Click a frame to widen it, and for its link." : "";
    caption.replaceChildren(name, `: ${root.ns > 0 ? timesOf(top, root, scope) : "none"}${hint}`);
  }

  let shown = null;
  address.onChange(({ measure = "", libraries, flame }) => {
    const wanted = JSON.stringify([measure, libraries, flame]);
    if (wanted === shown) return;
    shown = wanted;
    choice.value = measure;
    tick.checked = Boolean(libraries);
    const root = treeOf({ measure, libraries }, page);
    draw(root, nodeAt(root, flame));
  }, signal);
  const tools = [h("label", { class: "note" }, tick, " Libraries' frames"), choice];
  return section(
    {
      id: "flames",
      title: "Flame graph",
      name: "Flames",
      remark: scopeRemark(figures, scope),
      tools,
    },
    caption,
    graph,
  );
}
