// A call stack, innermost first. The user's lines are links, and runs of libraries' lines fold.
import { h } from "./dom.js";
import { counted } from "./units.js";

const marks = {
  backward: "backward work of the forward call below",
  inferred: "inferred: the lines below are only the likeliest",
};
const fewestFolded = 3;

/** Takes frames as the glossary has them, or as a finding does. */
export function stackView(frames, { links, glossary }) {
  const isLibrary = (frame) => frame.owner !== undefined && frame.owner !== "user";
  const lineOf = (frame) => {
    const mark = marks[frame.mark ?? frame.kind];
    if (mark || isLibrary(frame))
      return h("div", { class: "note" }, mark ?? glossary.nameOf(frame));
    return h("div", {}, links.quotedLine(frame));
  };
  // The innermost frame says what the library was doing, so it is never folded.
  const runs = [];
  frames.forEach((frame, depth) => {
    if (depth > 1 && isLibrary(frame) && isLibrary(frames[depth - 1])) runs.at(-1).push(frame);
    else runs.push([frame]);
  });
  const viewOf = (run) => {
    if (run.length < fewestFolded) return run.map(lineOf);
    const summary = h("summary", { class: "note" }, counted(run.length, "library frame"));
    return h("details", {}, summary, run.map(lineOf));
  };
  return frames.length > 0 && h("div", { class: "stack" }, runs.map(viewOf));
}
