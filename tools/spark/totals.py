"""Kernel totals, by the same rules as `gpuprofile report`."""

from lines import IDENTITY
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as f

_OF_A_PROCESS = ["launches", "estimated", "kernel_ns"]


def _of_type(lines: DataFrame, name: str) -> DataFrame:
    return lines.where(f.col("type") == name)


def _kernel_work(lines: DataFrame) -> DataFrame:
    """Launches and summaries alike. A launch with no time, or a time of 0, is only counted."""
    gpu_ns = f.when(f.col("gpu_ns") > 0, f.col("gpu_ns"))
    launches = _of_type(lines, "kernel").withColumns(
        {"count": f.lit(1), "total_ns": gpu_ns, "min_ns": gpu_ns, "max_ns": gpu_ns}
    )
    summaries = _of_type(lines, "summary").where(f.col("kind") == "kernel")
    return launches.unionByName(summaries).fillna("", ["symbol", "name"])


def _sums(*columns: str) -> list[Column]:
    return [f.coalesce(f.sum(f.col(name).cast("long")), f.lit(0)).alias(name) for name in columns]


def by_kernel(lines: DataFrame) -> DataFrame:
    """Overloads share a name, so the symbol tells kernels apart."""
    signatures = (
        _of_type(lines, "symbol").groupBy("symbol").agg(f.max("signature").alias("signature"))
    )
    extremes = f.min("min_ns").alias("min_ns"), f.max("max_ns").alias("max_ns")
    sums = _sums("count", "estimated", "total_ns")
    totals = _kernel_work(lines).groupBy("symbol", "name").agg(*sums, *extremes)
    named = totals.join(signatures, "symbol", "left")
    return named.withColumn("signature", f.coalesce("signature", "name"))


def by_rank(lines: DataFrame) -> DataFrame:
    """One row for each process: two that claim the same rank are not merged."""
    processes = (
        lines.where(f.col("type").isin("process", "kernel", "summary", "end"))
        .groupBy("proc", *IDENTITY)
        .agg(f.bool_or((f.col("type") == "end") & f.col("signal").isNull()).alias("complete"))
    )
    work = _kernel_work(lines).withColumns(
        {"launches": f.col("count"), "kernel_ns": f.col("total_ns")}
    )
    totals = work.groupBy("proc").agg(*_sums(*_OF_A_PROCESS))
    return processes.join(totals, "proc", "left").fillna(0, _OF_A_PROCESS)


def by_job(ranks: DataFrame) -> DataFrame:
    """A user's processes that have no job id share one row, whose `job` is null."""
    return ranks.groupBy("job", "uid").agg(f.count("*").alias("processes"), *_sums(*_OF_A_PROCESS))
