// How near each counted kernel comes to the GPU's peaks, and what holds it back.
import { h, printable, section } from "../dom.js";
import { keyColumn, shareCell, table } from "../table.js";
import { percentText, unknown } from "../units.js";

const loadColumn = (title, side) =>
  keyColumn(
    title,
    `${side}_share`,
    (share, row) => [
      shareCell(share),
      h("span", { class: "note" }, ` ${row[`${side}_unit`] ?? ""}`),
    ],
    "share",
  );

export function limitsSection({ figures: { limits }, links }) {
  if (limits.length === 0) return null;
  const stallCell = (share, { stall_reason }) =>
    share === null ? unknown : printable(`${stall_reason} ${percentText(share)}`);
  const has = (key) => limits.some((row) => row[key] !== null);
  const columns = [
    keyColumn("Kernel", "kernel", (name) => links.kernel(name), "name"),
    has("memory_share") && loadColumn("Memory", "memory"),
    has("compute_share") && loadColumn("Compute", "compute"),
    keyColumn("Limiter", "limiter", (limiter) => limiter ?? unknown, "words"),
    has("stall_share") && keyColumn("Warps wait most for", "stall_share", stallCell, "words"),
  ];
  return section({ id: "limits", title: "Share of peak", name: "Peaks" }, table(columns, limits));
}
