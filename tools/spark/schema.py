"""Every key of the log format, with its type. docs/log-format.md gives their meanings.

The schema is declared because guessing it would read all logs twice, and would give a folder with
no counters other columns than one with them.
"""

from pyspark.sql.types import (
    ArrayType,
    BooleanType,
    DataType,
    DoubleType,
    LongType,
    MapType,
    StringType,
    StructField,
    StructType,
)

_KEYS: list[tuple[DataType, str]] = [
    (
        StringType(),
        """type proc name symbol kind mangled signature version host user rank_source job job_step
        driver_version cupti_version cupti uuid cc occupancy_limit uncounted from to reason domain
        error memory kernel unit combine expression level code text signal path build_id
        function source_file owner communicator op job_array""",
    ),
    (
        LongType(),
        """id start_ns gpu_ns launch_ns cpu_ns thread device context stream graph node regs
        smem_static smem_dynamic local_bytes cache_requested cache_executed blocks_per_sm bytes
        from_device to_device count address faults time_ns sm_mhz memory_mhz power_mw temperature_c
        energy_mj memory_used_bytes span_ns untimed total_ns min_ns max_ns busy_ns format pid uid
        rank world_size restarts epoch_ns sms memory_bytes max_sm_mhz max_memory_mhz
        memory_bus_bits max_blocks kernels lost early_ns max_clusters carveout stack module frame
        offset line error_ns bias_ns unknown_ns row size member seq all_to_all_seq replay peer
        root timed job_array_index""",
    ),
    (DoubleType(), "occupancy share launches"),
    (
        BooleanType(),
        "disturbed async throttle_unknown variant behind_untraced per_member continued",
    ),
    (
        ArrayType(LongType()),
        """grid block cluster histogram frames offsets counts untimed_counts totals_us
        error_percents byte_counts""",
    ),
    (ArrayType(StringType()), "ranges command modules build_ids throttle"),
    (MapType(StringType(), DoubleType()), "counters weights"),
    (MapType(StringType(), StringType()), "settings payload"),
    # A count in a summary line and true in an interval line: only text holds both.
    (StringType(), "estimated"),
]

LINE = StructType([StructField(key, kind) for kind, keys in _KEYS for key in keys.split()])
