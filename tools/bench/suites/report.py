"""report beside DuckDB, and on one core beside all. Needs no GPU, and 4 GB in TMPDIR."""

import json
import os
import shutil
from pathlib import Path

from harness import Bench, WorkloadError
from made_logs import lines_of, race, write

# DuckDB counts the machine's cores, whatever its affinity mask is.
THREADS = "SET threads = 2;"
# Naming the columns spares DuckDB from guessing them, and is its fastest way.
QUERY = """
SELECT name, count(*) AS count, sum(gpu_ns)::BIGINT AS total_ns, quantile_disc(gpu_ns, 0.99) AS p99
FROM read_ndjson('{}', columns = {{type: 'VARCHAR', name: 'VARCHAR', gpu_ns: 'BIGINT'}})
WHERE type = 'kernel' GROUP BY name
"""


# The target for the use of many cores is set for this many.
MANY_CORES = 16


def on_cores(count: int, *command: str) -> list[str]:
    cores = sorted(os.sched_getaffinity(0))[:count]
    return ["taskset", "-c", ",".join(map(str, cores)), *command]


def totals(rows: list[dict[str, object]]) -> set[tuple[object, ...]]:
    return {(row["name"], row["count"], row["total_ns"]) for row in rows}


def check_totals(ours: Path, theirs: Path) -> None:
    if totals(json.loads(ours.read_text())["kernels"]) != totals(json.loads(theirs.read_text())):
        raise WorkloadError("the totals differ from DuckDB's")


def run(bench: Bench) -> None:
    duckdb = shutil.which("duckdb")
    if not duckdb:
        raise WorkloadError("duckdb is not on the PATH; conda-forge has it as duckdb-cli")
    with bench.folder() as folder:
        small, large = folder / "small.jsonl", folder / "large.jsonl"
        write(small, lines_of(0, 1, bench.size(1_000_000)))
        write(large, lines_of(0, 1, bench.size(10_000_000)))
        report = [bench.tool, "report", "--json"]
        cores = min(len(os.sched_getaffinity(0)), MANY_CORES)
        commands = {
            "DuckDB, 1 million": on_cores(2, duckdb, "-json", "-c", THREADS + QUERY.format(small)),
            "report, 1 million": on_cores(2, *report, str(small)),
            "report, 10 million": on_cores(2, *report, str(large)),
            "the same on one core": on_cores(1, *report, str(large)),
            "the same on all cores": on_cores(cores, *report, str(large)),
        }
        theirs, ours, tenfold, on_one, on_all = commands
        print(f"The first three run on two cores, and the last on {cores}.")
        results = race(commands, bench.rounds, folder)
        check_totals(folder / ours, folder / theirs)
        if (folder / on_one).read_bytes() != (folder / on_all).read_bytes():
            raise WorkloadError("the report on one core differs from that on all")
    bench.at_most("time against DuckDB", results.ratio(ours, theirs, "wall_s"), 1, " x")
    bench.at_most("time for ten times the log", results.ratio(tenfold, ours, "wall_s"), 11, " x")
    bench.at_most("memory for 10 million", max(results.values(tenfold, "peak_mb")), 100, " MB")
    share = results.ratio(on_all, on_one, "wall_s")
    if cores == MANY_CORES:
        bench.at_most(f"time on {cores} cores against one", share, 0.25, " x")
    else:
        print(f"time on {cores} cores against one: {share:.2f} x (the target needs {MANY_CORES})")
