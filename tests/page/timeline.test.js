import assert from "node:assert/strict";
import { test } from "node:test";
import { painted } from "./browser.js";
import { endLine, kernel, processLine } from "./logs.js";
import { cells, hover, inkAt, picked, pointIn, press, shown, tooltip, withPage } from "./pages.js";

// 6 ms: first from 0 to 1, second from 2 to 4, and third from 5 to 6.
const three = [
  processLine(),
  kernel("first", 0, 1e6),
  kernel("second", 2e6, 2e6),
  kernel("third", 5e6, 1e6),
  endLine,
];
const stream = (page) => page.locator(".stream canvas");

test("a launch is painted at its time, and hovering names it", () =>
  withPage(three, async (page) => {
    assert.equal((await inkAt(stream(page), 0.55))[3], 255);
    assert.equal((await inkAt(stream(page), 0.26))[3], 0);
    const lines = ["second", "2.00 ms on the GPU", "from 2.00 ms", "GPU 0, stream 7"];
    assert.deepEqual(await hover(stream(page), 0.55), lines);
    assert.deepEqual(await hover(stream(page), 0.26), []);
  }));

test("the mouse zooms about the pointer, pans, fits a launch and picks a stretch", () =>
  withPage(three, async (page) => {
    const drag = async (locator, from, to) => {
      await page.mouse.move(...(await pointIn(locator, from)));
      await page.mouse.down();
      await page.mouse.move(...(await pointIn(locator, to)), { steps: 3 });
      await page.mouse.up();
    };
    await hover(stream(page), 0.5);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -200);
    await page.keyboard.up("Control");
    await page.getByText("3.00 ms from 1.50 ms").waitFor();
    assert.equal((await inkAt(stream(page), 0.26))[3], 255);

    await drag(stream(page), 0.75, 0.25);
    assert.equal(await shown(page), "3.00 ms from 3.00 ms");
    await page.mouse.dblclick(...(await pointIn(stream(page), 0.9)));
    assert.equal(await shown(page), "1.50 ms from 4.50 ms");
    await drag(page.locator(".navigator canvas"), 0.25, 0.75);
    assert.equal(await shown(page), "3.00 ms from 1.50 ms");
    await page.getByText("Whole run", { exact: true }).click();
    assert.match(await shown(page), /^6.00 ms from 0/);
  }));

test("keys zoom, pan, read launches and open a kernel", () =>
  withPage(three, async (page) => {
    await page.locator(".lanes").focus();
    await press(page, "+", "ArrowRight");
    assert.equal(await shown(page), "3.00 ms from 2.10 ms");
    await press(page, "0", "n", "n", "n", "p");
    assert.equal((await tooltip(page))[0], "second");
    await press(page, "Enter");
    assert.match(await page.locator(":focus[aria-expanded=true]").textContent(), /second/);
    await press(page, "/", "t", "h");
    assert.equal(await page.locator("#kernels output").textContent(), "1 of 3 kernels: 1.00 ms");
  }));

test("after a zoom or a pan, the cursor comes to the view, and not the view to the cursor", () => {
  const busy = Array.from({ length: 100 }, (_, i) => kernel(`k${i}`, i * 1e8, 9e7));
  return withPage([...busy, kernel("far", 0, 1e6, { stream: 9 })], async (page) => {
    await page.getByRole("button", { name: "Zoom in" }).click({ clickCount: 4 });
    await page.locator(".lanes").focus();
    const view = await shown(page);
    for (const key of ["n", "ArrowDown", "ArrowUp", "ArrowDown"]) {
      await press(page, key);
      assert.equal(await shown(page), view, key);
    }
    assert.match((await picked(page))[0], /^k4\d$/);
    await press(page, ...Array(10).fill("ArrowRight"));
    const later = await shown(page);
    await press(page, "n");
    assert.equal(await shown(page), later);
    // A zoom by keys is about the cursor.
    const [name] = await picked(page);
    await press(page, "+", "+", "+", "+", "+", "+");
    assert.equal((await hover(stream(page).first(), 0.5))[0], name);
  });
});

