"""torch.profiler's traces: each rule of the reader, on a few events."""

import csv
import json

import pytest
from command import gpuprofile, kernel, lines, process, report, saved
from traces import (
    AUTOGRAD,
    PID,
    event,
    function,
    launch,
    operator,
    trace,
    trace_text,
    work,
)


def launches_in(*logs):
    result = gpuprofile("export", "--format", "csv", *logs)
    assert result.returncode == 0, result.stderr
    return list(csv.DictReader(result.stdout.splitlines()))


def lines_in(*events):
    rows = report("--by", "line", trace(*events))["lines"]
    return {(row["file"], row["function"]): row["count"] for row in rows if row["count"]}


def refusal(path):
    result = gpuprofile("report", path)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


def test_unix_times_keep_their_nanoseconds():
    text = trace_text(work("a", "FIRST", 1.001), work("b", "SECOND", 0.007))
    text = text.replace('"FIRST"', "1798000000000000.001").replace(
        '"SECOND"', "1798000000000002.004"
    )
    rows = launches_in(saved(text.encode(), "trace.json"))
    assert [(row["start_ns"], row["gpu_ns"]) for row in rows] == [("0", "1001"), ("2003", "7")]


def test_keys_after_the_events_count():
    gpus = [{"id": number, "name": f"GPU {number}"} for number in range(8)]
    path = trace(work("k", 20), distributedInfo={"rank": 3, "world_size": 4}, deviceProperties=gpus)
    (row,) = launches_in(path)
    assert (row["rank"], row["gpu"]) == ("3", "GPU 0")


def test_the_first_releases_names_and_quoted_threads_are_read():
    quoted = {"tid": str(PID)}
    events = [
        event("Operator", "ProfilerStep#1", 0, 50) | quoted,
        event("Operator", "aten::mm", 10, 10) | quoted,
        event("Runtime", "cudaLaunchKernel", 11, 2, correlation=1),
        event("Runtime", "cudaMemsetAsync", 30, 2, correlation=2),
        work("k", 15, category="Kernel", correlation=1) | {"tid": "stream 7"},
        work("Memset (Device)", 35, category="Memset", correlation=2),
    ]
    result = report("--by", "operator", trace(events))
    assert [(row["name"], row["gpu_ns"]) for row in result["operators"]] == [("aten::mm", 5000)]
    assert result["no_operator"]["count"] == 1


def test_work_counts_for_the_operator_that_launched_it_whenever_it_ran():
    first, late = launch("k", 11)
    events = [operator("aten::mm", 10, 5), operator("aten::add", 15, 90), first, late | {"ts": 50}]
    other_thread = operator("aten::mul", 10.5, 5, thread=AUTOGRAD)
    rows = report("--by", "operator", trace(events, other_thread))["operators"]
    assert [row["name"] for row in rows] == ["aten::mm"]


def test_work_from_before_the_trace_counts_but_for_no_operator():
    result = report("--by", "operator", trace(operator("aten::mm", 0, 50), work("k", 10)))
    assert (result["operators"], result["no_operator"]["count"]) == ([], 1)


def test_a_graphs_kernels_share_their_launch():
    events = launch("a", 10, call="cudaGraphLaunch")
    rows = launches_in(trace(events, events[1] | {"name": "b", "ts": 20}))
    assert [(row["node"], row["launch_ns"]) for row in rows] == [("0", "0"), ("1", "0")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Memcpy HtoD (Pageable -> Device)", ("memcpyHtoD", "pageable", "device")),
        ("Memcpy DtoH (Device Static -> Pinned)", ("memcpyDtoH", "device", "pinned")),
        ("Memcpy DtoD", ("memcpyDtoD", "", "")),
        ("CopyHostToDevice", ("memcpy", "", "")),
    ],
)
def test_a_copy_has_its_direction_and_memory(name, expected):
    (row,) = launches_in(trace(work(name, 0, category="gpu_memcpy", bytes=64)))
    assert (row["name"], row["from"], row["to"], row["bytes"]) == (*expected, "64")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("cudaMalloc", "alloc"),
        ("hipFree", "free"),
        ("cuModuleLoadData", "load"),
        ("cudaStreamSynchronize", "wait"),
        ("cudaEventRecord", "host"),
    ],
)
def test_idle_time_goes_to_the_call_that_the_host_was_in(call, cause):
    events = [launch("a", 0), event("cuda_runtime", call, 8, 992), launch("b", 1000)]
    idle = {row["cause"]: row["total_ns"] for row in report(trace(*events))["idle"]}
    assert idle[cause] >= 992_000


