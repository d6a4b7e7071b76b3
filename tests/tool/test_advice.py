"""Findings rest on what recurs, leave out the profiler's own cost, and fit what a user controls."""

import re

import pytest
from command import end, gpuprofile, lines, process, report, saved
from timelines import MS, US, call, codes, idle_of, launched, report_on

GIB = 1 << 30
H100 = {"type": "device", "device": 0, "sms": 132, "cc": "9.0", "memory_bytes": 80 * GIB}


def with_gaps(gaps_ms):
    now = 0
    for gap in gaps_ms:
        yield launched("k", now, MS, launch_ns=now)
        now += (1 + gap) * MS
    yield launched("k", now, MS, launch_ns=now)


def test_long_pauses_that_do_not_recur_are_in_no_finding():
    (finding,) = report_on(*with_gaps([5] * 20 + [3000] + [5] * 20 + [900] + [5] * 5))["findings"]
    assert (finding["at_stake_ns"], finding["example"]["span_ns"]) == (45 * 5 * MS, 5 * MS)
    assert "45 times for 5.00 ms each" in finding["text"]


def test_gaps_of_two_lengths_are_not_given_as_their_mean():
    (finding,) = report_on(*with_gaps([1, 1, 1, 40] * 15))["findings"]
    assert "60 times (mostly for 1.00 ms to 40.0 ms, 645 ms in all)" in finding["text"]
    assert finding["example"]["span_ns"] == 40 * MS


def test_a_pause_that_each_rank_makes_once_is_no_habit():
    for rank in range(16):
        about = process(f"p{rank}", rank=rank, world_size=16)
        saved(lines(about, *with_gaps([500]), end()), f"job/{rank}.jsonl")
    assert codes(report("job")) == []


def test_with_no_samples_no_cause_is_guessed():
    upload = {"type": "copy", "name": "memcpyHtoD", "bytes": 4, "from": "pinned", "to": "device"}
    records = [each | upload for each in with_gaps([5] * 20)]
    text = report_on(*records, command=["python3", "train.py"])["findings"][0]["text"]
    assert ("num_workers" in text, "records its Python line" in text) == (False, True)


def test_a_stream_that_waits_for_a_host_function_is_not_slow_to_launch():
    records = []
    for step in range(20):
        records.append(launched("k", step * 6 * MS, MS, launch_ns=step * 10 * US))
        records.append(call("callback", step * 10 * US + 5 * US, US))
    result = report_on(*records)
    assert idle_of(result) == {"callback": 19 * 5 * MS}
    assert "stream callback" in result["findings"][0]["text"]


def test_the_time_that_tracing_adds_to_a_graphs_launch_is_not_blamed_on_the_wait():
    records = []
    for start in range(0, 50 * 2 * MS, 2 * MS):
        launch = {"launch_ns": start, "cpu_ns": 600 * US, "graph": 1}
        records += [
            launched(f"k{i}", start + (1 + i) * 500 * US, 495 * US, **launch) for i in range(3)
        ]
        records.append(call("wait", start + 600 * US, 1397 * US))
    result = report_on(*records)
    assert (idle_of(result)["tracing"], codes(result)) == (49 * 490 * US, [])
    assert result["own_cost"]["cheaper_setting"] == "GPU_PROFILE_TRACE_GRAPHS=whole"
    assert re.search("Tracing +added about 4.. µs a step", gpuprofile("report", "log.jsonl").stdout)
    # As in the log of a gpuprofile.profile(), which would ignore the setting.
    insisted = report_on(*records, settings={"trace.sample": "100%"})
    assert insisted["own_cost"]["cheaper_setting"] is None
    assert "which no finding counts.\n" in gpuprofile("report", "log.jsonl").stdout


def test_the_cost_of_tracing_single_launches_is_taken_out_of_the_stake():
    records = [launched("k", i * 20 * US, 2 * US, cpu_ns=5 * US) for i in range(1001)]
    result = report_on(*records, cupti_version="13.0")
    assert result["own_cost"]["total_ns"] == pytest.approx(3 * MS, rel=0.01)
    assert result["findings"][0]["at_stake_ns"] + result["own_cost"]["total_ns"] == 18 * MS


def compiling_at(steps, name="cuModuleLoadData"):
    gaps = [2000 if step + 1 in steps else 0 for step in range(99)]
    records = list(with_gaps(gaps))
    return records + [call("load", records[s]["start_ns"] - MS, 100 * US, name=name) for s in steps]


def test_compiling_inside_the_loop_is_found_with_its_step():
    (finding,) = report_on(*compiling_at([1, 50]))["findings"]
    assert (finding["code"], finding["at_stake_ns"]) == ("compiling", 2000 * MS)
    assert "in step 50, and the host then loaded new code" in finding["text"]
    (finding,) = report_on(*compiling_at([1, 50, 60, 70]))["findings"]
    assert "while the host compiled new code, from step 50 on" in finding["text"]


@pytest.mark.parametrize("records", [compiling_at([1]), compiling_at([50], "cuLibraryLoadData")])
def test_compiling_once_and_loading_a_library_late_are_no_findings(records):
    assert codes(report_on(*records)) == []


def test_compiling_once_is_a_finding_if_it_is_long_and_most_of_the_run():
    assert codes(report_on(*compiling_at(range(1, 8)))) == ["compiling"]


