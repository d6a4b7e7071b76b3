// The program's source: shown beside its figures, always as text, and left out on request.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { endLine, folder, kernel, madeUp, processLine } from "./logs.js";
import { hover, pointIn, withPageOf } from "./pages.js";

const secret = 'y = f("</script><img src=x onerror=alert(1)>", key="s3cret")';

/** A script whose line 2 launches a kernel of few blocks, in a function that line 3 calls. */
function scriptLog() {
  const file = join(folder, "<b>train.py");
  writeFileSync(file, `def step():\n    ${secret}\nstep()  # s3cret\n`);
  const frame = (line, name) => ({
    ...{ type: "frame", frame: line, kind: "python", owner: "user" },
    ...{ source_file: file, line, function: name },
  });
  const launch = { stack: 1, grid: [2, 1, 1], block: [32, 1, 1], blocks_per_sm: 32 };
  return [
    // Source is quoted only from a file that is older than the process.
    processLine({ epoch_ns: (Date.now() + 5000) * 1e6, start_ns: 0 }),
    { type: "device", device: 0, name: "GPU", sms: 132 },
    frame(2, "step"),
    frame(3, "<module>"),
    { type: "call_stack", stack: 1, frames: [2, 3] },
    kernel("few", 0, 1e9, launch),
    endLine,
  ];
}

test("a Python line is quoted in its finding, its row, its stack and its flame", () =>
  withPageOf(madeUp(scriptLog()), async (page) => {
    await page.mouse.click(...(await pointIn(page.locator(".stream canvas"), 0.5)));
    for (const part of ["#findings", "#lines", "#inspector"]) {
      assert.equal(await page.locator(`${part} .source`).first().textContent(), secret, part);
    }
    const flame = await hover(page.locator(".flames > button").nth(2), 0.5);
    assert.deepEqual(flame.slice(0, 2), ["<b>train.py:2 in step", secret]);
    assert.equal(await page.locator("img, td b:text('train')").count(), 0);
    await page.getByText("--no-source leaves them out").waitFor();
  }));

test("--no-source leaves all of the text out of the file, and keeps the lines' figures", () => {
  const made = madeUp(scriptLog(), ["--no-source"]);
  assert.equal(made.report.lines[0].source, secret);
  assert.doesNotMatch(readFileSync(made.html, "utf8"), /s3cret/);
  return withPageOf(made, async (page) => {
    await page.locator("#findings").getByRole("link", { name: "train.py:2" }).click();
    assert.match(await page.locator("#lines tr:has(:focus)").textContent(), /step100%1.00 s/);
  });
});
