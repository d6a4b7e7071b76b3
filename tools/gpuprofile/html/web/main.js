// Puts the page together. Each part returns nothing if it has nothing to show.
import { address } from "./address.js";
import { Glossary } from "./data/glossary.js";
import { KernelIndex } from "./data/kernels.js";
import { Marks } from "./data/marks.js";
import { h } from "./dom.js";
import { Links } from "./links.js";
import { navigation } from "./navigation.js";
import { findingsSection } from "./sections/findings.js";
import { flamesSection } from "./sections/flames.js";
import { healthSection, samplesSection } from "./sections/health.js";
import { gapsSection, idleSection } from "./sections/idle.js";
import { kernelsSection } from "./sections/kernels.js";
import { limitsSection } from "./sections/limits.js";
import { linesSection } from "./sections/lines.js";
import { memorySection, migrationsSection } from "./sections/memory.js";
import { notesSection } from "./sections/notes.js";
import { overview } from "./sections/overview.js";
import { collectivesSection, ranksSection } from "./sections/ranks.js";
import { rooflineSection } from "./sections/roofline.js";
import { sourceSection } from "./sections/source.js";
import { stepsSection } from "./sections/steps.js";
import { unfinishedSection } from "./sections/unfinished.js";
import * as work from "./sections/work.js";
import { timelineSection } from "./timeline/section.js";

const read = (id) => JSON.parse(document.getElementById(id).textContent);

const figures = read("figures-data");
const data = read("timeline-data");
const kernels = new KernelIndex(figures);
const glossary = new Glossary(data, kernels);
const timeline = new Marks(data, figures, glossary);
const links = new Links({ figures, timeline, glossary, kernels });
const page = { figures, kernels, glossary, timeline, links };

/** What the tables are of: the whole run, or its steady loop. */
function scopeOf(isLoop) {
  const own = isLoop ? figures.loop : figures;
  const flames = glossary.flamesOf(isLoop ? data.loop_flames : data.flames);
  return { ...own, isLoop, flames, kernels: isLoop ? kernels.rowsLike(own) : kernels.all };
}

/** Marks a part that is made anew when the scope changes. */
const scoped = (make) => ({ make, isScoped: true });
const parts = [
  findingsSection,
  unfinishedSection,
  scoped(ranksSection),
  timelineSection,
  stepsSection,
  scoped(collectivesSection),
  scoped(idleSection),
  scoped(work.classesSection),
  scoped(gapsSection),
  scoped(linesSection),
  scoped(flamesSection),
  scoped(kernelsSection),
  scoped(work.copiesSection),
  scoped(work.graphsSection),
  sourceSection,
  limitsSection,
  rooflineSection,
  scoped(work.operatorsSection),
  scoped(work.rangesSection),
  memorySection,
  migrationsSection,
  samplesSection,
  healthSection,
  notesSection,
].map((part) => ({ make: part, ...part, slot: h("div", { class: "slot" }) }));

const nav = navigation(figures);
let shown = null;
address.onChange(({ of }) => {
  const isLoop = of === "loop" && Boolean(figures.loop);
  if (shown?.isLoop === isLoop) return;
  const stale = parts.filter(({ isScoped }) => isScoped || !shown);
  shown?.lifetime.abort();
  shown = { isLoop, lifetime: new AbortController() };
  const given = { ...page, scope: scopeOf(isLoop), signal: shown.lifetime.signal };
  for (const { slot, make } of stale) slot.replaceChildren(make(given) ?? "");
  nav.list(parts.flatMap(({ slot }) => slot.firstElementChild ?? []));
});
document
  .querySelector("main")
  .append(overview(page), nav.element, ...parts.map(({ slot }) => slot));
address.arrive();
