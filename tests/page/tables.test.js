import assert from "node:assert/strict";
import { test } from "node:test";
import { endLine, kernel, processLine, written } from "./logs.js";
import { assertShows, cells, hover, inkAt, withPage, withPageOf } from "./pages.js";

/** Three kernels whose order by name, by count and by time all differ. */
function mixedLog() {
  const log = [processLine({ command: ["./solver", "--fast"] })];
  let now = 0;
  const launch = (name, count, timeOf) => {
    for (let i = 0; i < count; i++) {
      log.push(kernel(name, now, timeOf(i), { grid: [1, 1, 1], block: [32, 1, 1] }));
      now += timeOf(i) + 3000;
    }
  };
  launch("gemm_small", 1200, (i) => 2001 + i);
  launch("axpy", 30, (i) => 51_234 + 7 * i);
  launch("gemm_big", 7, (i) => (i < 5 ? 1_234_567 : 4_321_987));
  return log;
}
const names = async (page) => (await cells(page, "kernels")).map(([name]) => name);

test("the figures are those of report --json, and so are the findings", () =>
  withPage(mixedLog(), async (page, report) => {
    const rows = await cells(page, "kernels");
    assert.equal(rows.length, 3);
    const allNs = report.kernels.reduce((sum, { total_ns }) => sum + total_ns, 0);
    report.kernels.forEach((expected, i) => {
      const [name, share, total, count, mean, p50, p99] = rows[i];
      assert.equal(name, expected.name);
      assert.equal(share, `${((100 * expected.total_ns) / allNs).toFixed(1)}%`);
      assert.equal(count, expected.count.toLocaleString("en-US"));
      assertShows(total, expected.total_ns);
      assertShows(mean, expected.mean_ns);
      assertShows(p50, expected.p50_ns);
      assertShows(p99, expected.p99_ns);
    });
    const [, busy, span] = (await page.locator("#busy dd").textContent()).match(/% (.*) of (.*)/);
    assertShows(busy, report.busy_ns);
    assertShows(span, report.span_ns);
    assert.notEqual(report.findings.length, 0);
    assert.deepEqual(
      await page.locator("#findings .finding > p").allTextContents(),
      report.findings.map(({ text }) => text),
    );
  }));

test("headings sort, and a search narrows the table and dims the timeline", () =>
  withPage(mixedLog(), async (page) => {
    const heading = (name) => page.locator("#kernels th").getByText(name);
    await heading("Count").click();
    assert.deepEqual(await names(page), ["gemm_small", "axpy", "gemm_big"]);
    await heading("Count").press("Enter");
    assert.deepEqual(await names(page), ["gemm_big", "axpy", "gemm_small"]);
    await heading("Kernel").click();
    assert.deepEqual(await names(page), ["axpy", "gemm_big", "gemm_small"]);

    await page.getByRole("button", { name: "Whole run" }).click();
    const bigLaunch = async () => (await inkAt(page.locator(".stream canvas"), 0.99))[3];
    await page.getByRole("searchbox").fill("GEMM");
    assert.deepEqual(await names(page), ["gemm_big", "gemm_small"]);
    assert.equal(await bigLaunch(), 255);
    await page.getByRole("searchbox").fill("axpy");
    assert.ok((await bigLaunch()) < 64);
  }));

test("sorting ignores case, and puts what was not measured last", () =>
  withPage(
    [kernel("Zeta", 0, 30), kernel("alpha", 40, 20), kernel("Beta", 70, 10), kernel("gone", 90, 0)],
    async (page) => {
      await page.locator("#kernels th").getByText("Kernel").click();
      assert.deepEqual(await names(page), ["alpha", "Beta", "gone", "Zeta"]);
      for (const first of ["Zeta", "Beta"]) {
        await page.locator("#kernels th").getByText("Total").click();
        const order = await names(page);
        assert.deepEqual([order[0], order[3]], [first, "gone"]);
      }
    },
  ));

test("a search takes words in any order, finds copies, and says when it finds nothing", () => {
  const copy = (name, start) => kernel(name, start, 1e6, { type: "copy", bytes: 1 << 20 });
  return withPage(
    [...mixedLog(), copy("memcpyHtoD", 1e8), copy("memcpyDtoH", 2e8)],
    async (page) => {
      const search = async (words) => {
        await page.getByRole("searchbox").fill(words);
        const copies = (await cells(page, "copies")).map(([name]) => name);
        return [await names(page), copies, await page.locator("#kernels output").textContent()];
      };
      assert.deepEqual(await search(" big  GEMM"), [["gemm_big"], [], "1 of 3 kernels: 14.8 ms"]);
      assert.deepEqual(await search("copy htod"), [[], ["memcpyHtoD"], "1 of 2 copies: 1.00 ms"]);
      assert.deepEqual(await search("gemm htod"), [[], [], "No kernel or copy matches"]);
      await page.locator("#kernels").getByText("Nothing matches the search.").waitFor();
    },
  );
});

