// Unpacks the timeline's lanes, and finds things in them. timeline_json.cpp says how they are packed.

/** One block: a span, or several that were merged. Its times count from the timeline's origin. */
class Mark {
  constructor(row, place) {
    this.row = row;
    this.place = place;
    this.lane = row.lane;
    this.key = `${row.key}.${place}`;
    this.startNs = row.starts[place];
    this.endNs = row.ends[place];
    this.lengthNs = this.endNs - this.startNs;
    this.look = row.looks[place];
    this.count = row.counts[place];
    this.busyNs = row.busyNs[place];
    /** How much later its launch call or its work began, or else its number. May be null. */
    this.other = row.others[place] ?? null;
  }
}

/** Marks by their starts. */
class Row {
  constructor({ marks, merged, others }, lane, key, glossary) {
    this.lane = lane;
    this.key = key;
    this.others = others;
    this.size = marks.length / 3;
    this.starts = new Float64Array(this.size);
    this.ends = new Float64Array(this.size);
    this.busyNs = new Float64Array(this.size);
    // The latest end so far. Unlike `ends` it always rises, so it can be searched.
    this.reaches = new Float64Array(this.size);
    this.looks = new Array(this.size);
    for (let i = 0; i < this.size; i++) {
      this.starts[i] = (this.ends[i - 1] ?? 0) + marks[3 * i];
      this.ends[i] = this.starts[i] + marks[3 * i + 1];
      this.busyNs[i] = marks[3 * i + 1];
      this.reaches[i] = Math.max(this.reaches[i - 1] ?? 0, this.ends[i]);
      this.looks[i] = glossary.lookOf(marks[3 * i + 2], lane.kind);
    }
    this.counts = new Float64Array(this.size).fill(1);
    for (let i = 0; i < merged.length; i += 3) {
      this.counts[merged[i]] = merged[i + 1];
      this.busyNs[merged[i]] = merged[i + 2];
    }
  }

  /** Null if there is none at that place. */
  at(place) {
    return this.looks[place] ? new Mark(this, place) : null;
  }

  /** The place of the first mark that lasts until `ns`, or `size`. */
  firstReaching(ns) {
    let [low, high] = [0, this.size];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.reaches[middle] < ns) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Of the marks that touch a stretch, the one nearest to `ns`, or null. */
  nearest(ns, fromNs, toNs) {
    const distance = (i) => Math.max(this.starts[i] - ns, ns - this.ends[i], 0);
    let best = -1;
    for (let i = this.firstReaching(fromNs); this.starts[i] <= toNs; i++) {
      if (this.ends[i] >= fromNs && (best < 0 || distance(i) <= distance(best))) best = i;
    }
    return this.at(best);
  }

  /** How many spans begin in a stretch. */
  countBetween(fromNs, toNs) {
    let count = 0;
    for (let i = this.firstReaching(fromNs); this.starts[i] <= toNs; i++) count += this.counts[i];
    return count;
  }
}

const rowsOf = (process) => process.lanes.flatMap(({ rows }) => rows);

export class Marks {
  #byIndex;
  #loops;
  #rows = new Map();

  constructor(data, { phases }, glossary) {
    this.#loops = phases.filter(({ name }) => name === "steady");
    this.originNs = data.origin_ns;
    this.wholeNs = data.whole_ns;
    this.use = data.use;
    this.map = data.map;
    this.spared = data.spared;
    this.examples = data.examples;
    this.activeProcesses = data.active_processes;
    this.processes = data.processes;
    this.#byIndex = new Map(this.processes.map((process) => [process.process_index, process]));
    let number = 0;
    for (const process of this.processes) {
      for (const lane of process.lanes) {
        lane.process = process;
        lane.rows = lane.rows.map((row, i) => new Row(row, lane, `${number}.${i}`, glossary));
        for (const row of lane.rows) this.#rows.set(row.key, row);
        number++;
      }
    }
  }

  processOf(process_index) {
    return this.#byIndex.get(process_index);
  }