test("the tooltip follows what is scrolled under the pointer", () =>
  withPage(three, async (page) => {
    await page.getByRole("button", { name: "Zoom in" }).click();
    assert.equal((await hover(stream(page), 0.7))[0], "second");
    await page.mouse.wheel(2000, 0);
    await page.getByText("3.00 ms from 3.00 ms").waitFor();
    assert.equal((await tooltip(page))[0], "third");
  }));

test("a copy tells its size, and a call that failed its error", () => {
  const copy = { type: "copy", bytes: 2 ** 21, from: "pageable", to: "device" };
  const call = { type: "call", name: "cuMemAlloc", kind: "alloc", start_ns: 0, cpu_ns: 1e6 };
  const log = [
    kernel("memcpyHtoD", 0, 1e6, copy),
    { ...call, bytes: 2 ** 40, error: "CUDA_ERROR_OUT_OF_MEMORY" },
  ];
  return withPage(log, async (page) => {
    assert.equal((await hover(stream(page), 0.5))[2], "2.00 MiB, pageable to device, 2.10 GB/s");
    assert.deepEqual((await hover(page.locator(".calls canvas"), 0.5)).slice(2, 4), [
      "Failed: CUDA_ERROR_OUT_OF_MEMORY",
      "1.00 TiB",
    ]);
  });
});

test("counters and power break off where nothing was read", () => {
  const seconds = [0, 1, 2, 3, 7, 8, 9];
  const readings = seconds.flatMap((second) => [
    { type: "sample", start_ns: second * 1e9, span_ns: 1e9, device: 0, counters: { active: 5 } },
    // Health lines come a little early or late.
    { type: "health", time_ns: second * 1e9 + (second % 2) * 1e8, device: 0, power_mw: 2e5 },
  ]);
  return withPage([kernel("k", 0, 1e10), ...readings], async (page) => {
    for (const [number, text] of ["5", "200"].entries()) {
      const chart = page.locator(".counter .chart").nth(number);
      const inkDown = async (across) => {
        const downs = Array.from({ length: 8 }, (_, pixel) => (pixel + 0.5) / 36);
        let ink = 0;
        for (const down of downs) ink += (await inkAt(chart.locator("canvas"), across, down))[3];
        return ink;
      };
      for (const [across, isRead] of [
        [0.35, true],
        [0.55, false],
        [0.75, true],
      ]) {
        assert.equal((await hover(chart, across))[1], `GPU 0: ${isRead ? text : "not read"}`);
        assert.equal((await inkDown(across)) > 0, isRead);
      }
    }
  });
});

test("quiet threads start folded, and the GPU stays in sight above the others", () => {
  const launches = Array.from({ length: 200 }, (_, i) =>
    kernel(`k${i}`, i * 1e4 + 5e3, 4e3, { launch_ns: i * 1e4, cpu_ns: 3e3, thread: 99 }),
  );
  const ranges = Array.from({ length: 20 }, (_, thread) => [
    { type: "range", name: "compile", start_ns: 0, cpu_ns: 2e6, thread },
    { type: "range", name: "pass", start_ns: 0, cpu_ns: 1e6, thread },
  ]);
  return withPage([...launches, ...ranges.flat()], async (page) => {
    const titles = () => page.locator(".title button:visible").allTextContents();
    assert.deepEqual(await titles(), ["GPU 0", "thread 99", "20 quiet threads"]);
    await page.locator(".lanes").focus();
    await press(page, "n", "ArrowDown", "ArrowDown");
    assert.equal((await tooltip(page))[0], "20 quiet threads");
    await press(page, "Enter", ...Array(40).fill("ArrowDown"));
    assert.match((await picked(page)).at(-1), /^thread 19, NVTX/);
    assert.ok((await page.locator(".lanes").evaluate((area) => area.scrollTop)) > 200);
    assert.equal((await hover(stream(page), 0.504))[1], "4.00 µs on the GPU");
    await press(page, "f");
    assert.equal(await page.locator(".folded > .title").textContent(), "thread 19");
  });
});

