// The page within the frame that a notebook shows it in.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, folder, recorded } from "./logs.js";
import { withPageOf } from "./pages.js";

function cellOutputFor(log) {
  const script = "import gpuprofile, sys; print(gpuprofile.report(sys.argv[1])._repr_html_())";
  const env = { ...process.env, PYTHONPATH: join(build, "python"), PYTHONUTF8: "1" };
  return execFileSync("python3", ["-B", "-c", script, log], { env, maxBuffer: Infinity });
}

test("its links work inside a notebook's sandboxed frame", () => {
  const html = join(folder, "notebook.html");
  writeFileSync(
    html,
    `<meta charset="utf-8">${cellOutputFor(recorded("lightning_host_metric").log)}`,
  );
  return withPageOf({ html }, async (page) => {
    const frame = page.frameLocator("iframe");
    await frame.getByRole("link", { name: "See it on the timeline" }).first().click();
    await frame.locator("#inspector").getByText("Idle: host").waitFor();
  });
});