def allocating_in(steps, size):
    yield from with_gaps([0] * 40)
    for step in steps:
        yield call("alloc", step * MS + US, US, bytes=size, address=1 + step, device=0)


def test_a_loop_that_only_sets_up_the_real_work_is_no_leak():
    records = [*allocating_in(range(40), GIB), launched("solve", 50 * MS, 5000 * MS)]
    assert "memory_growth" not in codes(report_on(*records))


def test_a_block_that_each_step_keeps_is_found_and_explains_the_failure():
    failure = call("alloc", 41 * MS, US, bytes=GIB, device=0, error="CUDA_ERROR_OUT_OF_MEMORY")
    growth, failed = report_on(H100, *allocating_in(range(40), GIB), failure)["findings"]
    assert "keeps a block of 1.00 GiB" in growth["text"]
    assert (failed["code"], failed["follows_from"]) == ("failed_alloc", "memory_growth")


@pytest.mark.parametrize(("steps", "size"), [(range(15), GIB), (range(40), 2 << 20)])
def test_memory_that_stops_growing_or_grows_slowly_is_no_finding(steps, size):
    assert codes(report_on(H100, *allocating_in(steps, size))) == []


def loop_of(*names, gap_ns=0):
    period = 1 * MS + gap_ns
    return [launched(name, i * period, MS) for i, name in enumerate(names * 20)]


ODD = "Kernel2<cutlass_75_tensorop_bf16_s1688gemm_bf16_128x128_tn_align1>"
FAST = "nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_TNT"
ADD, MUL = (f"vectorized_elementwise_kernel<{functor}>" for functor in ("add", "MulFunctor"))


@pytest.mark.parametrize(
    ("names", "found"),
    [
        ([ODD, FAST], [("misaligned", 16 * MS)]),
        (["ampere_sgemm_128x64_nn", FAST], [("misaligned", 16 * MS)]),
        (["sgemm_naive", FAST], []),
        (["Kernel2<cutlass_80_tensorop_s1688gemm_128x128_32x3_nt_align4>", FAST], []),
        ([FAST, ADD, MUL, ADD], [("unfused", 40 * MS)]),
        ([FAST, ADD, FAST, MUL], []),
        ([FAST, "multi_tensor_apply_kernel<BinaryOpListAlphaFunctor, plus>"], []),
    ],
)
def test_a_busy_gpus_slow_products_and_chains_of_small_operators(names, found):
    findings = report_on(H100, *loop_of(*names))["findings"]
    assert [(each["code"], each["at_stake_ns"]) for each in findings] == [
        (code, pytest.approx(ns, abs=1)) for code, ns in found
    ]


def test_faster_kernels_are_no_advice_where_the_gpu_waits_for_the_host_anyway():
    assert codes(report_on(H100, *loop_of(ODD, gap_ns=3 * MS))) == ["host_bound"]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        (FAST, "matmul"),
        ("sm90_xmma_fprop_implicit_gemm_bf16bf16_bf16f32", "convolution"),
        ("fmha_cutlassF_bf16_aligned_64x128_rf_sm80", "attention"),
        (ADD, "elementwise"),
        ("reduce_kernel<MeanOps>", "reduction"),
        ("triton_red_fused_native_layer_norm_0", "normalization"),
        ("multi_tensor_apply_kernel<LpNormFunctor>", "optimizer"),
        ("ncclDevKernel_ReduceScatter_Sum_f32_RING_LL", "communication"),
        ("CatArrayBatchedCopy", "copy"),
        ("madam_curie", "other"),
    ],
)
def test_a_kernels_class(name, kind):
    assert report_on(launched(name, 0, MS))["classes"] == [
        {"name": kind, "total_ns": MS, "count": 1}
    ]


@pytest.mark.parametrize(
    ("name", "found"), [("mine", ["small_grid"]), (FAST, []), ("cupy_sum", [])]
)
def test_no_advice_is_to_retune_a_vendors_kernel(name, found):
    assert codes(report_on(H100, launched(name, 0, 8 * MS, grid=[4, 1, 1]))) == found


def test_at_most_five_findings_are_shown_within_24_lines():
    kernels = [launched(f"k{i}", i * 8 * MS, 8 * MS, grid=[4, 1, 1]) for i in range(9)]
    assert len(report_on(H100, *kernels)["findings"]) == 9
    screen = gpuprofile("report", "log.jsonl").stdout.split("\nKernels")[0]
    assert (screen.count("small_grid"), len(screen.splitlines()) <= 24) == (5, True)
    assert gpuprofile("report", "--by", "finding", "log.jsonl").stdout.count("small_grid") == 9


def test_long_names_keep_what_tells_them_apart_in_rows_of_one_line():
    name = "sm90_xmma_fprop_implicit_gemm_bf16bf16_bf16f32_f32_nhwckrsc_nhwc_{}_g1_execute_cudnn"
    tiles = ["tilesize128x128x32", "tilesize64x64x64"]
    report_on(*(launched(name.format(tile), i * MS, MS) for i, tile in enumerate(tiles)))
    rows = [row for row in gpuprofile("report", "log.jsonl").stdout.splitlines() if "fprop" in row]
    assert [(tile in row, "50.0%" in row) for tile, row in zip(tiles, rows, strict=True)] == [
        (True, True)
    ] * 2
