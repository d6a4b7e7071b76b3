// The style sheet's colours, for what is drawn on a canvas.

const paletteSize = 10;
const known = new Map();
const dark = matchMedia("(prefers-color-scheme: dark)");
dark.addEventListener("change", () => known.clear());

export const font = "11px system-ui, sans-serif";

export function colour(name) {
  if (!known.has(name)) {
    known.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
  }
  return known.get(name);
}

export const onThemeChange = (listener) => dark.addEventListener("change", listener);

export const seriesColourName = (number) => `series-${number % paletteSize}`;

/** A number at the end of a name is ignored, so that step_1 looks like step_2. */
export function hashedColourName(name) {
  const mix = (hash, letter) => (hash * 31 + letter.codePointAt(0)) % 65521;
  return seriesColourName([...name.replace(/\d+$/, "")].reduce(mix, 0));
}

/** Stripes on a colour, for what never ended. */
export function stripes(context, colourName) {
  const size = 8;
  const tile = new OffscreenCanvas(size, size).getContext("2d");
  tile.fillStyle = colour(colourName);
  tile.fillRect(0, 0, size, size);
  tile.strokeStyle = colour("veil");
  tile.lineWidth = 2;
  for (const x of [-size, 0, size]) {
    tile.moveTo(x, size);
    tile.lineTo(x + size, 0);
  }
  tile.stroke();
  return context.createPattern(tile.canvas, "repeat");
}
