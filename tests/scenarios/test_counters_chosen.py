"""The launches that are counted are those that were asked for."""

import pytest
from counted import BLOCKS_COUNTER, MANY_PASSES, assert_added, counting, either_replay, values


def counted_places(run):
    counts = values(run)
    assert all(count in (None, grid) for count, grid in zip(counts, run.log.grids, strict=True))
    return [place for place, count in enumerate(counts) if count is not None]


# `steps` launches one shape at places 0 and 1, and then two others by turns, 50 times each.
@either_replay
@pytest.mark.parametrize(
    ("launches", "places"),
    [("first 1", [0, 2, 3]), ("every 20", [0, 2, 3, 42, 43, 82, 83])],
    ids=["first", "every"],
)
def test_first_and_every_go_by_kernel_and_shape(lab, extra, launches, places):
    run = lab.run("counters", "steps", env=counting(BLOCKS_COUNTER, *extra, launches=launches))
    assert counted_places(run) == places
    assert not any("uncounted" in kernel for kernel in run.log.kernels)
    assert_added(run, 100)


def test_a_replayed_launch_is_described_as_a_traced_one_is(lab):
    env = counting(BLOCKS_COUNTER, MANY_PASSES, launches="first 1")
    replayed, _, traced = lab.run("counters", "steps", env=env).log.kernels[2:5]
    different = {"id", "start_ns", "gpu_ns", "launch_ns", "cpu_ns", "counters", "disturbed"}
    # Only the first launch has its stack taken.
    different.add("stack")
    assert {key for key in replayed | traced if replayed.get(key) != traced.get(key)} <= different
    assert replayed["launch_ns"] <= replayed["start_ns"] < traced["start_ns"]


@either_replay
def test_a_counted_launch_has_the_time_of_one_run(lab, figure, extra):
    run = lab.run("counters", "cost", 2, env=counting(BLOCKS_COUNTER, *extra))
    times = [kernel["gpu_ns"] for kernel in run.log.kernels]
    figure(f"a wait of 12 us, counted {'with' if extra else 'without'} replay: {times} ns")
    assert len(times) == 4
    assert all(12_000 <= ns < 20_000 for ns in times)


def test_without_replay_passes_are_spread_over_launches(lab):
    """The first shape begins a round and never comes back, which must not hold up the others."""
    env = counting(BLOCKS_COUNTER, MANY_PASSES, replay="never", launches="first 1")
    run = lab.run("counters", "steps", env=env)
    kernels = run.log.kernels
    counted = [kernels[place] for place in counted_places(run)]
    assert sorted(kernel["grid"][0] for kernel in counted) == [2, 3]
    assert all(MANY_PASSES in kernel["counters"] for kernel in counted)
    assert {k["uncounted"] for k in kernels if k.get("disturbed") and k not in counted} == {
        "spread"
    }
    assert "uncounted_spread" in run.log.note_codes
    assert_added(run, 100)


@pytest.mark.fake_only
@pytest.mark.parametrize("case", ["rhythm", "phases"])
def test_without_replay_no_shape_is_starved(lab, case):
    env = {"GPU_PROFILE_CONFIG": "stalls"} | counting(replay="never", launches="all")
    run = lab.run("counters", case, env=env)
    assert {kernel["grid"][0] for kernel in run.log.kernels if "counters" in kernel} == {1, 2, 3}
    assert "too_few_to_spread" not in run.log.note_codes


@pytest.mark.fake_only
def test_a_budget_passes_over_a_kernel_whose_shape_never_repeats(lab):
    env = counting(BLOCKS_COUNTER, MANY_PASSES, replay="never", launches="budget 50%")
    run = lab.run("counters", "growing", env=env)
    assert {kernel["name"] for kernel in run.log.kernels if "counters" in kernel} == {"empty"}


@pytest.mark.fake_only
@pytest.mark.parametrize(
    ("keys", "code", "remedy"),
    [
        ({"launches": "budget 2%"}, "too_short_for_budget", "launches = first"),
        ({"replay": "never"}, "too_few_to_spread", "replay = auto"),
    ],
)
def test_a_run_too_short_to_count_says_so(lab, keys, code, remedy):
    run = lab.run("cases", "launch", "2", env=counting(BLOCKS_COUNTER, MANY_PASSES, **keys))
    assert values(run) == [None, None]
    assert code in run.log.note_codes
    assert remedy in run.stderr


