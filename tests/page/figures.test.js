// Each table of a real log's page against report --json.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { build, folder, gpuprofile, pageOf, pathOf, recorded } from "./logs.js";
import { assertShows, hover, withPageOf } from "./pages.js";

const sum = (rows, key) => rows.reduce((all, row) => all + row[key], 0);
const shareOf = (key, rows) => (row) => row[key] / sum(rows, key);
const orDash = (key) => (row) => row[key] || null;
const times = (rows) => ({
  Share: shareOf("total_ns", rows),
  Total: "total_ns",
  Count: "count",
  Mean: "mean_ns",
});

/** For each section: the JSON's rows in the page's order, and what each column must show. */
function expectedOf(report) {
  const { kernels, copies, graphs, idle, classes, lines, no_line, processes } = report;
  const onOneClock = (key) => (row) =>
    row[key] + processes.find(({ process_index }) => process_index === row.process_index).shift_ns;
  const steps = ["kinds", "outliers", "warm_up"].flatMap((key) =>
    report.steps.flatMap((all) => all[key].map((one) => ({ ...all, ...(one.typical ?? one) }))),
  );
  const byCost = lines.toSorted((a, b) => b.gpu_ns + b.idle_ns - a.gpu_ns - a.idle_ns);
  return {
    kernels: [kernels, { Kernel: "name", ...times(kernels), p50: "p50_ns", p99: "p99_ns" }],
    copies: [copies, { ...times(copies), Size: "bytes", Bandwidth: "bytes_per_second" }],
    graphs: [graphs, times(graphs)],
    idle: [idle, { Cause: "cause", Share: shareOf("total_ns", idle), Total: "total_ns" }],
    classes: [classes, { Class: "name", Share: shareOf("total_ns", classes), Total: "total_ns" }],
    gaps: [report.gaps, { Idle: "idle_ns", At: onOneClock("start_ns"), Cause: "cause" }],
    steps: [
      steps,
      {
        Step: "step",
        At: onOneClock("start_ns"),
        Time: "time_ns",
        Busy: (step) => step.busy_ns / step.time_ns,
        Operations: "operations",
      },
    ],
    lines: [
      byCost,
      {
        Line: ({ file, line }) => `${file.split("/").at(-1)}:${line}`,
        "Of GPU time": (row) => row.gpu_ns / sum([...lines, no_line], "gpu_ns") || null,
        "GPU time": orDash("gpu_ns"),
        Count: orDash("count"),
        ...(sum([...lines, no_line], "idle_ns") > 0 && { Idle: orDash("idle_ns") }),
      },
    ],
    ranks: [
      processes.length > 1 ? processes : [],
      {
        Computing: "compute_ns",
        Communicating: "communication_ns",
        "Both at once": "overlap_ns",
        Idle: "idle_ns",
      },
    ],
    collectives: [
      report.collectives,
      {
        Call: "op",
        Size: "bytes",
        Count: "count",
        Total: orDash("total_ns"),
        Waiting: "wait_ns",
        "Bus bandwidth": "bus_bytes_per_second",
      },
    ],
    memory: [
      report.memory,
      { Peak: ({ peak }) => peak.bytes, Allocations: "allocations", Frees: "frees" },
    ],
    health: [
      report.health,
      {
        "SM clock": ({ sm_mhz }) => sm_mhz.min,
        "Mean power": ({ power_mw }) => power_mw.mean / 1e3,
        Hottest: ({ temperature_c }) => temperature_c.max,
        Energy: "energy_mj",
        Throttled: "throttled",
      },
    ],
    limits: [
      report.limits,
      { Kernel: "kernel", Memory: "memory_share", Compute: "compute_share", Limiter: "limiter" },
    ],
    roofline: [
      report.roofline.filter((row) => row.flops_per_byte > 0),
      { Kernel: "kernel", "FLOP/B": "flops_per_byte", Rate: "flops_per_second" },
    ],
  };
}

/** All rows, each as its cells' texts by their columns' titles. */
async function rowsIn(page, section) {
  const more = page.locator(`#${section} .table > button:visible`);
  if ((await more.count()) > 0) await more.click();
  const rowOf = (rows) =>
    rows.map((row) =>
      Object.fromEntries([...row.cells].map((c) => [c.dataset.title, c.textContent])),
    );
  return page.locator(`#${section} tbody tr`).evaluateAll(rowOf);
}

/** Returns the sections that it checked. */
async function checkTables(page, sections) {
  const checked = [];
  for (const [section, [expected, columns]] of Object.entries(sections)) {
    const rows = await rowsIn(page, section);
    if (section === "classes" && rows.length === 0) continue;
    assert.equal(rows.length, expected.length, section);
    if (rows.length > 0) checked.push(section);
    rows.forEach((row, place) => {
      for (const [title, key] of Object.entries(columns)) {
        const value = typeof key === "function" ? key(expected[place]) : expected[place][key];
        // A long name is cut to the words that set it apart.
        if (typeof value !== "string") assertShows(row[title], value);
        else if (value.length <= 140) assert.ok(row[title].includes(value), `${section}: ${value}`);
      }
    });
  }
  return checked;
}

const sectionsOf = {
  lightning_host_metric: "kernels copies idle classes gaps steps lines memory health",
  jax_changing_lengths: "kernels copies idle classes gaps steps lines memory health",
  "kernels/full": "kernels copies idle gaps memory health limits roofline",
  "jobs/fsdp_slower":
    "kernels copies idle classes gaps steps lines ranks collectives memory health",
};

