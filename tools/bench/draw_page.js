// Opens a page in Chromium, and prints as JSON how long it took to draw, and what it shows.
// usage: node draw_page.js PAGE
import { openFile, painted, startBrowser } from "../../tests/page/browser.js";

const browser = await startBrowser();
const { page, trouble } = await openFile(browser, process.argv[2]);
// From the start of navigation, so reading and parsing the file count.
const seconds = () => page.evaluate(() => performance.now() / 1000);
const draw_s = await seconds();

// It opens on the typical step, whose launches must not be merged.
await page.locator(".lanes").press("n");
const first = await page.locator("#inspector h3").textContent();

const before_s = await seconds();
await page.keyboard.press("0");
await painted(page);
const whole_run_s = (await seconds()) - before_s;
const figures = await page.evaluate(() => {
  const lane = document.querySelector(".stream canvas");
  const middle = lane.getContext("2d").getImageData(0, 10, lane.width, 1).data;
  return {
    painted: middle.filter((alpha, i) => i % 4 === 3 && alpha > 0).length / lane.width,
    launches: document.querySelector("#launches strong").textContent,
  };
});
await browser.close();
console.log(JSON.stringify({ ...figures, draw_s, whole_run_s, first, trouble }));
