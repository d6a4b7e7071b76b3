// The rows of the kernels' table, and which of them a launch belongs to.
import { printable } from "../dom.js";
import { seriesColourName } from "../theme.js";

const product = (sides) => sides?.reduce((all, side) => all * side, 1);

/** With each row's `bins`, and its name at two lengths: `brief` and `briefest`. */
const rowsIn = ({ kernels, kernel_extras }) =>
  kernels.map((kernel, place) => {
    const name = printable(kernel.name);
    return { ...kernel, brief: name, briefest: name, ...kernel_extras?.[place] };
  });

export class KernelIndex {
  #bySymbol = new Map();
  #byName = new Map();

  constructor(figures) {
    // The busiest kernels take the palette in turn, so that they differ.
    const colourOf = ({ communicates }, i) => (communicates ? "collective" : seriesColourName(i));
    this.all = rowsIn(figures).map((row, i) => ({ ...row, colourName: colourOf(row, i) }));
    for (const kernel of this.all) {
      const key = `${kernel.symbol ?? ""} ${kernel.base_name}`;
      this.#bySymbol.set(key, [...(this.#bySymbol.get(key) ?? []), kernel]);
    }
    for (const key of ["base_name", "name"]) {
      for (const kernel of this.all.toReversed()) this.#byName.set(kernel[key], kernel);
    }
  }

  /** By its own name, or else the busiest that a log gives this one. */
  named(name) {
    return this.#byName.get(name);
  }

  /** Variants share a symbol, and are told apart by what a launch takes of an SM. */
  of(text, symbol, { regs, smem_bytes, block } = {}) {
    const family = this.#bySymbol.get(`${symbol ?? ""} ${text}`) ?? [];
    const isIt = (kernel) =>
      kernel.regs === (regs ?? null) &&
      kernel.smem_bytes === (smem_bytes ?? null) &&
      product(kernel.block) === product(block);
    // A name may have been cut, or come with a symbol that was made up from it.
    const isLike = (kernel) => kernel.symbol === symbol || kernel.base_name === text;
    return family.find(isIt) ?? family[0] ?? (symbol ? this.all.find(isLike) : undefined);
  }

  /** The rows of a part of the run, with the names and colours that they have in the whole. */
  rowsLike(figures) {
    return rowsIn(figures).map((row) => {
      const same = this.of(row.base_name, row.symbol, row) ?? { ...row, colourName: "quiet" };
      const { name, brief, briefest, colourName } = same;
      return { ...row, name, brief, briefest, colourName };
    });
  }
}
