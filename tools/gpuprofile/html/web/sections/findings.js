// What the reader should act on, each with the way to its evidence and its line.
import { h, note, printable, section } from "../dom.js";
import { action, actions, sourceText, toKernel } from "../links.js";
import { stackView } from "../stack.js";
import { about, grouped, timeText } from "../units.js";

const firstFindings = 5;
/** With any of these unknown, a cause of lost time may hide. */
const blindSpots = ["calls", "gaps", "device_launch", "conditional_limit", "counted_only"];

function stacksOf({ stack, threads = [] }, page) {
  const titled = (title, frames) => [h("h4", {}, title), stackView(frames, page)];
  const all = [
    stack && titled("Stack", stack),
    ...threads.map((one) => titled(`Thread ${one.thread ?? "with no id"}`, one.stack)),
  ].filter(Boolean);
  return all.length > 0 && h("details", {}, h("summary", {}, "Stacks"), all);
}

function card(finding, page) {
  const { figures, links, kernels } = page;
  const { code, text, at_stake_ns, follows_from } = finding;
  const isFailure = at_stake_ns === undefined;
  const kernel = kernels.named(finding.kernel);
  const place = links.placeOf(finding);
  return h(
    "article",
    { class: isFailure ? "finding failure" : "finding" },
    h(
      "h3",
      {},
      h("code", {}, code),
      !isFailure && `${about(figures.estimated, timeText(at_stake_ns))} at stake`,
      follows_from && h("small", {}, `the same cause as ${follows_from}`),
    ),
    h("p", {}, printable(text)),
    place?.source && sourceText(place.source),
    actions(
      action("See it on the timeline", links.toExample(figures.findings.indexOf(finding))),
      place && action(place.name, place.change),
      kernel && action(kernel.briefest, toKernel(kernel)),
      kernel && !place?.isInKernel && action("Its hot lines", links.toSource(kernel)),
      stacksOf(finding, page),
    ),
  );
}

function withoutFindings({ missing, span_ns }) {
  const reasons = [
    span_ns === null &&
      "No launch has both a start and a time, so idle time and its causes could not be judged.",
    ...missing.filter(({ code }) => blindSpots.includes(code)).map(({ text }) => text),
  ].filter(Boolean);
  if (reasons.length === 0) return note("None of the known causes of lost time stands out.");
  return [
    h("p", {}, "There is no finding, but this log does not show enough to rule one out."),
    reasons.map((text) => note(printable(text))),
  ];
}

export function findingsSection(page) {
  const { findings, launches } = page.figures;
  if (findings.length === 0 && launches === 0) return null;
  const first = findings.filter(({ follows_from }) => !follows_from).slice(0, firstFindings);
  const rest = findings.filter((finding) => !first.includes(finding));
  const cards = (some) => some.map((finding) => card(finding, page));
  return section(
    { id: "findings", title: "Findings" },
    findings.length === 0 && withoutFindings(page.figures),
    cards(first),
    rest.length > 0 &&
      h("details", {}, h("summary", {}, `${grouped(rest.length)} more`), cards(rest)),
  );
}
