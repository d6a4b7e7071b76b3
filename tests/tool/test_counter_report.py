"""What the report makes of counters, on logs whose answers follow from arithmetic."""

import pytest
from command import end, gpuprofile, kernel, lines, process, report, saved

OF_PEAK = ".avg.pct_of_peak_sustained_elapsed"
DRAM = "dram__throughput" + OF_PEAK
ISSUE = "smsp__issue_active" + OF_PEAK
PIPES = [
    "inst_executed_pipe_fp64",
    "inst_executed_pipe_alu",
    "inst_executed_pipe_xu",
    "pipe_tensor_cycles_active",
]
IDLE_COMPUTE = {f"sm__{pipe}{OF_PEAK}": 1 for pipe in PIPES} | {ISSUE: 1}
IDLE_MEMORY = {f"{level}__throughput{OF_PEAK}": 1 for level in ("dram", "lts", "l1tex")}
ATOMICS = "lts__d_atomic_input_cycles_active.{}.pct_of_peak_sustained_elapsed"
FAULTS = {"atomics", "uncoalesced", "bank_conflicts", "divergence", "spills", "low_occupancy"}


def log_of(*records):
    return saved(lines(process(), *records, end()))


def counter(name, combine, **keys):
    return {"type": "counter", "name": name, "combine": combine, **keys}


def faults(counters, **keys):
    findings = report(log_of(kernel(gpu_ns=100_000, counters=counters, **keys)))["findings"]
    return {finding["code"]: finding["text"] for finding in findings if finding["code"] in FAULTS}


@pytest.mark.parametrize(
    ("counters", "limiter"),
    [
        ({DRAM: 90, ISSUE: 70}, "memory"),
        ({DRAM: 10, ISSUE: 20, "flop_dp_efficiency": 80}, "compute"),
        (IDLE_MEMORY | IDLE_COMPUTE | {DRAM: 50}, "latency"),
        (IDLE_COMPUTE | {DRAM: 70}, "memory"),
        (IDLE_MEMORY | {ISSUE: 70}, "compute"),
        ({"sm__throughput" + OF_PEAK: 9, "gpu__compute_memory_throughput" + OF_PEAK: 9}, "latency"),
        (IDLE_MEMORY | IDLE_COMPUTE | {DRAM: 61}, None),
        (IDLE_MEMORY | {DRAM: 70, ISSUE: 10}, None),
        (IDLE_MEMORY | {ISSUE: 20}, None),
        ({"DRAM_Utilization": 9}, "memory"),
        ({DRAM: 10}, None),
    ],
)
def test_the_limiter_is_the_busiest_unit_if_the_counters_tell(counters, limiter):
    (limits,) = report(log_of(kernel(counters=counters)))["limits"]
    assert limits["limiter"] == limiter


def test_with_no_limiter_the_report_names_what_was_not_counted_and_the_preset():
    log = log_of(kernel(counters=IDLE_MEMORY | {ISSUE: 20}))
    assert report(log)["limits"][0]["uncounted"] == ["fp64", "integer", "special", "tensor"]
    text = " ".join(gpuprofile("report", log).stdout.split())
    assert "fp64, integer, special, tensor. --config compute" in text


def test_shares_are_weighted_by_time_and_known_by_their_expression():
    log = log_of(
        kernel(gpu_ns=1000, counters={"mine": 20}),
        kernel(gpu_ns=3000, counters={"mine": 100}),
        counter("mine", "mean", expression=DRAM),
    )
    (limits,) = report(log)["limits"]
    assert (limits["memory_share"], limits["memory_unit"]) == (0.8, "dram")
    assert limits["compute_share"] is None


def stalled(reason):
    return f"smsp__warp_issue_stalled_{reason}_per_warp_active.pct"


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        (stalled("long_scoreboard"), "long_scoreboard"),
        ("mine", "long_scoreboard"),
        ("stall_memory_dependency", "memory_dependency"),
    ],
)
def test_a_stall_is_known_by_its_metric_its_expression_or_its_old_name(name, reason):
    counters = {DRAM: 10, name: 30, stalled("wait"): 5, stalled("selected"): 60}
    definition = counter(name, "mean", unit="percent", expression=stalled("long_scoreboard"))
    (limits,) = report(log_of(definition, kernel(counters=counters)))["limits"]
    assert (limits["stall_reason"], limits["stall_share"]) == (reason, 0.3)


def reported_counters(*records):
    (row,) = report(log_of(*records))["kernels"]
    return {name: counter["value"] for name, counter in row["counters"].items()}


