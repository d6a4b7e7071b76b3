// Chromium from the PATH, with no network. The benchmark uses it too.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** The first of these programs that is on the PATH. */
export function onPath(...names) {
  const command = names.map((name) => `command -v ${name}`).join(" || ");
  return execFileSync("sh", ["-c", command], { encoding: "utf8" }).trim();
}

export const startBrowser = () =>
  chromium.launch({ executablePath: onPath("chromium"), args: ["--disable-quic"] });

/** Resolves once what the page has asked to paint is on the screen. */
export const painted = (page) =>
  page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  });

/** `trouble` collects errors, console messages, dialogs, and requests for anything but the file. */
export async function openFile(browser, path, options = {}) {
  const viewport = { width: 1280, height: 900 };
  const page = await browser.newPage({ offline: true, viewport, ...options });
  const url = pathToFileURL(path).href;
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.stack));
  page.on("console", (message) => trouble.push(message.text()));
  page.on(
    "request",
    (request) => request.url().split("#")[0] !== url && trouble.push(request.url()),
  );
  page.on("dialog", (dialog) => {
    trouble.push(dialog.message());
    dialog.dismiss();
  });
  await page.goto(url);
  await painted(page);
  return { page, trouble };
}