for (const [name, sections] of Object.entries(sectionsOf)) {
  test(`each figure of ${name} is that of report --json`, () =>
    withPageOf(recorded(name), async (page, report) => {
      assert.equal((await checkTables(page, expectedOf(report))).join(" "), sections);
      assertShows(
        await page.locator("#busy strong").textContent(),
        report.busy_ns / report.span_ns,
      );
      const texts = await page.locator(".finding > p").allTextContents();
      assert.deepEqual(texts.toSorted(), report.findings.map(({ text }) => text).toSorted());
    }));
}

test("operators and ranges are those of report --by", () => {
  const log = pathOf("../corpus/recorded/other_profilers/stacks.json.gz");
  const by = (view) => JSON.parse(gpuprofile("report", "--json", "--by", view, log));
  const columns = { "GPU time": "gpu_ns", Count: "count" };
  const sections = {
    operators: [by("operator").operators, { Operator: "name", ...columns }],
    ranges: [
      by("range").ranges.filter(({ operations }) => operations > 0),
      { Range: "name", ...columns, Operations: "operations", "Host time": "cpu_ns" },
    ],
  };
  return withPageOf(pageOf(log), async (page) =>
    assert.deepEqual(await checkTables(page, sections), ["operators", "ranges"]),
  );
});

async function checkEstimates(page, report) {
  assert.match((await checkTables(page, expectedOf(report))).join(" "), /^kernels .*idle/);
  assert.ok(report.estimated);
  assert.match(await page.locator("#busy strong").textContent(), /^~/);
  const kernels = await rowsIn(page, "kernels");
  report.kernels.forEach(({ estimated, error_ns }, place) => {
    for (const title of ["Share", "Total", "Mean"]) {
      assert.equal(kernels[place][title].startsWith("~"), estimated > 0 || error_ns > 0, title);
    }
  });
  for (const row of [...(await rowsIn(page, "idle")), ...(await rowsIn(page, "classes"))]) {
    assert.match(row.Total, /^~/);
  }
  assert.match((await hover(page.locator(".summarised canvas"), 0.5, 0.9))[2], /^~.* busy$/);
}

test("a real site log's figures are marked as estimates", () =>
  withPageOf(recorded("site/mixed_frameworks"), async (page, report) => {
    await checkEstimates(page, report);
    assert.match(await page.locator("#idle").textContent(), /Idle or unknown for ~/);
    assert.match(await page.locator("#lines").textContent(), /With no line: ~/);
  }));

test("so are those that the site preset makes of the simulated GPU", () => {
  const log = join(folder, "site.jsonl");
  const program = [join(build, "tests/programs/fake/patterns"), "bursty", "1"];
  gpuprofile("run", "--quiet", "--config", "site", "--log", log, "--", ...program);
  return withPageOf(pageOf(log), checkEstimates);
});

test("a kernel opens to its registers, shared memory, occupancy and host time", () =>
  withPageOf(recorded("lightning_host_metric"), async (page, { kernels: [first] }) => {
    await page.locator("#kernels td button").first().click();
    const fact = (name) => page.locator(`.detail dt:text-is("${name}") + dd`).textContent();
    assertShows(await fact("Registers"), first.regs);
    assertShows(await fact("Shared memory"), first.smem_bytes);
    assertShows(await fact("Occupancy"), first.occupancy);
    assertShows(await fact("Host time"), first.mean_cpu_ns);
  }));

test("the steady loop's tables are those that the text report leads with", () => {
  const made = recorded("lightning_host_metric");
  const text = gpuprofile("report", made.log);
  return withPageOf(made, async (page) => {
    await page.getByLabel("What the tables are of").selectOption("loop");
    assert.ok(
      text.includes(
        `GPU busy ${await page
          .locator("#loop dd")
          .textContent()
          .then((all) => all.split("% ")[1])} in`,
      ),
    );
    for (const [section, name] of [
      ["kernels", "Kernel"],
      ["classes", "Class"],
      ["copies", "Copy"],
    ]) {
      const [first] = await rowsIn(page, section);
      const figures = [first[name], first.Share, first.Total, first.Count].map((one) => one.trim());
      const isThere = (line) => figures.every((figure) => line.includes(figure));
      assert.ok(text.split("\n").some(isThere), figures.join());
    }
  });
});

test("the flame graph holds all GPU time and all idle time of a known cause", () =>
  withPageOf(recorded("lightning_host_metric"), async (page, { lines, no_line }) => {
    const caption = () => page.locator("#flames .caption").textContent();
    const [onGpu, idle] = (await caption()).split(", ");
    assertShows(onGpu, sum([...lines, no_line], "gpu_ns"));
    assertShows(idle, sum([...lines, no_line], "idle_ns"));
    // It calls nothing of the user's, so all that is below it is its own.
    const line = lines.find((row) => row.function === "median_rank" && row.gpu_ns > 0);
    await page.getByLabel("What the flame graph shows").selectOption("idle");
    await page.getByRole("button", { name: `:${line.line} in median_rank: ` }).click();
    assertShows((await caption()).split(": ")[1], line.idle_ns);
    await page.locator("#flames .caption a").click();
    assert.match(await page.locator("#lines :focus").textContent(), /in median_rank/);
  }));