def test_the_line_is_the_innermost_function_outside_the_libraries():
    stack = [
        "runpy.py(196): _run_module_as_main",
        "models/net (old).py(7): forward",
        "torch/nn/modules/linear.py(130): forward",
        "/env/lib/python3.12/site-packages/unheard_of/ops.py(3): apply",
        "<string>(1): <lambda>",
        "nn.Module: Linear_0",
        "<built-in function linear>",
    ]
    events = [function(name, depth, 100 - 2 * depth) for depth, name in enumerate(stack)]
    assert lines_in(events, launch("k", 50)) == {("models/net (old).py", "forward"): 1}


def test_two_threads_sequence_numbers_are_kept_apart():
    """Checkpointing runs forward operators on the autograd thread, which counts for itself."""

    def forward(name, number, at, thread):
        return [
            function(name, at, 9, thread=thread),
            operator("aten::mm", at + 1, 5, thread=thread, Sequence_number=number, Fwd_thread_id=0),
        ]

    def backward(number, of_thread, at, count):
        args = {"thread": AUTOGRAD, "Sequence_number": number, "Fwd_thread_id": of_thread}
        kernels = [each for n in range(count) for each in launch("k", at + n + 1, thread=AUTOGRAD)]
        return [operator("MmBackward0", at, 9, **args), *kernels]

    assert lines_in(
        forward("a.py(1): first", 5, 0, PID),
        forward("a.py(2): second", 6, 10, PID),
        backward(6, 1, 20, count=1),
        forward("a.py(3): again", 5, 30, AUTOGRAD),
        backward(5, 2, 40, count=2),
        backward(5, 1, 50, count=3),
    ) == {("a.py", "second"): 1, ("a.py", "again"): 2, ("a.py", "first"): 3}


def collective(name, at, length=5, ranks=(0, 1), **more):
    args = {"In_msg_nelems": 100, "Out_msg_nelems": 100, "dtype": "Half", "External_id": at + 1}
    group = {"Process_Group_Name": "0", "Process_Group_Ranks": str(list(ranks))}
    args |= group | {"Collective_name": name, "Group_size": len(ranks)} | more
    return launch("ncclDevKernel_Generic(int)", at, length, **args)


def job(*ranks):
    for rank, events in enumerate(ranks):
        info = {"rank": rank, "world_size": len(ranks)}
        title = {"ph": "M", "name": "process_name", "args": {"name": f"Worker_TP{rank}"}}
        trace(title, *events, name=f"job/{rank}.json", distributedInfo=info)
    return report("job")


@pytest.mark.parametrize(
    ("name", "sizes", "expected"),
    [
        ("allreduce", {}, ("all_reduce", 200)),
        ("allreduce_coalesced", {"dtype": "Float8_e4m3fn"}, ("all_reduce", 100)),
        ("_allgather_base", {"Out_msg_nelems": 200}, ("all_gather", 400)),
        ("_reduce_scatter_base", {"Out_msg_nelems": 50}, ("reduce_scatter", 200)),
        ("all_to_allv", {"Out_msg_nelems": 700}, ("all_to_all", 200)),
        ("reduce", {"dtype": "Long"}, ("reduce", 800)),
        ("gather", {}, ("gather", None)),
    ],
)
def test_a_collective_has_its_operation_its_size_and_its_waiting(name, sizes, expected):
    (row,) = job(*([collective(name, 0, length, **sizes)] for length in (5, 9)))["collectives"]
    assert (row["op"], row["bytes"], row["wait_ns"]) == (*expected, 4000)


def test_a_message_is_matched_with_its_receipt():
    rows = job([collective("send", 0, 5, Dst_Rank=1)], [collective("recv", 0, 9, Src_Rank=0)])
    assert {row["op"]: row["wait_ns"] for row in rows["collectives"]} == {
        "send": 0,
        "receive": 4000,
    }


def test_groups_of_one_name_are_told_apart_by_their_members():
    groups = [((0, 1), 5), ((0, 1), 6), ((2, 3), 20), ((2, 3), 22)]
    result = job(*([collective("allreduce", 0, length, ranks)] for ranks, length in groups))
    assert [row["wait_ns"] for row in result["collectives"]] == [3000]


