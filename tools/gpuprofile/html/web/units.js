// Numbers as the text report writes them.
import { printable } from "./dom.js";

const timeUnits = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9, min: 60e9, h: 3600e9 };
const byteUnits = { B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40, PiB: 2 ** 50 };
const decimalPrefixes = { "": 1, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15 };
export const unknown = "–";
const grouping = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export const grouped = (number) => grouping.format(number);

export const counted = (number, one, many = `${one}s`) =>
  `${grouped(number)} ${number === 1 ? one : many}`;

const threeDigits = (number) =>
  Math.abs(number) < 99.95 ? number.toPrecision(3) : grouped(number);

export function numberText(number) {
  if (number == null) return unknown;
  return Number.isInteger(number) ? grouped(number) : threeDigits(number);
}

/** The smallest unit that needs no fourth digit, as its name and size. */
function unitFor(amount, units) {
  const all = Object.entries(units);
  return all.find(([, size]) => Math.abs(amount) < 999.5 * size) ?? all.at(-1);
}

function scaled(amount, units, suffix = "") {
  if (amount == null) return unknown;
  const [name, size] = unitFor(amount, units);
  return `${size === 1 ? numberText(amount) : threeDigits(amount / size)} ${name}${suffix}`;
}

export const timeText = (ns) => scaled(ns == null ? null : Math.round(ns), timeUnits);
export const bytesText = (bytes) => scaled(bytes, byteUnits);
export const energyText = (mj) => scaled(mj === null ? null : mj / 1e3, decimalPrefixes, "J");
export const rateText = (perSecond, what) => scaled(perSecond, decimalPrefixes, `${what}/s`);

/** A moment, in the unit that suits `largestNs`, with the digits that tell steps of `stepNs` apart. */
export function momentText(ns, stepNs, largestNs = ns) {
  const [name, size] = unitFor(Math.min(Math.abs(largestNs), 1e9), timeUnits);
  const digits = Math.max(0, Math.ceil(Math.log10(size / Math.max(stepNs, 1)) - 1e-9));
  return `${(ns / size).toFixed(digits)} ${name}`;
}

export function percentText(share) {
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return "99.9%";
  return `${(share * 100).toFixed(1)}%`;
}

export function readingText(value, unit) {
  if (unit === "byte/second") return rateText(value, "B");
  if (unit === "byte") return bytesText(value);
  return unit === "percent" ? `${numberText(value)}%` : `${numberText(value)} ${unit ?? ""}`.trim();
}

/** A mark in front of a figure that is an estimate. */
export const about = (isEstimate, text) => (isEstimate && text !== unknown ? `~${text}` : text);

/** "4096" or "32×32", without the dimensions of 1 at the end. */
export const extentText = (sides) => sides?.join("×").replace(/(×1)+$/, "") ?? unknown;

export const shapeText = ({ grid, block }) =>
  (grid || block) && `${extentText(grid)} / ${extentText(block)}`;

/** "barrier 44.0%, wait 20.5%": the largest of some shares by name. */
export const sharesText = (shares = {}, least = 0.01) =>
  Object.entries(shares)
    .filter(([, share], place) => place === 0 || share >= least)
    .map(([name, share]) => `${printable(name)} ${percentText(share)}`)
    .join(", ");

/** Whose a row of the report is. */
export const whoseText = ({ rank, pid, host }) =>
  rank !== null ? `rank ${rank}` : [`pid ${pid ?? "unknown"}`, host].filter(Boolean).join(" on ");

export const sum = (rows, key) => rows.reduce((all, row) => all + row[key], 0);

export const ratio = (part, whole) => (whole ? part / whole : 0);