def test_stalls_that_were_divided_by_a_shorter_pass_are_shares_of_their_sum():
    """Of 160 cycles in all, though the pass that counted the warps' time took 100."""
    memory, wait, barrier = stalled("long_scoreboard"), stalled("wait"), stalled("barrier")
    records = [
        counter("stall_memory_dependency", "mean", unit="percent", expression=memory),
        counter("stall_both", "mean", unit="percent", expression=f"{wait} + {barrier}"),
        kernel(counters={"stall_memory_dependency": 140, memory: 140, "stall_both": 20, wait: 8}),
    ]
    assert reported_counters(*records) == pytest.approx(
        {"stall_memory_dependency": 87.5, memory: 87.5, "stall_both": 12.5, wait: 5}
    )


def test_a_stall_that_is_listed_twice_or_subdivided_is_not_added_twice():
    memory = stalled("long_scoreboard")
    counters = {"mine": 80, memory: 80, stalled("long_scoreboard_pipe_l1tex"): 70}
    definition = counter("mine", "mean", expression=memory)
    assert reported_counters(definition, kernel(counters=counters)) == counters


@pytest.mark.parametrize(
    ("expression", "logged", "reported"),
    [
        ("lts__t_sector_hit_rate.pct", 100.5, 100),
        ("lts__t_sector_hit_rate.ratio", 1.005, 1),
        (DRAM, 103, 100),
        ("sm__warps_active.avg.pct_of_peak_sustained_active / 100", 1.02, 1),
        # Ratios of unlike things, which are no shares.
        ("smsp__average_warp_latency_issue_stalled_wait.pct", 450, 450),
        (f"{DRAM} + {ISSUE}", 150, 150),
    ],
)
def test_a_share_is_at_most_its_whole(expression, logged, reported):
    definition = counter("mine", "mean", expression=expression)
    assert reported_counters(definition, kernel(counters={"mine": logged})) == {"mine": reported}


def counted_run(proc, name, expression, cc="9.0", launches=1):
    records = [
        {"type": "device", "device": 0, "cc": cc},
        counter(name, "sum", expression=expression),
    ]
    records += [kernel(counters={name: 10})] * launches
    return lines(process(proc), *records, end())


@pytest.mark.parametrize(
    ("second", "totals"),
    [
        ({"name": "X", "expression": "a.sum"}, {"x": 20}),
        ({"name": "x", "expression": "b.sum"}, {}),
        ({"name": "X", "expression": "b.sum"}, {}),
        ({"name": "x", "expression": "b.sum", "cc": "12.0"}, {"x": 20}),
        ({"name": "x", "expression": "b.sum", "launches": 0}, {"x": 10}),
    ],
    ids=["other_case", "redefined", "both", "other_chip", "only_sampled"],
)
def test_runs_combine_a_name_only_where_it_means_the_same(second, totals):
    log = saved(counted_run("p", "x", "a.sum") + counted_run("q", **second))
    (summary,) = report(log)["kernels"]
    assert {name: one["value"] for name, one in summary["counters"].items()} == totals
    assert ('define the counter "x"' in gpuprofile("report", log).stdout) == (not totals)


def test_the_roofline_goes_by_the_counted_launches_only():
    # In 1 ms: 2 GB, which is half of the peak, and 8 GFLOP, which is a tenth.
    counters = {"dram__bytes.sum": 2e9, DRAM: 50, "flop_count_sp": 8e9, "flop_sp_efficiency": 10}
    counters |= {"flop_count_hp": 64, "flop_hp_efficiency": 1e-6}
    log = log_of(kernel(gpu_ns=10**6, counters=counters), kernel(gpu_ns=10**9))
    (place,) = report(log)["roofline"]
    assert (place["precision"], place["roof"], place["flops_per_byte"]) == ("fp32", "memory", 4)
    assert place["flops_per_second"] == pytest.approx(8e12)
    assert place["peak_flops_per_second"] == pytest.approx(80e12)
    assert place["peak_bytes_per_second"] == pytest.approx(4e12)
    assert "8.00 TFLOP/s  16.0 TFLOP/s  50.0%" in gpuprofile("report", log).stdout


def test_the_roofline_names_the_limiter_and_not_the_roof_above_it():
    counters = {"dram__bytes.sum": 1e6, DRAM: 1, "flop_count_sp": 1e9, "flop_sp_efficiency": 2}
    (place,) = report(log_of(kernel(counters=counters | {"l1tex__throughput" + OF_PEAK: 95})))[
        "roofline"
    ]
    assert (place["roof"], place["bound"]) == ("compute", "memory")


@pytest.mark.parametrize(("flops", "places"), [(2 * 6400, 0), (200 * 6400, 1)])
def test_a_constant_that_is_loaded_in_half_precision_is_no_arithmetic(flops, places):
    counters = {"dram__bytes.sum": 1e6, DRAM: 1, "flop_count_hp": flops, "flop_hp_efficiency": 1}
    log = log_of(kernel(counters=counters, grid=[100, 1, 1], block=[64, 1, 1]))
    assert len(report(log)["roofline"]) == places


