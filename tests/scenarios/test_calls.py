"""What explains idle time: `call`, `stack`, `health` and `migration` lines, and their switches."""

import subprocess

import pytest

fake_only = pytest.mark.fake_only

MIB = 1 << 20


def test_a_wait_is_logged_with_its_time_and_ranges(lab):
    log = lab.steps("launch=1 sync push=step slow=300 sync_stream pop").finish().log
    wait, kernel = log.calls("wait")[-1], log.kernels[-1]
    assert (wait["name"], wait["ranges"]) == ("cuStreamSynchronize", ["step"])
    assert wait["thread"] == kernel["thread"]
    assert kernel["launch_ns"] < wait["start_ns"]
    assert wait["start_ns"] + wait["cpu_ns"] > kernel["launch_ns"] + 300e6


def test_a_blocking_copy_is_a_wait_and_an_asynchronous_memset_is_not(lab):
    log = lab.steps("alloc=4096 memset=4096 to_host=4096").finish().log
    assert [wait["name"] for wait in log.calls("wait")] == ["cuMemcpyDtoH"]


def test_a_program_that_polls_gets_a_line_for_the_whole_wait(lab):
    # A thread that loses its core for a while begins a new run of polls, which may be too short.
    run = lab.steps("launch=1 sync" + " slow=50 poll" * 5).finish()
    counts = [wait["count"] for wait in run.log.calls("wait") if wait["name"] == "cuStreamQuery"]
    assert 1 <= len(counts) <= 5
    assert 8 * len(counts) <= sum(counts) <= sum(run.printed("polls"))


def test_allocations_have_their_sizes_and_a_failed_one_its_error(lab):
    run = lab.steps(f"alloc={MIB} alloc={1 << 50} free").finish()
    assert run.printed("allocated") == [1, 0]
    made, failed = run.log.calls("alloc")
    (freed,) = run.log.calls("free")
    assert (made["bytes"], made["memory"], made["device"]) == (MIB, "device", 0)
    assert freed["address"] == made["address"]
    assert (failed["bytes"], failed["error"]) == (1 << 50, "CUDA_ERROR_OUT_OF_MEMORY")
    assert "address" not in failed


@pytest.mark.parametrize(
    "env",
    [{}, {"GPU_PROFILE_LOG_DETAIL": "summary", "GPU_PROFILE_TRACE_CALLS": "off"}],
    ids=["default", "least_detail"],
)
def test_a_failed_launch_is_logged_and_said_with_its_error_kernel_and_shape(lab, env):
    run = lab.steps("grid=7 refused=1 launch=1 sync", env=env).finish()
    (line,) = run.log.calls("launch")
    assert run.printed("refused") == [1]
    assert (line["kernel"], line["grid"], line["block"]) == ("empty", [7, 1, 1], [4096, 1, 1])
    assert line["error"] == "CUDA_ERROR_INVALID_VALUE"
    assert "empty (grid 7x1x1, block 4096x1x1" in run.messages[0]


@fake_only
def test_launches_that_fail_for_ever_flood_neither_the_log_nor_stderr(lab):
    run = lab.steps("refused=3000").finish()
    assert len(run.log.calls("launch")) == 1000
    assert run.log.note_codes == ["launch_failed", "many_failures"]
    assert "3000 launches" in run.messages[1]


@pytest.mark.parametrize(
    ("script", "env"),
    [
        ("start slow=2 sync stop slow=50 sync ", {"GPU_PROFILE_TRACE_START": "off"}),
        ("push=step slow=2 sync pop slow=50 sync ", {"GPU_PROFILE_TRACE_RANGE": "step"}),
    ],
    ids=["calls", "range"],
)
def test_the_time_between_windows_is_neither_the_hosts_nor_a_steps(lab, script, env):
    run = lab.steps("launch=1 sync " + script * 12, env=env).finish()
    names = [line["name"] for line in run.log.calls("window")]
    assert names == ["window_opened", "window_closed"] * 12
    result = lab.report(run.log_path)
    first, *_, last = run.log.kernels
    left_out_ns = last["start_ns"] + last["gpu_ns"] - first["start_ns"] - result["span_ns"]
    assert left_out_ns > 10 * 50e6
    assert result["steps"][0]["typical"]["time_ns"] < 50e6
    assert "host_bound" not in [each["code"] for each in result["findings"]]
    assert "gaps" in [each["code"] for each in result["missing"]]


