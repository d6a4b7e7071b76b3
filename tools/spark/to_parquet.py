"""Turns a folder of gpuprofile logs into Parquet, and totals their kernels.

    spark-submit tools/spark/to_parquet.py LOGS OUT

OUT gets lines/ (partitioned by job and type), by_kernel/, by_line/, by_rank/, by_job/,
by_collective/ and waits_by_rank/.
"""

import argparse
import sys
from urllib.parse import unquote, urlsplit

import lines
import totals
from by_line import by_line
from collectives import by_collective, matched_calls, waits_by_rank
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as f

REFUSED = 2


def tell(text: str) -> None:
    print(f"gpuprofile: {text}", file=sys.stderr)


def path_of(uri: str) -> str:
    return unquote(urlsplit(uri).path)


def tell_of_damage(files: list[str], rows: DataFrame) -> int:
    """Names each log that was not read whole, and returns how many held anything."""
    skipped = f.col("type") == lines.SKIPPED
    counts = rows.groupBy("file").agg(f.count_if(~skipped), f.count_if(skipped))
    found = {path_of(file): (good, bad) for file, good, bad in counts.collect()}
    for path in sorted(map(path_of, files)):
        good, bad = found.get(path, (0, 0))
        if good == 0:
            tell(f"{path!r} is empty, unreadable or not a log.")
        elif bad > 0:
            tell(f"{path!r}: skipped {bad} of its lines, as torn or foreign.")
    return sum(good > 0 for good, _ in found.values())


def convert(spark: SparkSession, logs: str, out: str) -> int:
    written = lines.find_logs(spark, logs)
    files = written.inputFiles()
    if not files:
        tell(f"no file in {logs} is named like a log (*.jsonl, *.jsonl.zst).")
        return REFUSED
    lines.write_parquet(lines.identified(written), f"{out}/lines")

    rows = lines.read_parquet(spark, f"{out}/lines")
    if (count := tell_of_damage(files, rows)) == 0:
        return REFUSED
    totals.by_kernel(rows).write.parquet(f"{out}/by_kernel")
    by_line(rows).write.parquet(f"{out}/by_line")
    totals.by_rank(rows).write.parquet(f"{out}/by_rank")
    totals.by_job(spark.read.parquet(f"{out}/by_rank")).write.parquet(f"{out}/by_job")
    calls = matched_calls(rows)
    by_collective(calls).write.parquet(f"{out}/by_collective")
    waits_by_rank(calls).write.parquet(f"{out}/waits_by_rank")
    tell(f"read {count} of {len(files)} logs into {out}.")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("logs", metavar="LOGS", help="a folder, on any file system of Spark's")
    parser.add_argument("out", metavar="OUT", help="a folder with no earlier results in it")
    options = parser.parse_args()

    # One damaged or vanished log must not cost the rest. Those that gave nothing are named.
    tolerant = {f"spark.sql.files.ignore{kind}Files": "true" for kind in ("Corrupt", "Missing")}
    with SparkSession.builder.appName("gpuprofile").config(map=tolerant).getOrCreate() as spark:
        try:
            return convert(spark, options.logs, options.out)
        except AnalysisException as error:
            tell(str(error))
            return REFUSED


if __name__ == "__main__":
    sys.exit(main())
