// Each sampled kernel's own source, with the share of its samples that fell on each line.
import { address } from "../address.js";
import { facts, h, note, printable, section } from "../dom.js";
import { sourceText } from "../links.js";
import { keyColumn, shareCell, table } from "../table.js";
import { counted, grouped, percentText, sharesText } from "../units.js";

const mostLines = 40;
const mostOffsets = 10;
/** A smaller line has only its first stall reason, and no explanation of it. */
const leastLine = 0.01;
const leastStall = 0.2;
const fewSamples = 100;

const remedies = {
  no_lineinfo: "Some of its code has no lines. If it is yours, build it with -lineinfo.",
  unread: "It has no lines: its code was loaded before profiling began, or a note gives the cause.",
  unattributed: "CUPTI lost some of its samples, since it ran untraced before it was sampled.",
  missing: "A file has no text, since it was not there when the program ran.",
  changed: "A file has no text, since it had changed since it was compiled.",
};

const placeOf = ({ file, line, offset }) =>
  file ? `${file.slice(file.lastIndexOf("/") + 1)}:${line}` : `0x${(offset ?? 0).toString(16)}`;

/** As in the files, the hottest of which comes first. Code with no lines is by its share. */
function inOrder(lines) {
  const files = [...new Set(lines.map(({ file }) => file))];
  const rank = (line) => files.indexOf(line.file);
  return lines.toSorted((a, b) => rank(a) - rank(b) || a.line - b.line);
}

/** `isAsked` tells the line that a finding has led to. */
function listing(lines, isAsked) {
  const hottest = Math.max(...lines.map(({ share }) => share));
  const textCell = (_, { text, share, inlined_share, inlined_at, function: name }) => [
    h(
      "div",
      { class: "heat", style: `--heat: ${share / hottest}` },
      text ? sourceText(text) : h("span", { class: "note" }, printable(name ?? "")),
    ),
    inlined_share > 0 && note(`${percentText(inlined_share)} more in what is inlined here`),
    inlined_at.length > 0 && note(printable(`inlined at ${inlined_at.map(placeOf).join(", in ")}`)),
  ];
  const placeCell = (_, line) => {
    const title = printable(line.file ?? "");
    const mark = isAsked(line) ? { class: "asked", tabindex: -1 } : {};
    return h("span", { title, ...mark }, printable(placeOf(line)));
  };
  const columns = [
    { title: "Line", cell: placeCell, kind: "words" },
    { title: "Source", cell: textCell, kind: "name" },
    keyColumn("Share", "share", shareCell, "share"),
    keyColumn("Samples", "samples", grouped),
    keyColumn(
      "Waits for",
      "stall_reason",
      (_, { stalls, share }) => sharesText(stalls, share < leastLine ? Infinity : leastStall),
      "text",
    ),
  ];
  // They come by their time, so those that have to wait for "Show all" are the smallest.
  const most = lines[0].file ? mostLines : mostOffsets;
  const isFirst = (line, place) => place < most || line.inlined_share >= leastLine || isAsked(line);
  const first = inOrder(lines.filter(isFirst));
  const rest = inOrder(lines.filter((line, place) => !isFirst(line, place)));
  return table(columns, [...first, ...rest], { first: first.length });
}

function meaningsOf(lines, { stall_meanings }) {
  const reasons = lines
    .filter(({ share }) => share >= leastLine)
    .flatMap(({ stalls }) =>
      Object.keys(stalls).filter((reason, place) => place === 0 || stalls[reason] >= leastStall),
    );
  const known = [...new Set(reasons)].filter((reason) => Object.hasOwn(stall_meanings, reason));
  return facts(
    known.map((reason) => [reason, stall_meanings[reason]]),
    "facts note",
  );
}

function viewOf(name, hot, { figures, links, glossary }) {
  const lines = figures.source_lines.filter(({ kernel }) => kernel === name);
  const {
    samples,
    launches,
    gaps = [],
  } = figures.sampled_kernels.find(({ kernel }) => kernel === name) ?? {};
  const basis =
    samples && `: ${counted(samples, "sample")} in ${counted(launches, "launch", "launches")}`;
  return [
    h("p", { class: "caption" }, links.kernel(name), basis),
    listing(lines, (line) => glossary.keyOf(line) === hot),
    meaningsOf(lines, figures),
    samples < fewSamples && note("These are too few samples to rely on."),
    ...gaps.map((gap) => note(remedies[gap])),
    !figures.with_source && note("The text of the source was left out of this page."),
  ].filter(Boolean);
}

export function sourceSection(page) {
  const names = [...new Set(page.figures.source_lines.map(({ kernel }) => kernel))];
  if (names.length === 0) return null;
  const choice = h(
    "select",
    {
      "aria-label": "Whose source",
      onchange: () => address.go({ source: choice.value, hot: null }),
    },
    names.map((name) =>
      h("option", { value: name }, page.kernels.named(name)?.briefest ?? printable(name)),
    ),
  );
  const body = h("div", { class: "listing" });
  let shown = null;
  address.onChange(({ source, hot }) => {
    const name = names.includes(source) ? source : names[0];
    if (name === shown?.name && hot === shown.hot) return;
    shown = { name, hot };
    choice.value = name;
    body.replaceChildren(...viewOf(name, hot, page));
  });
  address.setEntrance("source", () => {
    const asked = body.querySelector(".asked");
    return asked ? { shown: asked.closest("tr"), focused: asked } : undefined;
  });
  return section({ id: "source", title: "Hot lines", name: "Source", tools: choice }, body);
}
