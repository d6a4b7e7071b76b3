"""Spark, DuckDB and pandas get the totals of `gpuprofile report` from the same logs."""

import contextlib
import csv
import gzip
import io
import json
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest
from island import BUILD, DEMO, SOURCE, TOOL, Island, report, run
from logs import Log

ENGINES = SOURCE / ".deps/cluster"
PYTHON = ENGINES / "bin/python"
RECIPES = SOURCE / "examples/analysis"
# DuckDB guesses its columns from this many lines.
GUESSED_LINES = 20_480


def profile(path, job, rank, *program, **variables):
    identity = {"SLURM_JOB_ID": job, "SLURM_PROCID": str(rank), "FAKE_CUDA_SLOWDOWN": str(rank + 1)}
    run(TOOL, "run", "--quiet", "--log", path, "--", *program or [DEMO], env=identity | variables)


def write_late_keys(path):
    """Many launches and only then a summary, as when a log reaches its size limit."""
    launch = {"type": "kernel", "name": 'é "k"', "start_ns": 1}
    lines = [
        {"type": "process", "format": 1, "job": "9", "rank": 2, "uid": os.getuid()},
        *({**launch, "gpu_ns": n} for n in range(GUESSED_LINES + 1)),
        {"type": "kernel", "name": "untimed"},
        {"type": "summary", "kind": "kernel", "name": "late", "count": 5, "total_ns": 2**53 + 1}
        | {"start_ns": 0, "span_ns": 2**54, "min_ns": 1, "max_ns": 2**52},
        {"type": "from_the_future", "gpu_ns": 7, "novel": {"a": 1}},
        {"type": "end", "kernels": GUESSED_LINES + 2, "lost": 0},
    ]
    path.write_text("".join(json.dumps({"proc": "late", **line}) + "\n" for line in lines))


def write_python_stacks(path):
    """Launches, a summary and an estimated summary, from stacks of every kind."""
    owners = ["generated", "library", "library", "user", "user", "user"]
    frame = {"type": "frame", "kind": "python", "function": "f"}
    summary = {"type": "summary", "kind": "kernel", "start_ns": 0, "span_ns": 9, "count": 100}
    total = {"type": "stack_total", "kind": "kernel"}
    stacks = [[0, 1, 3, 4], [2, 3], [9, 1, 4, 5], [0, 2, 1], [0], [5]]
    lines = [
        {"type": "process", "format": 1, "job": "9", "rank": 3, "uid": os.getuid()},
        {"type": "frame", "frame": 9, "kind": "backward"},
        *(
            frame | {"frame": n, "owner": owner, "source_file": f"/{owner}.py", "line": n + 1}
            for n, owner in enumerate(owners)
        ),
        *({"type": "call_stack", "stack": n, "frames": each} for n, each in enumerate(stacks)),
        *(
            {"type": kind, "name": kind, "start_ns": 1, "gpu_ns": 10**n, "stack": n}
            for kind in ("kernel", "copy", "memset", "graph", "recent")
            for n in range(len(stacks))
        ),
        summary | {"name": "exact", "total_ns": 1000, "min_ns": 1, "max_ns": 99},
        *(total | {"name": "exact", "stack": n, "count": 9, "total_ns": 70} for n in (0, 0, 2)),
        *(
            summary | {"name": name, "total_ns": 2**60, "estimated": 90, "min_ns": 1, "max_ns": 9}
            for name in ("sampled", "killed")
        ),
        *(
            total
            | {"name": name, "stack": n, "count": each * n, "total_ns": 7**n, "estimated": True}
            for name, each in (("sampled", 8), ("killed", 1))
            for n in (5, 1, 2, 3)
        ),
    ]
    path.write_text("".join(json.dumps({"proc": "python", **line}) + "\n" for line in lines))