test("each bar of a histogram holds the launches between its edges", () => {
  // Within 6%, where the bars are as narrow as the buckets that the times are kept in.
  const close = Array.from({ length: 200 }, (_, i) => 41_000 + ((i * i * 37) % 2400));
  const wide = Array.from({ length: 200 }, (_, i) => 900 + i ** 3);
  const log = Object.entries({ close, wide }).flatMap(([name, times]) =>
    times.map((ns, i) => kernel(name, i * 1e7, ns)),
  );
  return withPage(log, async (page) => {
    for (const [name, times] of Object.entries({ close, wide })) {
      await page.getByRole("button", { name }).click();
      const bars = await page.locator("tr:has(+ .detail) .spark i").count();
      let all = 0;
      for (let bar = 0; bar < bars; bar++) {
        const [count, range] = await hover(page.locator(".detail .u-over"), (bar + 0.5) / bars);
        const [from, to] = [...range.matchAll(/([\d.]+) (.s)/g)].map(([, number, unit]) =>
          Math.round(number * { ns: 1, µs: 1e3, ms: 1e6 }[unit]),
        );
        assertShows(count, times.filter((ns) => ns >= from && ns < to).length);
        all += Number.parseInt(count, 10);
      }
      assert.equal(all, times.length);
      await page.getByRole("button", { name }).click();
    }
  });
});

/** 1 GB and 2 GFLOP in 1 ms, at this percentage of the peak bandwidth. */
function counted(name, percent, keys) {
  const counters = {
    "dram__bytes.sum": 1e9,
    "dram__bytes.sum.pct_of_peak_sustained_elapsed": percent,
    flop_count_sp: 2e9,
    flop_sp_efficiency: 4,
  };
  const definitions = Object.entries(counters).map(([counter, value]) => ({
    type: "counter",
    name: counter,
    combine: value > 100 ? "sum" : "mean",
  }));
  return [...definitions, kernel(name, 0, 1e6, { counters, ...keys })];
}

test("kernels at one point of the roofline have dots of their own, which lead to their rows", () => {
  const [add, mul] = ["Add", "Mul"].map((op) => `vectorized_elementwise_kernel<${op}Functor>`);
  return withPage([...counted(add, 50), ...counted(mul, 50)], async (page) => {
    // At half of 2 TB/s: 2 TFLOP/s under a roof of 4. So few counters show no limiter.
    const row = [`1${add}`, "50.0%", "–", "fp32", "2", "2.00 TFLOP/s"];
    assert.deepEqual((await cells(page, "roofline"))[0], row);
    const dots = page.locator("#roofline .u-over .dot");
    assert.equal((await hover(dots.first(), 0.5))[0], add);
    assert.equal((await hover(dots.last(), 0.5))[0], mul);
    await dots.last().click();
    assert.equal(await page.locator(":focus[aria-expanded=true]").textContent(), mul);
    assert.match(await page.locator(".counters").textContent(), /sp2,000,000,0001 launch/);
  });
});

test("one kernel on two models of GPU is under the roof of each", () => {
  const on = (proc, name, percent) => [
    processLine({ proc, host: proc }),
    { type: "device", device: 0, name },
    ...counted("saxpy", percent),
    endLine,
  ];
  return withPage([...on("a", "Fast", 25), ...on("b", "Slow", 50)], async (page) => {
    assert.deepEqual(await page.locator("#roofline h3").allTextContents(), ["Fast", "Slow"]);
    const notes = await page.locator("#roofline > p").allTextContents();
    assert.deepEqual(
      notes.map((text) => text.match(/\((.*)\)/)[1]),
      ["4.00 TB/s", "2.00 TB/s"],
    );
    assert.deepEqual(
      (await cells(page, "roofline")).map((row) => row[1]),
      ["25.0%", "50.0%"],
    );
  });
});