def test_a_kernel_that_moves_no_bytes_has_no_place_on_the_roofline():
    counters = {"dram__bytes.sum": 0, DRAM: 0, "flop_count_sp": 8e9, "flop_sp_efficiency": 90}
    summary = report(log_of(kernel(counters=counters)))
    assert summary["roofline"] == []
    assert summary["limits"][0]["limiter"] == "compute"


def test_asynchronous_copies_which_the_efficiency_leaves_out_are_not_called_uncoalesced():
    assert not faults({"gld_transactions_per_request": 16, "gld_efficiency": 0})


@pytest.mark.parametrize(
    ("code", "counters", "evidence"),
    [
        ("uncoalesced", {"gld_transactions_per_request": 8, "gld_efficiency": 50}, "uses 50.0%"),
        ("uncoalesced", {"gst_transactions": 320, "gst_request": 10}, "touches 32 sectors"),
        (
            "bank_conflicts",
            {"shared_ld_bank_conflict": 30, "shared_load_transactions": 40},
            "75.0%",
        ),
        ("atomics", {ATOMICS.format("max"): 80, ATOMICS.format("avg"): 1}, "for 80.0% of the time"),
        ("divergence", {"warp_execution_efficiency": 25}, "8 of a warp's 32 threads"),
        ("spills", {"local_load": 6, "local_store": 4, "inst_executed": 50}, "20.0% of its"),
        ("low_occupancy", {"achieved_occupancy": 0.1}, "fills 10.0%"),
    ],
)
def test_a_finding_shows_its_evidence(code, counters, evidence):
    found = faults(counters)
    assert list(found) == [code]
    assert evidence in found[code]


@pytest.mark.parametrize(
    ("blocks", "remedy"), [(200, "launch more"), (262_144, "launch fewer"), (2000, "evenly")]
)
def test_more_blocks_are_advised_only_where_there_are_too_few(blocks, remedy):
    shape = {"grid": [blocks, 1, 1], "blocks_per_sm": 8, "occupancy": 1}
    launch = kernel(gpu_ns=160_000, counters={"achieved_occupancy": 0.1}, **shape)
    findings = report(log_of({"type": "device", "device": 0, "sms": 132}, launch))["findings"]
    assert [remedy in each["text"] for each in findings if each["code"] == "low_occupancy"] == [
        True
    ]


def test_low_occupancy_names_what_holds_it_down():
    launch = {"occupancy": 0.125, "occupancy_limit": "shared_memory", "smem_dynamic": 49152}
    text = faults({"achieved_occupancy": 0.1}, **launch)["low_occupancy"]
    assert "48.0 KiB of shared memory a block allow 12.5%" in text


@pytest.mark.parametrize(
    ("counters", "launch"),
    [
        ({"gld_transactions_per_request": 1, "gld_efficiency": 12.5}, {}),
        ({"gld_transactions_per_request": 16, "gld_efficiency": 100}, {}),
        ({"gld_transactions": 32, "gld_request": 1, "gst_transactions": 4000}, {}),
        ({"warp_execution_efficiency": 25}, {"block": [8, 1, 1]}),
        ({"achieved_occupancy": 0.1, "sm__pipe_tensor_cycles_active" + OF_PEAK: 85}, {}),
        ({"shared_ld_bank_conflict": 0, "shared_load_transactions": 0}, {}),
        ({ATOMICS.format("max"): 80, ATOMICS.format("avg"): 70}, {}),
    ],
    ids=[
        "broadcast",
        "wide_loads",
        "rare_scatter",
        "small_block",
        "matrix_product",
        "no_shared",
        "spread_atomics",
    ],
)
def test_what_only_looks_like_a_fault_is_no_finding(counters, launch):
    assert faults(counters, **launch) == {}


def test_samples_give_a_mean_over_time_a_peak_and_a_total():
    def sample(span_ns, active, moved):
        counters = {"sm_active": active, "dram_read_bytes": moved}
        return {
            "type": "sample",
            "start_ns": 0,
            "span_ns": span_ns,
            "device": 1,
            "counters": counters,
        }

    log = log_of(
        sample(1_000_000, 100, 3e9),
        sample(3_000_000, 20, 1e9),
        counter("sm_active", "mean", unit="percent"),
        counter("dram_read_bytes", "sum", unit="byte"),
    )
    (gpu,) = report(log)["samples"]
    assert (gpu["device"], gpu["count"], gpu["span_ns"]) == (1, 2, 4_000_000)
    assert gpu["counters"] == {
        "sm_active": {"unit": "percent", "mean": 40, "peak": 100},
        "dram_read_bytes": {
            "unit": "byte",
            "total": 4e9,
            "mean_per_second": 1e12,
            "peak_per_second": 3e12,
        },
    }
    assert "1.00 TB/s  3.00 TB/s  3.73 GiB" in gpuprofile("report", log).stdout
