// Follows the page's links on real logs, as a reader would.
import assert from "node:assert/strict";
import { test } from "node:test";
import { painted } from "./browser.js";
import { recorded } from "./logs.js";
import { assertShows, cells, hover, inkAt, picked, press, shown, withPageOf } from "./pages.js";

const follow = (page, name) => page.getByRole("link", { name }).first().click();
const opened = (page) => page.locator(":focus[aria-expanded=true]").textContent();
const stateOf = (page) => new URLSearchParams(new URL(page.url()).hash.slice(1));

async function assertInSight(locator) {
  const { y, height } = await locator.boundingBox();
  assert.ok(y >= 0 && y + Math.min(height, 20) <= locator.page().viewportSize().height, `at ${y}`);
}

function assertViewHolds(page, { example }, { processes }) {
  const startNs = example.start_ns + processes[example.process].shift_ns;
  const [from, to] = ["from", "to"].map((key) => Number(stateOf(page).get(key)));
  assert.ok(from <= startNs && startNs + example.span_ns <= to && to - from < 3 * example.span_ns);
}

for (const width of [400, 800, 1400]) {
  for (const colorScheme of ["light", "dark"]) {
    test(`from a finding to its gap, its line, a launch and a row: ${width} px, ${colorScheme}`, () => {
      const use = async (page, report) => {
        const [finding] = report.findings;
        const line = `lightning_host_metric.py:${finding.where.line} in median_rank`;
        await follow(page, "See it on the timeline");
        await assertInSight(page.locator(".lane.idle"));
        assertViewHolds(page, finding, report);
        const [title, length] = await picked(page);
        assert.equal(title, "Idle: host");
        assertShows(length, finding.example.span_ns);
        assert.equal((await inkAt(page.locator(".lane.idle canvas"), 0.5))[3], 255);

        await page.locator("#inspector").getByRole("link", { name: line }).click();
        assert.equal(await opened(page), line);
        await assertInSight(page.locator(":focus"));
        await follow(page, "A launch of its work");
        await page.locator("#inspector .stack").getByText(line).waitFor();

        await page.getByRole("navigation").getByText("Kernels").click();
        await page.locator("#kernels td button").first().click();
        await follow(page, "A typical launch");
        const [name, time] = await picked(page);
        assert.equal(name, report.kernels[0].name);
        assert.ok(Math.abs((Number.parseFloat(time) * 1e3) / report.kernels[0].p50_ns - 1) < 0.02);
        await follow(page, "Its launch call");
        assert.match((await picked(page)).join(), new RegExp(`^${name},.* to launch it`));
        await follow(page, "Its work on the GPU");
        assert.deepEqual((await picked(page)).slice(0, 2), [name, time]);
        await follow(page, "Its kernel's row");
        assert.equal(await opened(page), name);

        // No name is cut, and nothing sticks out.
        const spills = (all) => all.filter((one) => one.scrollWidth > one.clientWidth + 1).length;
        assert.equal(await page.locator("html, .table, td.name").evaluateAll(spills), 0);
        const names = (await cells(page, "kernels")).map(([text]) => text);
        assert.deepEqual(
          names,
          report.kernels.slice(0, 15).map((kernel) => kernel.name),
        );
      };
      const options = { viewport: { width, height: 900 }, colorScheme };
      return withPageOf(recorded("lightning_host_metric"), use, options);
    });
  }
}

test("in a site's summaries, a line leads to its kernel's row, and Back to the line", () =>
  withPageOf(recorded("site/mixed_frameworks"), async (page, { kernels: [first] }) => {
    await page.locator("#lines").getByRole("button", { name: "unlike.py:24" }).click();
    await follow(page.locator("#lines"), first.name);
    assert.equal(await opened(page), first.name);
    await assertInSight(page.locator(":focus"));
    await page.goBack();
    await page.locator("#lines .detail a:focus").waitFor();
    assert.equal(await page.locator("td [aria-expanded=true]").textContent(), "unlike.py:24");
  }));

test("the same way by the keyboard alone, and back", () =>
  withPageOf(recorded("lightning_host_metric"), async (page) => {
    const focused = () => page.evaluate(() => document.activeElement.textContent);
    const tabTo = async (text) => {
      for (let presses = 0; !(await focused()).startsWith(text); presses++) {
        assert.ok(presses < 20, `Tab does not reach ${text}`);
        await press(page, "Tab");
      }
    };
    await tabTo("See it on the timeline");
    await press(page, "Enter");
    assert.equal((await picked(page))[0], "Idle: host");
    await tabTo("The work after");
    await press(page, "Enter");
    const [name] = await picked(page);
    await press(page, "l");
    assert.match((await picked(page))[1], /to launch it/);
    await press(page, "l", "Enter");
    assert.equal(await opened(page), name);
    await tabTo("lightning_host_metric.py:");
    const line = await focused();
    await press(page, "Enter");
    assert.equal(await opened(page), line);
    await tabTo("all");
    await press(page, "ArrowDown", "ArrowDown", "Enter");
    assert.match(await page.locator("#flames .caption a").textContent(), /in training_step/);
    assert.match(await focused(), /in training_step/);
  }));

