// A job's ranks over time: who computes, who waits in a collective, and who is waited for.
import { address } from "../address.js";
import { fractionAt, livingCanvas } from "../canvas.js";
import { h, note, printable } from "../dom.js";
import { colour, stripes } from "../theme.js";
import { timeAxis } from "../timeline/axis.js";
import { hoverable } from "../tooltip.js";
import { counted, momentText, timeText } from "../units.js";

const labelHeight = 16;
const tallest = 24;
const mostTallRows = 8;

/** From the bottom of a cell up. */
const states = {
  summarised: { text: "busy", colourName: "quiet" },
  computing: { text: "computing", colourName: "series-0" },
  communicating: { text: "in a collective", colourName: "collective" },
  hanging: { text: "in a collective that never ended", colourName: "collective", striped: true },
  stuck: { text: "in other work that never ended", colourName: "slow", striped: true },
  awaited: { text: "waited for: most ranks are in a collective", colourName: "failure" },
};

/** For each column, the percentage of it in each state. */
function cellsOf({ busy, computing, stuck }, { from_ns, column_ns }) {
  return busy.map((percent, column) => {
    const startNs = from_ns + column * column_ns;
    const stuckNs = stuck
      ? Math.min(stuck.to_ns, startNs + column_ns) - Math.max(stuck.from_ns, startNs)
      : 0;
    const unended = Math.min(Math.round((100 * Math.max(stuckNs, 0)) / column_ns), 100 - percent);
    return {
      summarised: computing ? 0 : percent,
      computing: computing?.[column] ?? 0,
      communicating: computing ? percent - computing[column] : 0,
      hanging: stuck?.in_collective ? unended : 0,
      stuck: stuck?.in_collective ? 0 : unended,
      awaited: 0,
    };
  });
}

/** A rank is waited for by as much as it is less in collectives than the median rank of its run. */
function addAwaited(rows) {
  const waiting = (cell) => cell.communicating + cell.hanging;
  const ranks = rows.filter(({ rank, computing }) => rank !== null && computing);
  for (const run of new Set(ranks.map((row) => row.run))) {
    const members = ranks.filter((row) => row.run === run);
    members[0].cells.forEach((_, column) => {
      const cells = members.map((row) => row.cells[column]);
      const usual = cells.map(waiting).sort((a, b) => a - b)[cells.length >> 1];
      for (const cell of cells) cell.awaited = Math.max(usual - waiting(cell) - cell.stuck, 0);
    });
  }
}

function paintCells(context, width, rows) {
  const inks = Object.entries(states).map(([state, { colourName, striped }]) => [
    state,
    striped ? stripes(context, colourName) : colour(colourName),
  ]);
  for (const row of rows) {
    const { cells } = row;
    const height = row.height > 4 ? row.height - 2 : row.height;
    const edge = (column) => Math.round((column * width) / cells.length);
    cells.forEach((cell, column) => {
      let used = 0;
      for (const [state, ink] of inks) {
        if (cell[state] === 0) continue;
        // Being waited for covers whatever else the rank does meanwhile.
        used = Math.min(used + cell[state], 100);
        const [top, tall] = [(1 - used / 100) * height, (cell[state] / 100) * height];
        context.fillStyle = ink;
        context.fillRect(edge(column), row.top + top, edge(column + 1) - edge(column), tall);
      }
    });
  }
}

/** Gives each row its `top` and `height`. In a large job, those that are blamed come first, and tall. */
function laidOut(all, charged) {
  const usual = Math.min(Math.max(Math.floor(400 / all.length), 1), tallest);
  const blamed = all.filter((row) => charged.has(row.process_index)).slice(0, mostTallRows);
  const first = usual < labelHeight ? blamed : [];
  let bottom = 0;
  return [...first, ...all.filter((row) => !first.includes(row))].map((row) => {
    const height = first.includes(row) ? tallest : usual;
    bottom += height;
    return { ...row, top: bottom - height, height };
  });
}

/** Of as many rows as there is room for. */
function rowLabels(rows, charged) {
  let free = 0;
  return rows.map(({ label, rank, process_index, top, height }) => {
    if (top < free || top + labelHeight > rows.at(-1).top + rows.at(-1).height) return null;
    free = top + Math.max(height, labelHeight);
    const name = printable(rank === null ? label : `rank ${rank}`);
    const text = charged.has(process_index) ? h("b", { class: "charged" }, name) : name;
    return h("div", { style: `top: ${top}px`, title: printable(label) }, text);
  });
}

function legendOf(rows) {
  const isUsed = ([state]) => rows.some(({ cells }) => cells.some((cell) => cell[state] > 0));
  const keyOf = ([, { text, colourName, striped }]) => {
    const style = `background-color: var(--${colourName})`;
    return h("span", {}, h("span", { class: striped ? "swatch striped" : "swatch", style }), text);
  };
  return h("div", { class: "legend note" }, Object.entries(states).filter(isUsed).map(keyOf));
}

/** `charged` has the processes that a finding blames. */
export function rankMap({ timeline, links }, charged) {
  const { processes, map, originNs } = timeline;
  if (processes.length < 2) return null;
  const all = processes.map((process) => ({ ...process, cells: cellsOf(process, map) }));
  addAwaited(all);
  const rows = laidOut(all, charged);
  const columns = rows[0].cells.length;
  const columnAt = (point) =>
    Math.min(Math.max(Math.floor(fractionAt(canvas, point) * columns), 0), columns - 1);
  const startOf = (column) => map.from_ns + column * map.column_ns;

  function describe(point) {
    const down = point.clientY - canvas.getBoundingClientRect().top;
    const row = rows.findLast(({ top }) => top <= down);
    if (!row) return null;
    const column = columnAt(point);
    const cell = row.cells[column];
    const parts = Object.keys(states).filter((state) => cell[state] > 0);
    return [
      row.label,
      ...(parts.length > 0 ? parts.map((one) => `${cell[one]}% ${states[one].text}`) : ["idle"]),
      `${timeText(map.column_ns)} from ${momentText(originNs + startOf(column), map.column_ns)}`,
    ];
  }
  const { canvas } = livingCanvas(
    {
      role: "img",
      "aria-label": "What each process did over time. The table below has the totals.",
      style: `height: ${rows.at(-1).top + rows.at(-1).height}px`,
      onclick: (event) => {
        const column = columnAt(event);
        address.go(links.toStretch(startOf(column), startOf(column + 1), columns / 40));
      },
    },
    (context, width) => paintCells(context, width, rows),
  );
  hoverable(canvas, describe);
  const left = timeline.activeProcesses - rows.length;
  const labels = h("div", { class: "rank-labels" }, rowLabels(rows, charged));
  return [
    legendOf(rows),
    h(
      "div",
      { class: "strips map" },
      timeAxis({ originNs, fromNs: map.from_ns, widthNs: columns * map.column_ns }),
      h("div", { class: "lane" }, labels, canvas),
    ),
    note(
      map.from_ns > 0 && "From the start of the steady loop. ",
      "Click to take the timeline there.",
      left > 0 && ` Left out: ${counted(left, "process", "processes")}.`,
    ),
  ];
}