def test_ranks_that_traced_different_steps_are_matched_where_they_overlap():
    def step(number, length):
        at = 100 * number
        name = ("allreduce", "broadcast")[number % 2]
        return [
            event("user_annotation", f"ProfilerStep#{number}", at, 90),
            *collective(name, at + 1, length),
        ]

    result = job([step(1, 5), step(2, 5)], [step(2, 7), step(3, 7)])
    assert result["findings"] == []
    waits = {row["op"]: row["wait_ns"] for row in result["collectives"]}
    assert waits == {"all_reduce": 2000, "broadcast": None}


def test_diff_matches_a_logs_kernel_with_the_traces():
    symbol = {
        "type": "symbol",
        "symbol": "1a2b3c4d5e6f",
        "signature": "cutlass::Kernel<Gemm<a, b>>",
    }
    ours = kernel("Kernel<Gemm#1a2b3c>", symbol=symbol["symbol"])
    theirs = trace(work("void cutlass::Kernel<Gemm<a, b> >(Gemm<a, b>::Params)", 0))
    result = gpuprofile("diff", "--json", saved(lines(process(), symbol, ours)), theirs)
    result = json.loads(result.stdout)
    assert [(each["old"]["count"], each["new"]["count"]) for each in result["changes"]] == [(1, 1)]
    assert "profilers_differ" in [each["code"] for each in result["warnings"]]


@pytest.mark.parametrize("value", ["inf", "N/A", "", "-nan"])
def test_values_that_pytorch_writes_and_json_forbids_cost_nothing(value):
    text = trace_text(work("k", 0, rate="ODD", bytes=1), other="ODD").replace('"ODD"', value)
    result = report(saved(text.encode(), "trace.json"))
    assert (result["kernels"][0]["count"], result["read_problems"]) == (1, [])


@pytest.mark.parametrize("indent", [1, None])
@pytest.mark.parametrize("name", ['f({"device": "cpu"})', 'one " quote', '"}]}', '"{{['])
def test_an_event_with_bare_quotes_costs_only_itself(name, indent):
    events = work("a", 0), operator("ODD", 1, 1), work("b", 10), work("c", 20)
    text = trace_text(*events, indent=indent, distributedInfo={"rank": 2}).replace("ODD", name)
    path = saved(text.encode(), "trace.json")
    assert [(row["name"], row["rank"]) for row in launches_in(path)] == [(k, "2") for k in "abc"]
    assert report(path)["read_problems"] == ["trace.json has 1 damaged event, which is left out."]


@pytest.mark.parametrize("times", [{"ts": None}, {"dur": -1}, {"ts": 1e300}, {"dur": "soon"}])
def test_work_with_no_usable_times_is_counted_as_left_out(times):
    result = report(trace(work("a", 0), work("b", 10) | times))
    assert ([row["name"] for row in result["kernels"]], result["skipped_lines"]) == (["a"], 1)


def test_a_trace_that_is_cut_anywhere_gives_its_whole_events_and_a_warning():
    text = trace_text(work("a", 0), work("b", 10), indent=None, traceName="t")
    first, second = text.index("}}") + 2, text.rindex("}}") + 2
    for size in range(first, len(text), 3):
        result = report(saved(text[:size].encode(), "trace.json"))
        assert len(result["kernels"]) == (2 if size >= second else 1)
        assert "ends in the middle" in result["read_problems"][0]


def test_a_trace_of_the_host_alone_says_what_to_record():
    assert "ProfilerActivity.CUDA" in refusal(trace(operator("aten::mm", 0, 5)))


def test_merged_traces_are_refused_since_their_launches_would_be_confused():
    other = [each | {"pid": 99} for each in launch("k", 10)]
    assert "merged into one" in refusal(trace(launch("k", 10), other))


def test_a_folder_passes_over_other_json_and_prefers_its_logs():
    trace(work("traced", 0), name="run/worker0.pt.trace.json")
    saved(b'{"layers": 12}', "run/config.json")
    assert [row["name"] for row in report("run")["kernels"]] == ["traced"]
    saved(lines(kernel("logged")), "run/log.jsonl")
    assert [row["name"] for row in report("run")["kernels"]] == ["logged"]
    assert "not reading run/worker0.pt.trace.json" in gpuprofile("report", "run").stderr