def test_memory_that_was_freed_outside_a_window_is_not_in_a_later_peak(lab):
    run = lab.steps(f"alloc={9 * MIB} sync stop free start alloc={8 * MIB}").finish()
    (pool,) = lab.report(run.log_path)["memory"]
    assert (pool["peak"]["bytes"], pool["partial"]) == (9 * MIB, True)


def test_a_device_reset_frees_its_memory(lab):
    run = lab.steps(f"alloc={9 * MIB} sync reset alloc={8 * MIB}").finish()
    (pool,) = lab.report(run.log_path)["memory"]
    assert (pool["peak"]["bytes"], pool["partial"]) == (9 * MIB, False)


def test_a_summary_does_not_say_how_much_was_held_at_a_failure(lab):
    env = {"GPU_PROFILE_LOG_DETAIL": "summary"}
    run = lab.steps(f"alloc={MIB} alloc={1 << 50}", env=env).finish()
    (pool,) = lab.report(run.log_path)["memory"]
    assert (pool["peak"]["bytes"], pool["last_failure"]["bytes"]) == (None, None)


def test_copies_and_calls_can_be_switched_off(lab):
    script = "alloc=4096 memset=4096 launch=1 sync to_host=4096 free"
    for key, left_out in [("COPIES", {"copy", "memset"}), ("CALLS", {"call"})]:
        log = lab.steps(script, env={f"GPU_PROFILE_TRACE_{key}": "false"}).finish().log
        types = {line["type"] for line in log.lines}
        assert {"kernel", "copy", "memset", "call"} - types == left_out


@pytest.mark.parametrize(
    ("stacks", "launches"), [("first", [0]), ("every 4", [0, 4, 8]), ("off", [])]
)
def test_stacks_are_taken_at_the_chosen_launches(lab, stacks, launches):
    log = lab.steps("launch=10 sync", env={"GPU_PROFILE_TRACE_STACKS": stacks}).finish().log
    assert [stack["id"] for stack in log.of("stack")] == [log.kernels[i]["id"] for i in launches]
    assert [i for i, kernel in enumerate(log.kernels) if "stack" in kernel] == launches
    assert {
        line["stack"] for line in log.kernels + log.of("stack") + log.of("call") if "stack" in line
    } == {line["stack"] for line in log.of("call_stack")}
    for kind, key in (("module", "module"), ("frame", "frame"), ("call_stack", "stack")):
        assert len({line[key] for line in log.of(kind)}) == len(log.of(kind))


@fake_only
def test_a_stacks_offsets_lead_to_the_functions_that_launched(lab):
    log = lab.steps("slow=1 sync").finish().log
    modules = {module["path"]: module for module in log.of("module")}
    program = modules[str(lab.program("steps"))]
    frames = log.frames(log.only("kernel"))
    offsets = [hex(frame["offset"] - 1) for frame in frames if frame["module"] == program["module"]]
    names = subprocess.check_output(
        ["addr2line", "-Cfe", lab.program("steps"), *offsets], text=True
    )
    assert "wait_ns" in names
    assert "main" in names.split()
    assert program["build_id"] in subprocess.check_output(
        ["readelf", "-n", lab.program("steps")], text=True
    )
    assert not any("libgpuprofile" in module for module in modules)