test("the address holds the view: for Back, Forward, a reload and another reader", () =>
  withPageOf(recorded("lightning_host_metric"), async (page) => {
    const view = async () => [await shown(page), await picked(page)];
    const first = await view();
    await follow(page, "See it on the timeline");
    await follow(page, "The work after");
    await press(page, "+", "+");
    const zoomed = await view();
    assert.notDeepEqual(zoomed, first);
    await follow(page, "Its kernel's row");
    const row = await opened(page);

    await page.goBack();
    assert.deepEqual(await view(), zoomed);
    assert.equal(await page.locator("#kernels .detail").count(), 0);
    const shared = page.url();
    await page.goBack();
    await page.goBack();
    assert.deepEqual(await view(), first);
    assert.equal(await page.locator(":focus").textContent(), "See it on the timeline");
    for (let step = 0; step < 3; step++) await page.goForward();
    await page.reload();
    assert.equal(await opened(page), row);

    await page.goto("about:blank");
    await page.goto(shared);
    await painted(page);
    assert.deepEqual(await view(), zoomed);
    await assertInSight(page.locator(".lanes"));
  }));

test("an address that was mistyped or cut short still gives the page", () =>
  withPageOf(recorded("lightning_host_metric"), async (page) => {
    const file = page.url().split("#")[0];
    for (const hash of [
      "from=9e99&to=-1&mark=9.9.9&finding=77&at=nowhere",
      "from=abc&to=5&mark=0.0.length&finding=length&flame=9.x&measure=all&of=x",
      "at=lines&line=%3Cimg%3E:1&kernel=%E0%A4&source=__proto__&q=%00",
    ]) {
      await page.goto(`${file}#${hash}`);
      await painted(page);
      assert.match(await shown(page), /^[\d.]+ m?s from [\d.]+ m?s$/);
    }
  }));

test("each of the longest gaps and slow steps leads to its block", () =>
  withPageOf(recorded("jobs/ddp_host"), async (page, { gaps, steps }) => {
    for (const [place, gap] of gaps.slice(0, 5).entries()) {
      await page.locator("#gaps td[data-title=At] a").nth(place).click();
      const [title, length, ...rest] = await picked(page);
      assert.equal(title, `Idle: ${gap.cause}`);
      assertShows(length, gap.idle_ns);
      assert.match(rest.at(-1), new RegExp(`^rank ${gap.rank} `));
      const lines = await page.locator("#inspector h4 ~ div > a").allTextContents();
      const numbers = lines.map((text) => Number(text.match(/:(\d+)/)[1]));
      assert.deepEqual(
        numbers,
        gap.lines.slice(0, 3).map(({ line }) => line),
      );
    }
    await page.locator("#steps a").nth(1).click();
    const [title, time, busy] = await picked(page);
    assert.equal(title, `step ${steps[1].typical.step}`);
    assertShows(time, steps[1].typical.time_ns);
    assertShows(busy, steps[1].typical.busy_ns / steps[1].typical.time_ns);
  }));

/** For each rank, the share of the map's middle line that is in the colour of being waited for. */
function awaitedShares(canvas) {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
  return [0, 1, 2, 3].map((rank) => {
    const first = Math.floor(((rank + 0.5) * canvas.height) / 4) * canvas.width;
    let count = 0;
    for (let x = 0; x < canvas.width; x++) count += data[4 * (first + x) + 1] === 0x3d;
    return count / canvas.width;
  });
}

test("a late rank stands out at once, and its finding leads to its line", () =>
  withPageOf(recorded("jobs/ddp_host"), async (page, report) => {
    const shares = await page.locator("#ranks canvas[role=img]").evaluate(awaitedShares);
    assert.ok(shares[1] > 0.3 && [0, 2, 3].every((rank) => shares[rank] < 0.1), `${shares}`);
    assert.match((await cells(page, "ranks"))[1][0], /^rank 1 .*waited for$/);
    await follow(page, "See it on the timeline");
    assertViewHolds(page, report.findings[0], report);
    await page.locator("#example").getByText("in read_batch").click();
    assert.match(await opened(page), /in read_batch$/);
  }));

test("no rank of a healthy job is blamed", () =>
  withPageOf(recorded("jobs/ddp_healthy_1"), async (page) => {
    const shares = await page.locator("#ranks canvas[role=img]").evaluate(awaitedShares);
    assert.ok(Math.max(...shares) < 0.15, `${shares}`);
    assert.equal(await page.locator(".charged").count(), 0);
  }));

test("a hang is drawn as one, and its finding's times are the axis's", () =>
  withPageOf(recorded("jobs/ddp_missing"), async (page, report) => {
    const map = page.locator("#ranks canvas[role=img]");
    assert.equal((await hover(map, 0.6, 0.1))[1], "100% in a collective that never ended");
    assert.match((await hover(map, 0.6, 0.35))[1], /^100% waited for/);
    assert.match((await cells(page, "ranks"))[1][0], /never arrived$/);

    const [finding] = report.findings;
    await follow(page, "See it on the timeline");
    assertViewHolds(page, finding, report);
    const [from, to] = ["from", "to"].map((key) => Number(stateOf(page).get(key)));
    assertShows(finding.text.split("until ")[1], from + (to - from) / 4);
    // The rank launched nothing there, so its line has no time of its own.
    await page.locator("#inspector .stack a").first().click();
    assert.equal(await opened(page), `jobs.py:${finding.where.line} in run_rank`);

    await page.locator("#unfinished a").first().click();
    assert.match((await picked(page))[0], /^\(never ended\) nccl/);
  }));

test("JAX's typical step opens on its kernels, one key away", () =>
  withPageOf(recorded("jax_healthy_attention"), async (page, { kernels }) => {
    await page.getByRole("button", { name: "Typical step" }).click();
    await assertInSight(page.locator(".lane.stream").first());
    assert.ok((await page.locator(".title button:visible").count()) < 8);
    await press(page, "n");
    const [name] = await picked(page);
    assert.ok(kernels.some((kernel) => kernel.name === name) || name.startsWith("mem"), name);
  }));
