// The one box that says what is under the pointer, or what the keyboard has reached.
import { h, printable } from "./dom.js";

const box = document.getElementById("tooltip");
const margin = 12;
const describers = new WeakMap();
/** Where the pointer is, unless the keyboard has been used since it moved. */
let pointer = null;

/** `lines` begins with a title. Those that are false are skipped, and with none it is hidden. */
export function showTooltip({ clientX, clientY }, lines) {
  if (!lines) return hideTooltip();
  const [title, ...details] = lines.filter(Boolean).map(printable);
  box.replaceChildren(h("strong", {}, title), ...details.map((line) => h("div", {}, line)));
  box.hidden = false;
  const left = Math.min(clientX + margin, innerWidth - box.offsetWidth - 2 * margin);
  const fitsBelow = clientY + box.offsetHeight + 2 * margin < innerHeight;
  const top = fitsBelow ? clientY + margin : clientY - margin - box.offsetHeight;
  box.style.translate = `${Math.max(left, 0)}px ${top}px`;
}

export function hideTooltip() {
  box.hidden = true;
}

/** `describe(point)` gives the tooltip's lines for a point in the element, or nothing. */
export function hoverable(element, describe) {
  describers.set(element, describe);
  return element;
}

/** For when what is under the pointer has moved. */
export function refreshTooltip() {
  if (!pointer) return;
  let element = document.elementFromPoint(pointer.clientX, pointer.clientY);
  while (element && !describers.has(element)) element = element.parentElement;
  showTooltip(pointer, describers.get(element)?.(pointer));
}

function forgetPointer() {
  pointer = null;
  hideTooltip();
}

addEventListener("pointermove", ({ clientX, clientY }) => {
  pointer = { clientX, clientY };
  refreshTooltip();
});
addEventListener("scroll", refreshTooltip, { capture: true });
addEventListener("keydown", forgetPointer, { capture: true });
document.documentElement.addEventListener("pointerleave", forgetPointer);
