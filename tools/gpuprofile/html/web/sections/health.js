// Each GPU as a whole: its sampled counters, and its clock, power and temperature.
import { printable, section } from "../dom.js";
import { keyColumn, table } from "../table.js";
import {
  counted,
  energyText,
  grouped,
  numberText,
  readingText,
  unknown,
  whoseText,
} from "../units.js";

export function samplesSection({ figures: { samples, process_count } }) {
  const rows = samples.flatMap((gpu) =>
    Object.entries(gpu.counters).map(([name, counter]) => ({
      name,
      gpu: `GPU ${gpu.device}${process_count > 1 ? `, ${whoseText(gpu)}` : ""}`,
      unit: "total" in counter ? `${counter.unit ?? ""}/second` : counter.unit,
      mean: counter.mean ?? counter.mean_per_second,
      peak: counter.peak ?? counter.peak_per_second,
    })),
  );
  if (rows.length === 0) return null;
  const reading = (value, { unit }) => printable(readingText(value, unit));
  const columns = [
    keyColumn("Counter", "name", printable, "name"),
    keyColumn("Of", "gpu", printable, "words"),
    keyColumn("Mean", "mean", reading),
    keyColumn("Peak", "peak", reading),
  ];
  return section(
    { id: "samples", title: "Sampled counters", name: "Samples" },
    table(columns, rows),
  );
}

export function healthSection({ figures: { health } }) {
  if (health.length === 0) return null;
  const hasHosts = health.some(({ host }) => host !== health[0].host);
  const nameOf = ({ host, device }) => printable(`${hasHosts ? `${host} ` : ""}GPU ${device}`);
  const inUnit = (unit, size) => (value) =>
    value === null ? unknown : `${numberText(value / size)} ${unit}`;
  const clockCell = (min, { sm_mhz: { max } }) =>
    inUnit("MHz", 1)(max).replace(/^/, min === max ? "" : `${grouped(min)} to `);
  const throttledCell = (count, { readings, throttle }) => {
    if (count === null) return unknown;
    const reasons = throttle.length > 0 ? `: ${throttle.join(", ")}` : "";
    return printable(`${grouped(count)} of ${counted(readings, "reading")}${reasons}`);
  };
  const columns = [
    { title: "GPU", value: nameOf, cell: String, kind: "name" },
    { title: "SM clock", value: ({ sm_mhz }) => sm_mhz.min, cell: clockCell },
    { title: "Mean power", value: ({ power_mw }) => power_mw.mean, cell: inUnit("W", 1e3) },
    { title: "Hottest", value: ({ temperature_c }) => temperature_c.max, cell: inUnit("°C", 1) },
    keyColumn("Energy", "energy_mj", energyText),
    keyColumn("Throttled", "throttled", throttledCell),
  ];
  return section({ id: "health", title: "Health" }, table(columns, health, { first: 8 }));
}