def write_torn_frame(whole, path):
    """A compressed log whose last write was cut short."""
    *lines, last, _ = whole.read_bytes().splitlines(keepends=True)
    frames = []
    for text in (b"".join(lines), last):
        whole.write_bytes(text)
        run("zstd", "--quiet", "--rm", whole, "-o", path, "--force")
        frames.append(path.read_bytes())
    path.write_bytes(frames[0] + frames[1][:-20])


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """Three jobs, in a folder each. The library writes all but two of the logs."""
    folder = tmp_path_factory.mktemp("engines") / "logs"
    plain, summaries, damaged = (folder / name for name in ("plain", "summaries", "damaged"))
    profile(plain / "0.jsonl", "007", 0)
    profile(plain / "1 again.jsonl", "007", 1)
    profile(plain / "1.jsonl.zst", "007", 1)
    profile(summaries / "0.jsonl", "a b/c", 0, GPU_PROFILE_LOG_DETAIL="summary")
    storm = BUILD / "tests/programs/fake/storm", "empty", 200_000
    profile(summaries / "1.jsonl.zst", "a b/c", 1, *storm, GPU_PROFILE_CONFIG="site")

    profile(damaged / "0.jsonl", "9", 0)
    text = (damaged / "0.jsonl").read_text()
    (damaged / "0.jsonl").write_text(text[: text.rindex('"stream"')])
    profile(damaged / "1.jsonl", "9", 1)
    write_torn_frame(damaged / "1.jsonl", damaged / "1.jsonl.zst")
    write_late_keys(damaged / "2.jsonl")
    write_python_stacks(damaged / "3.jsonl")
    (damaged / "empty.jsonl").touch()
    shutil.copy(plain / "0.jsonl", plain / "0.jsonl.bak")
    (damaged / "notes.txt").write_text('{"type":"kernel","name":"no log","gpu_ns":1}\n')
    return folder


def duckdb(query, **options):
    script = "import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1]).fetchall()))"
    return [tuple(row) for row in json.loads(run(PYTHON, "-c", script, query, **options).stdout)]


def kernels_of(logs, *keys):
    return Counter(tuple(kernel.get(key) for key in keys) for kernel in report(logs)["kernels"])


def test_the_duckdb_recipe_equals_the_report(logs):
    rows = duckdb((RECIPES / "kernel_totals.sql").read_text(), cwd=logs.parent)
    totals = Counter((name, count, total_ns) for name, _, count, total_ns in rows)
    assert totals == kernels_of(logs, "name", "count", "total_ns")


def python_lines_of(logs):
    """The engines cannot look up the addresses of a native stack."""
    rows = [row for row in report("--by", "line", logs)["lines"] if row["file"].endswith(".py")]
    assert len(rows) == 4
    return [(row["file"], row["line"], row["count"], row["gpu_ns"]) for row in rows]


def test_the_duckdb_recipe_for_lines_equals_the_report(logs):
    rows = duckdb((RECIPES / "line_totals.sql").read_text(), cwd=logs.parent)
    assert rows == python_lines_of(logs)


def test_the_pandas_recipe_equals_the_report(logs):
    Path("garbage.jsonl.zst").write_bytes(b"not zstd")
    files = ["garbage.jsonl.zst", *logs.rglob("*.jsonl"), *logs.rglob("*.jsonl.zst")]
    done = run(PYTHON, RECIPES / "kernel_totals.py", *files)
    assert "garbage.jsonl.zst could not be read" in done.stderr
    rows = csv.DictReader(io.StringIO(done.stdout))
    totals = Counter((row["name"], int(row["count"]), int(row["total_ns"])) for row in rows)
    assert totals == kernels_of(logs, "name", "count", "total_ns")