test("kernels that overlap on one stream are both visible", () =>
  withPage([kernel("long", 0, 6e6), kernel("within", 2e6, 2e6)], async (page) => {
    assert.equal((await hover(stream(page), 0.5, 0.25))[0], "long");
    assert.equal((await hover(stream(page), 0.5, 0.75))[0], "within");
  }));

test("a hung kernel lasts from when its stream was free until its process was last seen", () => {
  const stall = (name, id) => ({
    type: "unfinished",
    name,
    id,
    launch_ns: 1e9,
    device: 0,
    stream: 7,
  });
  const last = { type: "heartbeat", time_ns: 60e9 };
  const log = [stall("slow", 1), kernel("slow", 0, 2e9, { id: 1 }), stall("hung", 2), last];
  return withPage(log, async (page) => {
    assert.match(await shown(page), /^60.0 s from 0/);
    const lines = ["(never ended) hung", "It had not ended when its process was last seen"];
    assert.deepEqual((await hover(stream(page), 0.9)).slice(0, 2), lines);
    assert.equal((await hover(stream(page), 0.025))[0], "slow");
  });
});

test("ranges, calls, launch calls, copies and sampled counters have lanes", () => {
  const samples = [0, 1, 2, 3, 4, 5].map((ms) => ({
    type: "sample",
    start_ns: ms * 1e6,
    span_ns: 1e6,
    device: 0,
    counters: { dram_read_bytes: ms * 1e6, sm_active: ms * 10 },
  }));
  const log = [
    processLine(),
    { type: "counter", name: "dram_read_bytes", unit: "byte", combine: "sum" },
    { type: "counter", name: "sm_active", unit: "percent", combine: "mean" },
    { type: "range", name: "inner", start_ns: 0, cpu_ns: 2e6, thread: 1, ranges: ["outer"] },
    { type: "range", name: "outer", start_ns: 0, thread: 1 },
    { type: "call", name: "cuCtxSynchronize", kind: "wait", start_ns: 3e6, cpu_ns: 3e6, thread: 1 },
    kernel("k", 2e6, 1e6, { launch_ns: 1e6, cpu_ns: 5e5, thread: 1 }),
    kernel("memcpyHtoD", 4e6, 1e6, { type: "copy", stream: 9 }),
    ...samples,
    endLine,
  ];
  return withPage(log, async (page) => {
    const said = async (selector, ...at) =>
      (await hover(page.locator(selector), ...at)).slice(0, 2).join(": ");
    assert.equal(
      await said(".ranges canvas", 0.9, 0.25),
      "(never ended) outer: Open for at least 6.00 ms",
    );
    assert.equal(await said(".ranges canvas", 0.1, 0.75), "inner: 2.00 ms on the host");
    assert.equal(await said(".calls canvas", 0.9), "cuCtxSynchronize: 3.00 ms on the host");
    assert.equal(await said(".launches canvas", 0.2), "k: 500 µs to launch it");
    assert.equal(await said(".stream canvas >> nth=1", 0.75), "memcpyHtoD: 1.00 ms on the GPU");
    assert.equal(await said(".counter .chart >> nth=0", 0.6), "dram_read_bytes: GPU 0: 3.00 GB/s");
    assert.equal(await said(".counter .chart >> nth=1", 0.6), "sm_active: GPU 0: 30%");
  });
});

