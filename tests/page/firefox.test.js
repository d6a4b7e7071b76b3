// Playwright drives only its own build of Firefox, so Puppeteer drives the stock one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { onPath, painted } from "./browser.js";
import { recorded } from "./logs.js";

test("in Firefox the page is painted, and its links, keys and Back work", async (t) => {
  const { html, report } = recorded("jobs/ddp_missing");
  const executablePath = onPath("firefox-esr", "firefox");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 90_000 });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  await page.setViewport({ width: 1280, height: 900 });
  await page.goto(pathToFileURL(html).href);
  const textOf = (selector) => page.$eval(selector, (element) => element.textContent);
  assert.equal(await textOf(".finding > p"), report.findings[0].text);
  assert.equal(await textOf("#kernels td"), report.kernels[0].name);

  await page.click("#unfinished a");
  await painted(page);
  assert.match(await textOf("#inspector h3"), /^\(never ended\) nccl/);
  const inkOf = (canvas) =>
    canvas.getContext("2d").getImageData(canvas.width * 0.7, 9, 1, 1).data[3];
  assert.equal(await page.$eval(".stream canvas", inkOf), 255);
  assert.equal(await page.$eval("#ranks canvas[role=img]", inkOf), 255);

  await page.keyboard.press("Enter");
  assert.equal(await textOf("#kernels :focus"), report.kernels[0].name);
  await page.evaluate(() => history.back());
  await page.waitForSelector("#kernels .detail", { hidden: true });
  assert.deepEqual(trouble, []);
});
