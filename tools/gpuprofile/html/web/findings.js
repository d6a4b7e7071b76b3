// What the reader should act on.
import { h, note, printable, section } from "./dom.js";
import { grouped, timeText } from "./units.js";

const firstFindings = 5;

function card({ code, text, at_stake_ns }) {
  const isFailure = at_stake_ns === undefined;
  return h(
    "article",
    { class: isFailure ? "finding failure" : "finding" },
    h("h3", {}, h("code", {}, code), !isFailure && `${timeText(at_stake_ns)} at stake`),
    h("p", {}, printable(text)),
  );
}

export function findingsSection({ figures: { findings: all, launches } }) {
  const findings = all.filter((finding) => !finding.follows_from);
  if (findings.length === 0 && launches === 0) return null;
  const rest = findings.slice(firstFindings);
  return section(
    "findings",
    "Findings",
    findings.length === 0 && note("None of the known causes of lost time stands out."),
    findings.slice(0, firstFindings).map(card),
    rest.length > 0 &&
      h("details", {}, h("summary", {}, `${grouped(rest.length)} more`), rest.map(card)),
  );
}
