"""GPU time by the user's line of Python, by the same rules as `gpuprofile report --by line`."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as f

_KERNEL = ["proc", "name", "symbol"]


def _of_type(lines: DataFrame, *names: str) -> DataFrame:
    return lines.where(f.col("type").isin(*names)).fillna("", ["name", "symbol"])


def _places(lines: DataFrame) -> DataFrame:
    """Each stack's innermost frame of the user's, or where it has none, that of a library."""
    frames = _of_type(lines, "frame").select("frame", "source_file", "line", "owner").distinct()
    stacks = _of_type(lines, "call_stack").select("stack", "frames").distinct()
    candidates = (
        stacks.select("stack", f.posexplode("frames").alias("depth", "frame"))
        .join(frames, "frame")
        .where(f.col("owner").isin("user", "library") & (f.col("line") > 0))
    )
    place = f.struct(f.col("source_file").alias("file"), "line")
    best = f.min_by(place, f.struct(f.col("owner") != "user", "depth"))
    return candidates.groupBy("stack").agg(best.alias("place")).select("stack", "place.*")


def _sums(lines: DataFrame, keys: list[str], prefix: str, *more: Column) -> DataFrame:
    sums = (f.sum(name).alias(prefix + name) for name in ("count", "total_ns"))
    return lines.groupBy(*keys).agg(*sums, *more).fillna(0, prefix + "total_ns")


def _summarised(lines: DataFrame) -> DataFrame:
    """Estimated stacks are only shares of their summary."""
    estimated = f.bool_or(f.col("estimated").eqNullSafe("true")).alias("estimated")
    stacks = _sums(_of_type(lines, "stack_total"), [*_KERNEL, "stack"], "", estimated)
    summaries = _sums(_of_type(lines, "summary"), _KERNEL, "all_")
    kernel = Window.partitionBy(*_KERNEL)

    def exceeds(name: str) -> Column:
        return f.sum(name).over(kernel) > f.col("all_" + name)

    def covered(name: str) -> Column:
        """A process that is killed has not logged the stacks of its last stretch."""
        total, count = f.col("all_" + name).cast("decimal(38)"), f.sum("count").over(kernel)
        part = f.call_function("div", total * count, f.col("all_count"))
        return f.when(5 * count < 4 * f.col("all_count"), part).otherwise(total)

    def share(name: str) -> Column:
        """Rounding the running sum makes the shares add up."""
        total, whole = covered(name).cast("decimal(38)"), f.sum(name).over(kernel)
        so_far = f.sum(name).over(kernel.orderBy("stack"))
        to, before = (
            f.call_function("div", total * part, f.nullif(whole, f.lit(0)))
            for part in (so_far, so_far - f.col(name))
        )
        scales = f.bool_or("estimated").over(kernel) | exceeds("count") | exceeds("total_ns")
        return f.when(scales, to - before).otherwise(f.col(name))

    return stacks.join(summaries, _KERNEL).select(
        "stack", share("count").alias("count"), share("total_ns").alias("gpu_ns")
    )


def by_line(lines: DataFrame) -> DataFrame:
    launches = _of_type(lines, "kernel", "copy", "memset", "graph").select(
        "stack", f.lit(1).alias("count"), f.greatest("gpu_ns", f.lit(0)).alias("gpu_ns")
    )
    work = launches.unionByName(_summarised(lines)).join(_places(lines), "stack")
    sums = (f.coalesce(f.sum(name), f.lit(0)).alias(name) for name in ("count", "gpu_ns"))
    return work.groupBy("file", "line").agg(*sums)
