// The program's source: shown beside its figures, always as text, and left out on request.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { endLine, folder, kernel, madeUp, processLine, recorded } from "./logs.js";
import { assertShows, cells, hover, picked, pointIn, withPageOf } from "./pages.js";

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

for (const name of ["kernels/source", "kernels/triton"]) {
  test(`each hot line of ${name} has the text and the figures of report --json`, () =>
    withPageOf(recorded(name), async (page, { source_lines, sampled_kernels }) => {
      assert.ok(sampled_kernels.length > 1);
      for (const { kernel: name, samples } of sampled_kernels) {
        await page.getByLabel("Whose source").selectOption({ value: name });
        assertShows(
          (await page.locator("#source .caption").textContent()).split(": ").at(-1),
          samples,
        );
        const more = page.locator("#source .table > button:visible");
        if ((await more.count()) > 0) await more.click();
        const rows = new Map((await cells(page, "source")).map(([place, ...row]) => [place, row]));
        const lines = source_lines.filter((line) => line.kernel === name);
        assert.equal(rows.size, lines.length);
        for (const { file, line, offset, ...expected } of lines) {
          const place = file ? `${file.split("/").at(-1)}:${line}` : `0x${offset.toString(16)}`;
          const [text, share, count, stalls] = rows.get(place);
          assert.ok(text.startsWith(expected.text ?? ""), place);
          assertShows(share, expected.share);
          assertShows(count, expected.samples);
          assert.ok(stalls.startsWith(`${expected.stall_reason} `), place);
        }
      }
    }));
}

test("a finding from counters leads to a launch, and to its line inside the kernel", () =>
  withPageOf(recorded("kernels/full"), async (page, { findings, source_lines }) => {
    const { kernel: name, where } = findings.find(({ code }) => code === "bank_conflicts");
    const { text } = source_lines.find((row) => row.kernel === name && row.line === where.line);
    const card = page.locator(".finding", { hasText: "bank_conflicts" });
    assert.equal(await card.locator(".source").textContent(), text);
    await card.getByRole("link", { name: "See it on the timeline" }).click();
    assert.equal((await picked(page))[0], name);
    await page.locator("#example").getByText(`kernels.cu:${where.line}`).click();
    assert.equal(await page.locator("#source tr:has(:focus) .source").textContent(), text);
    await page.locator("#source .caption a").click();
    assert.equal(await page.locator("#kernels :focus").textContent(), name);
    await page.getByRole("link", { name: "Its hot lines" }).last().click();
    assert.equal(await page.getByLabel("Whose source").inputValue(), name);
  }));

test("--no-source leaves the kernels' text out too", () => {
  const textsIn = ({ html, report }) => {
    const file = readFileSync(html, "utf8").replaceAll("\\u003c", "<");
    const texts = report.source_lines.map(({ text }) => text).filter((text) => text?.length > 10);
    return texts.filter((text) => file.includes(JSON.stringify(text).slice(1, -1))).length;
  };
  assert.ok(textsIn(recorded("kernels/full")) > 20);
  const made = recorded("kernels/full", "--no-source");
  assert.equal(textsIn(made), 0);
  return withPageOf(made, (page) => page.getByText("source was left out of this page").waitFor());
});

test("a kernel's source stays text", () => {
  const line = { files: ["/<i>.cu"], lines: [7], texts: [secret], functions: ["<b>"] };
  const samples = { type: "pc_samples", name: "k", ...line, reasons: ["<img>"], samples: [9] };
  return withPageOf(madeUp([kernel("k", 0, 1e6), samples]), async (page) => {
    assert.deepEqual(await cells(page, "source"), [
      ["<i>.cu:7", secret, "100%", "9", "<img> 100%"],
    ]);
    assert.equal(await page.locator("img, #source :is(i, b)").count(), 0);
  });
});
