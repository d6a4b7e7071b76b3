// Unpacks the names, stacks and looks that blocks refer to by number. glossary.cpp packs them.
import { printable } from "../dom.js";
import { hashedColourName } from "../theme.js";

const unnamed = { text: "(name left out)", symbol: "" };
const stepColours = { step: "step", "slow step": "slow", "warm-up step": "idle" };
const mildCauses = ["launch", "tracing", "unknown", "untraced"];

export function chunks(numbers, size) {
  const count = numbers.length / size;
  return Array.from({ length: count }, (_, i) => numbers.slice(i * size, (i + 1) * size));
}

export class Glossary {
  #data;
  #kernels;
  #shortFiles;
  #byKey = new Map();
  #sites;
  /** By the kind of lane, and then by number. */
  #looks = new Map();

  constructor(data, kernels) {
    this.#data = data;
    this.#kernels = kernels;
    this.#shortFiles = new Map(data.files.map(({ path, short }) => [path, short]));
    this.frames = data.frames.map((frame, id) => ({
      ...frame,
      id,
      file: data.files[frame.file]?.path,
    }));
    for (const frame of this.frames) {
      if (frame.file && !this.#byKey.get(this.keyOf(frame))?.source) {
        this.#byKey.set(this.keyOf(frame), frame);
      }
    }
    const isUsers = (frame, place) => place % 2 === 1 && this.frames[frame].owner === "user";
    this.hasUsersStacks = data.nodes.some(isUsers);
    this.#sites = chunks(data.sites, 4).map(([node, frame, backward, inferred]) => ({
      node,
      line: this.frames[frame],
      remark: [backward && "backward", inferred && "inferred"].filter(Boolean).join(", "),
    }));
  }

  shortFileOf({ file }) {
    return this.#shortFiles.get(file) ?? file.slice(file.lastIndexOf("/") + 1);
  }

  /** What stands for a line in the address. */
  keyOf({ file, line }) {
    return `${file}:${line}`;
  }

  lineOf(key) {
    return this.#byKey.get(key);
  }

  /** "train.py:12 in step" */
  nameOf(line) {
    if (!line.file) return printable(line.function ?? "");
    const place = this.shortFileOf(line) + (line.line ? `:${line.line}` : "");
    const isNamed = line.function && line.function !== "<module>";
    return printable(isNamed ? `${place} in ${line.function}` : place);
  }

  sourceOf(line) {
    return line.source ?? this.lineOf(this.keyOf(line))?.source;
  }

  /** Innermost first. */
  framesOf(site) {
    if (!site) return [];
    if (site.frames) return site.frames;
    site.frames = [];
    const { nodes } = this.#data;
    for (let node = site.node; node >= 0; node = nodes[2 * node]) {
      site.frames.push(this.frames[nodes[2 * node + 1]]);
    }
    return site.frames;
  }

  /** Time by stack: each row has a `site`, a `text`, `ns`, and `isIdle` or perhaps a `kernel`. */
  flamesOf({ work, idle }) {
    const rowsOf = (numbers, isIdle) =>
      chunks(numbers, 3).map(([site, label, ns]) => {
        const { text, symbol } = label < 0 ? { text: "(the rest)" } : this.#labelOf(label);
        const kernel = isIdle ? undefined : this.#kernels.of(text, symbol);
        return { site: this.#sites[site], text, kernel, isIdle, ns };
      });
    return [...rowsOf(work, false), ...rowsOf(idle, true)];
  }

  /** What blocks share: `text`, `detail`, `site`, `blame`, `kernel`, and how they are painted. */
  lookOf(number, kind) {
    if (!this.#looks.has(kind)) this.#looks.set(kind, new Map());
    const known = this.#looks.get(kind);
    if (!known.has(number)) known.set(number, this.#dressed(number, kind));
    return known.get(number);
  }

  #labelOf(number) {
    const { labels, symbols } = this.#data;
    return number < 0 ? unnamed : { text: labels[number], symbol: symbols[number] };
  }

  #dressed(number, kind) {
    const { looks, details, blames } = this.#data;
    const [label, site, detail, blame] = looks.slice(4 * number, 4 * number + 4);
    const { text, symbol } = this.#labelOf(label);
    const look = { text, symbol, kind, site: this.#sites[site], detail: details[detail] };
    look.blame = chunks(blames[blame].lines, 2)
      .map(([frame, permille]) => ({ line: this.frames[frame], share: permille / 1000 }))
      .filter(({ line }) => line);
    if (kind === "stream" || kind === "launches") {
      look.kernel = this.#kernels.of(text, symbol, look.detail);
    }
    const captions = this.#captionsOf(look);
    return { ...look, captions, colourName: colourNameOf(look, captions) };
  }

  /** From the longest to the shortest. */
  #captionsOf({ text, kind, site, blame, kernel, detail }) {
    if (detail.unended) return [`(never ended) ${printable(text)}`];
    if (kernel) return [printable(kernel.name), kernel.briefest];
    const namesOf = (line) => [this.nameOf(line), this.nameOf({ ...line, function: null })];
    if (kind === "python" && site?.line) return namesOf(site.line);
    if (blame.length > 0) return [...namesOf(blame[0].line).map((at) => `${text}: ${at}`), text];
    return [printable(text)];
  }
}

function colourNameOf({ text, kind, kernel, detail }, captions) {
  if (detail.error || (detail.unended && kind === "stream")) return "slow";
  if (kind === "steps") return stepColours[text] ?? "step";
  if (kind === "idle") return mildCauses.includes(text) ? "quiet" : "idle";
  if (kind === "python") return "own";
  if (kind === "collectives") return "collective";
  if (kernel) return kernel.colourName;
  return /^mem(cpy|set)/.test(text) ? "copy" : hashedColourName(captions[0]);
}