test("the map lines ranks up by their epochs, and shows who waits for whom", () => {
  const rank = (number, epoch_ns, ...work) => [
    processLine({ proc: `r${number}`, rank: number, world_size: 2, host: "n", epoch_ns }),
    ...work,
    endLine,
  ];
  const log = [
    ...rank(0, 1e9, kernel("work", 0, 2e6), kernel("ncclAllReduce", 2e6, 4e6)),
    ...rank(1, 1e9 + 1e6, kernel("work", 0, 4e6), kernel("ncclAllReduce", 4e6, 1e6)),
  ];
  return withPage(log, async (page) => {
    assert.deepEqual(await page.locator(".process > .title").allTextContents(), [
      "rank 0 (pid 42 on n)",
      "rank 1 (pid 42 on n), started CUDA at 1.00 ms",
    ]);
    const map = page.locator("#ranks canvas[role=img]");
    const said = async (...at) => (await hover(map, ...at)).slice(1, -1).join(", ");
    assert.equal(await said(0.1, 0.75), "idle");
    assert.equal(await said(0.25, 0.75), "100% computing");
    assert.equal(await said(0.75, 0.25), "100% in a collective");
    assert.match(await said(0.75, 0.75), /^100% computing, 100% waited for/);
    assert.equal(await said(0.95, 0.75), "100% in a collective");
    assert.deepEqual(await inkAt(map, 0.75, 0.75), [0xd4, 0x3d, 0x3d, 255]);
  });
});

test("a long log is thinned, but for its typical step and its slow one", () => {
  const log = [processLine()];
  for (let step = 0, now = 0; step < 300; step++) {
    for (let i = 0; i < 400; i++) {
      const ns = (step === 280 ? 5 : 1) * (1000 + (i % 4) * 100);
      const launch = { launch_ns: now - 5000, cpu_ns: 900, thread: 1 };
      log.push(kernel(`k${i}`, now, ns, launch));
      now += ns + 1000;
    }
  }
  return withPage([...log, endLine], async (page, report) => {
    assert.match(await page.locator("#thinned").textContent(), /359,999 events in 3 lanes/);
    assert.match(await page.locator("#launches").textContent(), /120,000 of 400 kernels, 140 ms/);
    const steps = (await cells(page, "steps")).map(([name]) => name);
    assert.deepEqual(steps, [`${report.steps[0].typical.step}, typical`, "280, slow"]);
    for (const link of await page.locator("#steps a").all()) {
      await link.click();
      for (const across of [0.06, 0.5, 0.94]) {
        assert.match((await hover(stream(page), across))[1], /^[\d.]+ µs on the GPU$/);
      }
      await page.mouse.click(...(await pointIn(stream(page), 0.5)));
      await page.getByText("Its launch call, 5.00 µs before").click();
      assert.equal((await picked(page))[1], "900 ns to launch it");
    }
    await page.getByRole("button", { name: "Whole run" }).click();
    await painted(page);
    const [title, times] = await hover(stream(page), 0.8);
    const [, busy, length] = times.match(/^([\d.]+) µs of launches, spread over ([\d.]+) µs$/);
    const count = Number(title.match(/^(\d+) launches, merged$/)[1]);
    assert.ok(busy >= count && busy <= 1.3 * count, times);
    assert.ok(Math.abs(length - busy - (count - 1)) < 0.2, times);
  });
});

test("among 200 ranks, the one that is blamed comes first in the map, the table and the lanes", () => {
  const log = Array.from({ length: 200 }, (_, rank) => [
    processLine({ proc: `r${rank}`, rank, world_size: 200, job: "1" }),
    ...Array.from({ length: 30 }, (_, i) => kernel("work", i * 2e6, rank === 150 ? 15e5 : 1e6)),
    endLine,
  ]);
  return withPage(log.flat(), async (page) => {
    assert.equal(
      await page.locator(".rank-labels > :first-child .charged").textContent(),
      "rank 150",
    );
    assert.match(
      (await hover(page.locator("#ranks canvas[role=img]"), 0.5, 0.02))[0],
      /^rank 150 /,
    );
    assert.match((await cells(page, "ranks"))[0][0], /^rank 150 .*waited for$/);
    assert.ok(
      (await page.locator(".process > .title").allTextContents())
        .slice(0, 2)
        .includes("rank 150 (pid 42)"),
    );
  });
});