@pytest.mark.fake_only
@either_replay
def test_counting_stops_when_the_log_is_full(lab, extra):
    calls = lab.folder / "calls"
    env = {"GPU_PROFILE_LOG_MAX_SIZE": "1KiB", "GPU_PROFILE_LOG_FLUSH": "20ms"}
    env |= counting(BLOCKS_COUNTER, *extra) | {"FAKE_CUDA_CALLS": calls}
    run = lab.start("steps", "launch=20", "sync", "ask", "launch=1000", "sync", env=env)
    run.wait_until_ready()
    run.wait_for_log(lambda log: "counting_stopped" in log.note_codes)
    run.answer().finish()
    made = calls.read_text().split()
    assert made.count("cuptiProfilerHostEvaluateToGpuValues") <= 20
    assert made.count("cuptiRangeProfilerStart") == made.count("cuptiRangeProfilerStop")
    assert run.stderr.count("counting stops here") == 1


def test_a_budget_reaches_each_kernel_and_the_heaviest_first(lab, figure):
    env = counting(BLOCKS_COUNTER, launches="budget 10%")
    run = lab.run("counters", "heavy_and_light", env=env)
    counted = [kernel["name"] for kernel in run.log.kernels if "counters" in kernel]
    figure(f"budget 10%: {len(counted)} of {len(run.log.kernels)} counted, first {counted[:4]}")
    assert counted[:4] == ["wait_ns", "add_one", "empty", "wait_ns"]


def test_a_budget_counts_no_more_than_it_has_earned(lab):
    """Only the launch that starts the profiler is free, and any other costs more than 2 us."""
    env = counting(BLOCKS_COUNTER, launches="budget 0.0001%")
    run = lab.run("counters", "heavy_and_light", env=env)
    assert 1 <= sum("counters" in kernel for kernel in run.log.kernels) <= 2
    counted = [kernel["name"] for kernel in run.log.kernels if "counters" in kernel]
    reach = f"{len(counted)} of {len(run.log.kernels)} launches, in {len(counted)} of 3 kernels"
    assert reach in run.stderr
    assert "launches = first 1" in run.stderr


@pytest.mark.fake_only
def test_only_the_chosen_devices_are_counted(lab):
    env = counting(BLOCKS_COUNTER, devices="1") | {"FAKE_CUDA_DEVICES": "3"}
    run = lab.run("cases", "every_device", env=env)
    assert [kernel["device"] for kernel in run.log.kernels if "counters" in kernel] == [1, 1]
    assert not any("uncounted" in kernel for kernel in run.log.kernels)


@pytest.mark.parametrize(
    ("key", "value", "warnings"),
    [("kernels", "emp", 1), ("devices", "7", 1), ("kernels", "emp*", 0), ("devices", "0", 0)],
)
def test_a_choice_that_leaves_nothing_to_count_is_named(lab, key, value, warnings):
    run = lab.run("cases", "launch", "3", env=counting(BLOCKS_COUNTER, **{key: value}))
    assert run.stderr.count(f"no launch matches [counters] {key}") == warnings
    assert run.log.note_codes.count("nothing_counted") == warnings


@pytest.mark.fake_only
def test_tracing_is_switched_off_only_when_no_batch_is_open(lab):
    """The end of a batch would switch it on again. Here a timer closes the window."""
    calls = lab.folder / "calls"
    env = counting(BLOCKS_COUNTER) | {"FAKE_CUDA_CALLS": calls, "GPU_PROFILE_LOG_FLUSH": "1s"}
    lab.run(
        "counters",
        "killed_while_idle",
        status=-9,
        env=env | {"GPU_PROFILE_TRACE_DURATION": "700ms"},
    )
    made = calls.read_text().split()
    assert "cuptiActivityEnableContext" not in made[made.index("cuptiActivityDisable") :]