def test_native_waits_and_allocations_have_a_stack_for_each_place(lab):
    steps = "alloc=4096 slow=1 sync slow=1 sync_stream slow=1 sync_or_abort to_host=4096 free "
    log = lab.steps(steps * 3).finish().log
    calls = [line for line in log.of("call") if line["kind"] != "load"]
    stacks = [line["stack"] for line in sorted(calls, key=lambda line: line["start_ns"])]
    assert (stacks, len(set(stacks))) == (stacks[:6] * 3, 6)
    paths = {module["module"]: module["path"] for module in log.of("module")}
    for line in calls:
        assert str(lab.program("steps")) in [paths[frame["module"]] for frame in log.frames(line)]


def test_a_graphs_nodes_carry_the_ranges_of_their_capture(lab):
    graph = "push=model capture push=attention launch=1 pop launch=1 end_capture pop"
    log = lab.steps(f"{graph} replay=1 push=step replay=1 pop sync").finish().log
    captured = [["model", "attention"], ["model"]]
    assert [node["ranges"] for node in log.kernels] == captured + [["step", *r] for r in captured]


def test_whole_graphs_get_a_line_for_each_launch_in_place_of_their_nodes(lab):
    script = "capture slow=2 slow=3 end_capture push=step replay=4 pop launch=1 sync"
    log = lab.steps(script, env={"GPU_PROFILE_TRACE_GRAPHS": "whole"}).finish().log
    assert [kernel["name"] for kernel in log.kernels] == ["empty"]
    assert [line["ranges"] for line in log.of("graph")] == [["step"]] * 4
    assert all(line["gpu_ns"] >= 5e6 for line in log.of("graph"))


def test_managed_memory_brings_a_hint_and_on_request_its_migrations(lab, figure):
    assert lab.steps(f"managed={2 * MIB}").finish().log.note_codes == ["managed_memory"]
    run = lab.steps(f"managed={2 * MIB}", env={"GPU_PROFILE_TRACE_MIGRATIONS": "1"}).finish()
    totals = {}
    for line in run.log.of("migration"):
        totals[line["name"]] = totals.get(line["name"], 0) + line.get("bytes", line.get("faults"))
    figure(f"2 MiB of managed memory: {totals}; notes {run.log.notes}")
    assert run.printed("changed") == [2 * MIB if lab.gpu == "real" else 0]
    assert run.log.notes == []
    assert totals["to_device"] == 2 * MIB
    assert totals["gpu_fault"] > 0


def health_lines(lab, count, env=None):
    run = lab.steps("launch=1 sync ask", env=env)
    run.wait_for_log(lambda log: len(log.of("health")) >= count)
    return run.answer().finish().log.of("health")


def test_health_is_logged_about_once_a_second(lab, figure):
    first, second, *_ = health_lines(lab, 2)
    figure(f"health: {second}")
    assert second["time_ns"] - first["time_ns"] > 0.9e9
    assert second["energy_mj"] > first["energy_mj"]
    for key in ("sm_mhz", "memory_mhz", "power_mw", "temperature_c", "memory_used_bytes"):
        assert second[key] > 0


@fake_only
@pytest.mark.parametrize(
    ("bits", "reasons"), [(0x3, None), (0x44, ["power", "thermal"])], ids=["idle", "held_back"]
)
def test_throttling_is_logged_by_its_reasons(lab, bits, reasons):
    assert health_lines(lab, 1, {"FAKE_CUDA_THROTTLE": bits})[0].get("throttle") == reasons


@fake_only
def test_a_reading_that_nvml_refuses_is_absent(lab):
    line = health_lines(lab, 1, {"FAKE_CUDA_FAIL": "nvmlDeviceGetPowerUsage=3"})[0]
    assert ("power_mw" in line, line["sm_mhz"]) == (False, 1980)


@fake_only
def test_without_nvml_the_log_says_what_is_missing(lab):
    run = lab.steps("launch=1 sync ask", env={"FAKE_CUDA_FAIL": "nvmlInit_v2=9"})
    run.wait_for_log(lambda log: log.note_codes == ["no_nvml"])
    assert run.answer().finish().log.of("health") == []
    assert len(run.messages) == 1