def submit(island, master, *arguments, **options):
    (home,) = ENGINES.glob("lib/python3.??/site-packages/pyspark")
    variables = {
        "PATH": f"{ENGINES}/bin:/usr/bin",
        "SPARK_HOME": home,
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": Path.cwd(),
        "PYTHONDONTWRITEBYTECODE": 1,
        # The logs are small, and optimising would take longer than reading them.
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    settings = ["ui.enabled=false", "sql.shuffle.partitions=2", "log.level=WARN"]
    settings += ["sql.codegen.wholeStage=false", "locality.wait=0"]
    command = [home / "bin/spark-submit", "--master", master]
    command += [f"--conf=spark.{setting}" for setting in settings]
    job = SOURCE / "tools/spark/to_parquet.py"
    return island.run(*command, job, *arguments, env=variables, **options)


@pytest.fixture(scope="module")
def spark(logs):
    """The job's run on two executors, with its results in `out`."""
    out = logs.with_name("out")
    shutil.copytree(logs, logs.with_name("more"))
    (logs.with_name("more") / "garbage.jsonl.zst").write_bytes(b"not zstd")
    with contextlib.chdir(logs.parent), Island() as island:
        done = submit(island, "local-cluster[2,1,1024]", "more", out, timeout=1200)
    done.out = out
    return done


def parquet(spark, table, columns):
    return duckdb(f"SELECT {columns} FROM '{spark.out}/{table}/*.parquet'")


def test_sparks_totals_by_kernel_equal_the_report(spark, logs):
    keys = ["name", "signature", "count", "total_ns", "min_ns", "max_ns"]
    assert Counter(parquet(spark, "by_kernel", ",".join(keys))) == kernels_of(logs, *keys)
    ((estimated,),) = parquet(spark, "by_kernel", "sum(estimated)")
    assert estimated == sum(kernel.get("estimated", 0) for kernel in report(logs)["kernels"]) > 0


def test_sparks_totals_by_line_equal_the_report(spark, logs):
    rows = parquet(spark, "by_line", "file, line, count, gpu_ns")
    assert sorted(rows) == sorted(python_lines_of(logs))


@pytest.mark.parametrize(
    ("view", "rows", "count", "keys"),
    [
        ("rank", "processes", 9, ["job", "rank", "pid", "complete", "launches", "kernel_ns"]),
        ("job", "jobs", 3, ["job", "processes", "launches", "kernel_ns"]),
    ],
)
def test_sparks_totals_by_rank_and_job_equal_the_report(spark, logs, view, rows, count, keys):
    expected = Counter(tuple(map(row.get, keys)) for row in report("--by", view, logs)[rows])
    assert expected.total() == count
    assert Counter(parquet(spark, f"by_{view}", ",".join(keys))) == expected


def test_the_parquet_is_partitioned_and_keeps_every_key_of_a_log(spark, logs):
    lines = Log(logs / "plain/0.jsonl").lines + Log(logs / "summaries/0.jsonl").lines
    files = f"'{spark.out}/lines/job=007/type=kernel/*.parquet'"
    columns = {name for name, *_ in duckdb(f"DESCRIBE FROM {files}")}
    assert {key for line in lines for key in line} - columns == set()
    rows = duckdb(f"SELECT id, gpu_ns, grid, ranges FROM {files} WHERE rank = 0 ORDER BY id")
    kernels = Log(logs / "plain/0.jsonl").kernels
    assert rows == [(each["id"], each["gpu_ns"], each["grid"], each["ranges"]) for each in kernels]


def test_spark_names_the_logs_that_it_could_not_read_whole(spark):
    # spark-submit passes on all that a job prints as its own stdout.
    told = [line for line in spark.stdout.splitlines() if line.startswith("gpuprofile: ")]
    assert [line.split("/more/")[-1] for line in told[:-1]] == [
        "damaged/0.jsonl': skipped 1 of its lines, as torn or foreign.",
        "damaged/empty.jsonl' is empty, unreadable or not a log.",
        "garbage.jsonl.zst' is empty, unreadable or not a log.",
    ]
    assert "read 9 of 11 logs" in told[-1]


def unpack_job(name, folder):
    """A job that was recorded on real NCCL, with its name for its id."""
    text = gzip.decompress((SOURCE / f"tests/corpus/recorded/jobs/{name}.jsonl.gz").read_bytes())
    folder.mkdir(parents=True)
    named = text.replace(b'"type":"process",', f'"type":"process","job":"{name}",'.encode())
    own_procs = named.replace(b'"proc":"recorded', f'"proc":"{name}'.encode())
    (folder / "ranks.jsonl").write_bytes(own_procs)
    return folder


def check_collectives(folder, rows, waits):
    """The report rounds each share of a kernel, and the engines only their sum."""
    result = report(folder)
    expected = {(row["op"], row["ranks"], row["bytes"]): row for row in result["collectives"]}
    assert len(rows) == len(expected) > 0
    for op, ranks, size, *figures in rows:
        row = expected[op, ranks, size]
        assert figures[0] == row["count"]
        assert figures[1:] == pytest.approx([row["total_ns"], row["wait_ns"]], abs=row["count"])
    late = [each["rank"] for each in result["findings"] if each["code"] == "straggler"]
    assert late == ([] if "healthy" in folder.name else [min(waits, key=lambda row: row[1])[0]])


JOBS = ["calls_healthy", "subgroups_host", "graph_slower"]


@pytest.mark.parametrize("name", JOBS)
def test_the_duckdb_recipe_has_the_reports_collectives_and_its_late_rank(name):
    folder = unpack_job(name, Path("logs", name))
    recipe = (RECIPES / "collectives.sql").read_text()
    check_collectives(folder, duckdb(recipe + "FROM collectives"), duckdb(recipe))


def test_spark_has_the_reports_collectives_and_its_late_rank():
    folders = [unpack_job(name, Path("logs", name)) for name in JOBS]
    with Island() as island:
        submit(island, "local[2]", "logs", "out", timeout=1200)
    for folder in folders:
        of_job = f"/*.parquet' WHERE job = '{folder.name}'"
        columns = "op, ranks, bytes, count, total_ns, wait_ns"
        rows = duckdb(f"SELECT {columns} FROM 'out/by_collective{of_job}")
        check_collectives(
            folder, rows, duckdb(f"SELECT rank, wait_ns FROM 'out/waits_by_rank{of_job}")
        )