test("the only kernel faulted: the page has it and its error, and no time for it", () => {
  const error = "CUDA_ERROR_ILLEGAL_ADDRESS";
  const launch = { name: "scatter", launch_ns: 1e6, cpu_ns: 9e3, thread: 1, stream: 7 };
  const log = [
    processLine(),
    { type: "note", level: "error", code: "gpu_fault", text: `the GPU faulted (${error})` },
    { type: "unfinished", reason: "fault", id: 1, ...launch },
    { ...endLine, time_ns: 3e6 },
  ];
  return withPage(log, async (page) => {
    const header = await page.locator("header").textContent();
    assert.match(header, new RegExp(error));
    assert.doesNotMatch(header, /no kernel launches|GPU busy/);
    const row = ["scatter", "the GPU faulted", "7", "1.000 ms"];
    assert.deepEqual(await cells(page, "unfinished"), [row]);
    assert.deepEqual((await hover(page.locator(".stream canvas"), 0.5)).slice(0, 4), [
      "(never ended) scatter",
      "The GPU faulted before it ended",
      "Its start and its time were not measured",
      "launched at 1.00 ms",
    ]);
  });
});

test("an old log shows its occupancy and host time, and what could not be judged", () => {
  const text =
    "# CUDA_PROFILE_LOG_VERSION 2.0\nmethod,gputime,cputime,occupancy\n" +
    "method=[ relax ] gputime=[ 250.016 ] cputime=[ 281.000 ] occupancy=[ 0.333 ]\n";
  return withPageOf(written(text), async (page) => {
    await page.getByRole("button", { name: "relax" }).click();
    assert.match(await page.locator(".detail").textContent(), /Host time281 µs.*Occupancy33.3%/);
    const findings = await page.locator("#findings").textContent();
    assert.match(findings, /idle time and its causes could not be judged/);
    assert.doesNotMatch(findings, /stands out/);
  });
});

test("names stay text", () => {
  const plain = ["</script><script>alert(1)</script>", "<!--<script>", '<img src=x onerror="f()">'];
  const spelled = { "a\nb\u001b[31m\u202e": "a\\nb\\u001b[31m\\u202e", "=1+'$&": "=1+'$&" };
  const all = [...plain, ...Object.keys(spelled), "<".repeat(65_536)];
  const log = [
    processLine({ command: [plain[0]], host: plain[2] }),
    ...all.map((name, i) => kernel(name, i * 1e6, 1e6 - i)),
    { type: "range", name: plain[2], start_ns: 0, cpu_ns: 6e6 },
    { type: "note", level: "warning", code: "x", text: plain[2] },
    endLine,
  ];
  return withPage(log, async (page) => {
    const cut = `${"<".repeat(93)}…${"<".repeat(46)}`;
    assert.deepEqual(await names(page), [...plain, ...Object.values(spelled), cut]);
    assert.equal(await page.locator("h1").textContent(), plain[0]);
    assert.equal((await hover(page.locator(".stream canvas"), 0.1))[0], plain[0]);
    assert.equal((await hover(page.locator(".ranges canvas"), 0.1))[0], plain[2]);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 1280);
  });
});

for (const [what, log] of Object.entries({ bytes: [], launches: [processLine(), endLine] })) {
  test(`a log with no ${what} gives a page that says so`, () =>
    withPage(log, (page) => page.getByText("The log has no kernel launches.").waitFor()));
}

test("launches with no times are counted, and the page says why none is drawn", () =>
  withPage([kernel("k", 0, 0)], async (page) => {
    assert.match(await page.locator(".caution").textContent(), /^No launch has both a start/);
    assert.deepEqual((await cells(page, "kernels"))[0].slice(1, 5), ["–", "–", "1", "–"]);
  }));

test("the page follows the system from dark to light", () => {
  const use = async (page) => {
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const ink = () => inkAt(page.locator(".navigator canvas"), 0.5);
    assert.deepEqual([await paper(), await ink()], ["rgb(17, 20, 25)", [0x62, 0xa5, 0xff, 255]]);
    await page.emulateMedia({ colorScheme: "light" });
    assert.deepEqual([await paper(), await ink()], ["rgb(244, 245, 247)", [0x24, 0x68, 0xc8, 255]]);
  };
  return withPage([kernel("k", 0, 6e6)], use, { colorScheme: "dark" });
});

test("whole graphs have a table, and count as launches", () => {
  const graph = (number, start, ns) => kernel("graph", start, ns, { type: "graph", graph: number });
  const log = [processLine(), graph(1, 0, 1e6), graph(2, 1e6, 6e6), graph(1, 7e6, 1e6), endLine];
  return withPage(log, async (page) => {
    assert.deepEqual(await cells(page, "graphs"), [
      ["graph 2", "75.0%", "6.00 ms", "1", "6.00 ms", "6.00 ms", "6.00 ms"],
      ["graph 1", "25.0%", "2.00 ms", "2", "1.00 ms", "1.00 ms", "1.00 ms"],
    ]);
    assert.equal(await page.locator("header .caution").count(), 0);
  });
});