  /** From when to when the process's steady loop lasts, or else the whole run. */
  loopOf({ process_index, shift_ns }) {
    const loop = this.#loops.find((one) => one.process_index === process_index);
    if (!loop) return [0, this.wholeNs];
    return [loop.start_ns, loop.end_ns].map((ns) => ns + shift_ns - this.originNs);
  }

  /** Those of some marks that are in the steady loop, or all if none is. */
  preferablyInLoop(marks) {
    const drawn = this.processes.filter(({ lanes }) => lanes.length > 0);
    const loops = new Map(drawn.map((process) => [process, this.loopOf(process)]));
    const inLoop = marks.filter(({ lane, startNs }) => {
      const [fromNs, toNs] = loops.get(lane.process);
      return startNs >= fromNs && startNs < toNs;
    });
    return inLoop.length > 0 ? inLoop : marks;
  }

  /** By the `key` of a mark. */
  find(key = "") {
    const cut = key.lastIndexOf(".");
    return this.#rows.get(key.slice(0, cut))?.at(Number(key.slice(cut + 1))) ?? null;
  }

  /** The marks that last over a moment. */
  *#over(process, ns) {
    for (const row of rowsOf(process)) {
      for (let i = row.firstReaching(ns); row.starts[i] <= ns; i++) {
        if (row.ends[i] >= ns) yield row.at(i);
      }
    }
  }

  /** The first mark over that moment that `isWanted`, or null. */
  over(process, ns, isWanted) {
    for (const mark of this.#over(process, ns)) if (isWanted(mark)) return mark;
    return null;
  }

  startingAt(process, ns, isWanted) {
    return this.over(process, ns, (one) => one.startNs === ns && one.count === 1 && isWanted(one));
  }

  /** The block that a finding's example is, or else begins with, or null. */
  markOfExample(process_index, fromNs, toNs) {
    const process = this.processOf(process_index);
    const isOf = (kind) => (mark) => mark.lane.kind === kind;
    const isStuck = (mark) => mark.look.detail.unended && mark.startNs + mark.other === fromNs;
    return (
      this.over(process, toNs, (mark) => isOf("stream")(mark) && isStuck(mark)) ??
      this.startingAt(process, fromNs, (mark) => mark.endNs === toNs) ??
      this.startingAt(process, fromNs, isOf("stream")) ??
      this.startingAt(process, fromNs, isOf("calls")) ??
      this.over(process, (fromNs + toNs) / 2, isOf("python"))
    );
  }

  /** The launch call of some work, or the work of a launch call. It may have been merged. */
  partnerOf({ lane, startNs, other }) {
    const kind = { stream: "launches", launches: "stream" }[lane.kind];
    if (!kind || other === null) return null;
    const isOther = (mark) => mark.lane.kind === kind;
    const leadsBack = (mark) => isOther(mark) && mark.other === -other;
    const ns = startNs + other;
    return (
      this.startingAt(lane.process, ns, leadsBack) ??
      this.startingAt(lane.process, ns, isOther) ??
      this.over(lane.process, ns, (mark) => isOther(mark) && mark.count > 1)
    );
  }

  /** The work that ends as a gap begins, and the work that ends it. Either may be null. */
  aroundGap({ lane, startNs, endNs }) {
    const isWork = (mark) => mark.lane.kind === "stream" && mark.lane.device === lane.device;
    return [
      this.over(lane.process, startNs, (mark) => isWork(mark) && mark.endNs === startNs),
      this.over(lane.process, endNs, (mark) => isWork(mark) && mark.startNs === endNs),
    ];
  }

  /** Of the blocks in such lanes that stand for one span and whose look `isWanted`, by length. */
  alike(kind, isWanted) {
    const found = [];
    for (const row of this.#rows.values()) {
      for (let i = 0; row.lane.kind === kind && i < row.size; i++) {
        if (row.counts[i] === 1 && isWanted(row.looks[i])) found.push(row.at(i));
      }
    }
    return found.sort((a, b) => a.lengthNs - b.lengthNs);
  }
}

/** Of marks by length, the middle one. */
export const medianOf = (marks) => marks[marks.length >> 1];
