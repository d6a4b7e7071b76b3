// Makes pages with the built command, of made-up logs and of the corpus's.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
export const build = process.env.TEST_BUILD_DIR ?? pathOf("../../build");
export const folder = mkdtempSync(join(tmpdir(), "gpuprofile-page-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const processLine = (keys) => ({ type: "process", proc: "p", format: 1, pid: 42, ...keys });
export const endLine = { type: "end", kernels: 0, lost: 0 };
export function kernel(name, start_ns, gpu_ns, keys) {
  return { type: "kernel", name, start_ns, gpu_ns, device: 0, stream: 7, ...keys };
}

export const gpuprofile = (...words) =>
  execFileSync(join(build, "bin/gpuprofile"), words, {
    stdio: "pipe",
    encoding: "utf8",
    maxBuffer: Infinity,
  });

let pages = 0;

/** The path of the log's page as `html`, and from a run of its own, its JSON as `report`. */
export function pageOf(log, options = [], hasReport = true) {
  const html = join(folder, `page${pages++}.html`);
  gpuprofile("report", "--html", html, ...options, log);
  return { html, log, report: hasReport && JSON.parse(gpuprofile("report", "--json", log)) };
}

export function written(text, options) {
  const log = join(folder, "log");
  writeFileSync(log, text);
  return pageOf(log, options, text !== "");
}

export const madeUp = (records, options) =>
  written(records.map((record) => `${JSON.stringify(record)}\n`).join(""), options);

const known = new Map();

/** By its path in tests/corpus/recorded, without the ending. These logs are from real GPUs. */
export function recorded(name, ...options) {
  const key = [name, ...options].join(" ");
  const log = pathOf(`../corpus/recorded/${name}.jsonl.gz`);
  if (!known.has(key)) known.set(key, pageOf(log, options));
  return known.get(key);
}
