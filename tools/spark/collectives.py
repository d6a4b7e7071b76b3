"""The calls to NCCL, matched across ranks by the same rules as `gpuprofile report`."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as f

_RUN = ["job", "job_step", "restarts", "uid"]


def matched_calls(lines: DataFrame) -> DataFrame:
    """Each call that ended, with its `wait_ns` if every member's time is known."""
    # Null keys would not join.
    lines = lines.withColumn("run", f.to_json(f.struct(*_RUN)))
    members = lines.where(f.col("type") == "communicator")
    sizes = members.groupBy("run", "communicator").agg(
        f.coalesce(f.max("size"), f.count_distinct("proc")).alias("members")
    )
    own_ranks = members.groupBy("proc").agg(f.max_by("member", "size").alias("nccl_rank"))
    op, share = f.col("op"), f.coalesce("share", f.lit(1.0))
    # Messages are numbered for each sender and receiver, and all-to-alls apart from the rest.
    series = (
        f.when(op == "send", f.array("member", "peer"))
        .when(op == "receive", f.array("peer", "member"))
        .when(op == "all_to_all", f.array())
    )
    ranks = f.when(op.isin("send", "receive"), 2).otherwise(f.col("members"))
    meeting = Window.partitionBy("run", "communicator", series, "seq", "replay", "continued")
    is_whole = f.col("seq").isNotNull() & (f.count("*").over(meeting) == ranks)
    ended = lines.where((f.col("type") == "collective") & (f.col("gpu_ns") > 0))
    return (
        ended.join(sizes, ["run", "communicator"])
        .join(own_ranks, "proc")
        .withColumns(
            {
                "rank": f.coalesce("rank", "nccl_rank"),
                "ranks": ranks,
                "bytes": f.col("bytes") * f.when(f.col("per_member"), ranks).otherwise(1),
                "total_ns": f.col("gpu_ns") * share,
                # The member that came last did not wait.
                "wait_ns": f.when(is_whole, f.col("gpu_ns") - f.min("gpu_ns").over(meeting))
                * share,
            }
        )
    )


def by_collective(calls: DataFrame) -> DataFrame:
    return calls.groupBy("job", "op", "ranks", "bytes").agg(
        f.count_if(f.col("continued").isNull()).alias("count"),
        *(f.sum(name).cast("long").alias(name) for name in ("total_ns", "wait_ns")),
    )


def waits_by_rank(calls: DataFrame) -> DataFrame:
    """A rank that the others wait for has by far the least."""
    return calls.groupBy("proc", "job", "rank").agg(f.sum("wait_ns").cast("long").alias("wait_ns"))
