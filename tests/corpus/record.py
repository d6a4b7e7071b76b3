#!/usr/bin/env python3
"""Records the corpus on this machine's GPU: each program's log, and its step's time with the
profiler, without it, and once mended."""

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CORPUS = Path(__file__).resolve().parent
PROGRAMS = sorted(
    path for path in (CORPUS / "programs").iterdir() if path.is_file() and path.stem != "trial"
)
TIMEOUT_S = 120


def command_for(program, scratch):
    if program.suffix == ".py":
        return [sys.executable, "-B", program.name]
    built = scratch / program.stem
    subprocess.run(["nvcc", "-O2", "-arch=native", "-o", built, program], check=True)
    return [built]


def start(command, folder):
    """Each run compiles for itself, whatever ran before."""
    folder.mkdir()
    caches = ("TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH")
    with (folder / "errors").open("w") as errors:
        return subprocess.Popen(
            [*command, "--turns"],
            cwd=CORPUS / "programs",
            env=os.environ | dict.fromkeys(caches, str(folder / "cache")),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )


def take_turn(process, folder):
    try:
        output, _ = process.communicate("go\n", timeout=TIMEOUT_S)
    finally:
        process.kill()
    if process.returncode != 0:
        raise subprocess.SubprocessError((folder / "errors").read_text()[-1500:])
    return next(json.loads(line) for line in output.splitlines() if line.startswith("{"))


def neutral_path(path):
    """The part that says which code it is, and not where this machine keeps it."""
    if package := re.search(r"/(?:site|dist)-packages/(.*)", path):
        return f"/site-packages/{package[1]}"
    if standard := re.search(r"/lib/python3[.\d]*/(.*)", path):
        return f"/python/{standard[1]}"
    if header := re.search(r"/targets/.*", path):
        return f"/cuda{header[0]}"
    return f"/corpus/{Path(path).name}" if path.startswith("/") else path


def neutral(record):
    """With nothing that names this machine, its GPU or its user."""
    for key in record.keys() & {"source_file", "path", "cupti"}:
        record[key] = neutral_path(record[key])
    if "files" in record:
        record["files"] = [neutral_path(path) for path in record["files"]]
    if record["type"] == "process":
        words = [word for word in record["command"] if word != "--turns"]
        # Its start would include the wait for its turn.
        for key in ("user", "uid", "settings", "start_ns"):
            record.pop(key, None)
        record |= {"host": "node", "command": [Path(word).name for word in words]}
    if record["type"] == "device":
        del record["uuid"]
    if "proc" in record:
        record["proc"] = "recorded"
    return record


def save_log(folder, saved):
    """Only that of the process which did the work. Returns the GPU's name."""
    log = max(folder.glob("*.jsonl"), key=lambda path: path.stat().st_size)
    records = [neutral(json.loads(line)) for line in log.read_text().splitlines()]
    text = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    saved.write_bytes(gzip.compress(text.encode(), mtime=0))
    return next(record["name"] for record in records if record["type"] == "device")


def start_runs(program, scratch, tool):
    command = command_for(program, scratch)
    log = scratch / f"{program.stem}.profiled/%p.jsonl"
    ways = {"profiled": [tool, "run", "--quiet", "--log", log, "--", *command], "bare": command}
    if "healthy" not in program.stem:
        ways["mended"] = [*command, "--mended"]
    folders = {way: scratch / f"{program.stem}.{way}" for way in ways}
    runs = {way: (start(ways[way], folders[way]), folders[way]) for way in ways}
    for process, _ in runs.values():
        process.stdout.readline()
    return runs


def record(program, runs, output):
    results = {way: take_turn(*run) for way, run in runs.items()}
    gpu = save_log(runs["profiled"][1], output / f"{program.stem}.jsonl.gz")
    measured = {"gpu": gpu, "steps": results["bare"]["steps"]}
    measured |= {f"{way}_step_ns": result["step_ns"] for way, result in results.items()}
    (output / f"{program.stem}.json").write_text(json.dumps(measured, indent=2) + "\n")
    return measured


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM", help="default: all")
    parser.add_argument("--tool", default="gpuprofile", help="the command to record with")
    parser.add_argument("--output", type=Path, default=CORPUS / "recorded")
    options = parser.parse_args()
    if unknown := set(options.names) - {program.stem for program in PROGRAMS}:
        parser.error(f"no program named {', '.join(sorted(unknown))}")
    chosen = [each for each in PROGRAMS if not options.names or each.stem in options.names]
    options.output.mkdir(exist_ok=True)
    failed = False
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        started = list(pool.map(lambda each: start_runs(each, Path(scratch), options.tool), chosen))
        for program, runs in zip(chosen, started, strict=True):
            try:
                print(program.stem, record(program, runs, options.output), flush=True)
            except subprocess.SubprocessError as error:
                print(program.stem, "failed:", error, flush=True)
                failed = True
                for process, _ in runs.values():
                    process.kill()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
