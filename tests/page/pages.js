// Opens pages in Chromium, and reads them.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import { openFile, painted, startBrowser } from "./browser.js";
import { madeUp } from "./logs.js";

let browser;

before(async () => {
  browser = await startBrowser();
});
after(() => browser?.close());

/** Runs `use(page, report)`, and then fails if the page complained or asked for anything. */
export async function withPageOf({ html, report }, use, options) {
  const { page, trouble } = await openFile(browser, html, options);
  page.setDefaultTimeout(10_000);
  try {
    await use(page, report);
  } finally {
    await page.close();
    assert.deepEqual(trouble, []);
  }
}

export const withPage = (records, use, options) => withPageOf(madeUp(records), use, options);

/** The point at these fractions of an element's width and height. */
export async function pointIn(locator, across, down = 0.5) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  return [x + across * width, y + down * height];
}

/** The lines of the tooltip there. */
export async function hover(locator, across, down) {
  const page = locator.page();
  await page.mouse.move(...(await pointIn(locator, across, down)));
  await painted(page);
  return tooltip(page);
}

export const tooltip = (page) => page.locator("#tooltip:visible > *").allTextContents();

/** The red, green, blue and alpha that a canvas has there. */
export async function inkAt(locator, across, down = 0.9) {
  await locator.scrollIntoViewIfNeeded();
  await painted(locator.page());
  // From a copy: Chromium warns on the console of a canvas that is read twice.
  const read = (canvas, [x, y]) => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    return [...copy.getImageData(x * canvas.width, y * canvas.height, 1, 1).data];
  };
  return locator.evaluate(read, [across, down]);
}

export const cells = (page, section) =>
  page
    .locator(`#${section} tbody tr:not(.detail)`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** What the panel below the lanes says of the block that is picked. */
export const picked = (page) =>
  page.locator("#inspector > :first-child > :not(.actions)").allTextContents();

export const shown = (page) => page.locator("#timeline output").textContent();

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

const sizes = {
  ...{ ns: 1, µs: 1e3, ms: 1e6, s: 1e9, min: 60e9, "%": 0.01, "": 1 },
  ...{ B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 },
  ...{ "B/s": 1, "kB/s": 1e3, "MB/s": 1e6, "GB/s": 1e9, "TB/s": 1e12 },
  ...{ mJ: 1, J: 1e3, kJ: 1e6 },
  ...{ "MFLOP/s": 1e6, "GFLOP/s": 1e9, "TFLOP/s": 1e12 },
};

/** The first figure in the text is `value`, to its last digit. Null must be a dash. */
export function assertShows(text, value) {
  if (value === null) return assert.match(text, /^–/);
  const [, below, digits, unit] = text.match(/(<?)([\d,.]*\d) ?([%\p{L}/]*)/u) ?? assert.fail(text);
  const size = sizes[unit] ?? 1;
  const figure = Number(digits.replaceAll(",", "")) * size;
  if (below) return assert.ok(value < figure, `${text} for ${value}`);
  // A share just under 100% is written as 99.9%.
  const lastDigit = size / 10 ** (digits.split(".")[1]?.length ?? 0);
  const slack = lastDigit * (digits === "99.9" ? 1 : 0.5001);
  assert.ok(Math.abs(figure - value) <= slack, `${text} for ${value}`);
}
