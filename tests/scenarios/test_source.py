"""PC sampling: which launches are sampled, what the log holds, and what happens when it cannot."""

import fcntl
import os
import shutil
import struct
import time
from collections import Counter
from pathlib import Path

import pytest
from counted import BLOCKS_COUNTER, MANY_PASSES, counting, cupti, reasons, values
from lab import wait_for

fake_only = pytest.mark.fake_only
SOURCES = Path(__file__).parents[1] / "programs/hot_lines"
SOURCE = {"GPU_PROFILE_CONFIG": "source"}
# Of 64 instructions, 11 each.
SIMULATED_SAMPLES = 704


def with_cubin(lab, name="hot_lines"):
    return SOURCE | {"FAKE_CUDA_CUBIN": lab.program(f"{name}.cubin")}


def total(run, key):
    found = Counter()
    for line in run.log.of("pc_samples"):
        found[line["name"]] += sum(line.get(key, [])) if key == "samples" else line.get(key, 0)
    return found


def places(run, kernel):
    return [line for line in run.log.of("pc_samples") if line["name"] == kernel]


@pytest.mark.parametrize("style", [[], ["graph"]], ids=["launched", "in_a_graph"])
def test_each_kernel_is_sampled_and_timed_and_results_are_unchanged(lab, style):
    plain = lab.run("hot_lines", "2", *style, loading=None)
    run = lab.run("hot_lines", "2", *style, env=SOURCE)
    assert run.stdout == plain.stdout
    assert (len(run.log.timed_kernels), run.log.end["lost"], run.log.notes) == (19, 0, [])
    assert set(total(run, "samples")) == {kernel["name"] for kernel in run.log.kernels}
    assert min(total(run, "samples").values()) > 0


@fake_only
def test_no_sample_is_lost_to_tracing_or_counted_twice(lab):
    run = lab.run("hot_lines", "3", env=with_cubin(lab))
    assert (total(run, "samples")["sum_rows"], total(run, "count")["sum_rows"]) == (
        3 * SIMULATED_SAMPLES,
        3,
    )
    assert {reason for line in run.log.of("pc_samples") for reason in line["reasons"]} == {
        "long_scoreboard",
        "selected",
    }


@fake_only
def test_the_log_holds_each_line_with_its_text_and_its_callers(lab):
    hottest = places(lab.run("hot_lines", "1", env=with_cubin(lab)), "through_helpers")[0]
    assert hottest["functions"] == ["wobble", "smooth", "through_helpers"]
    assert hottest["files"] == [
        str(SOURCES / name) for name in ("curves.cuh", "curves.cuh", "kernels.cu")
    ]
    for file, line, text in zip(hottest["files"], hottest["lines"], hottest["texts"], strict=True):
        assert Path(file).read_text().splitlines()[line - 1].strip() == text


def leb128(number):
    return bytes(
        (number >> bits) & 0x7F | (0x80 if number >> bits + 7 else 0)
        for bits in range(0, number.bit_length(), 7)
    )


def run_moved(lab, folder=b".", name="kernels.cu", noted_s=None):
    """With a cubin that names a file in the test's folder. Returns the places of one kernel."""
    data = lab.program("hot_lines.cubin").read_bytes()
    built_in = os.fsencode(SOURCES)
    data = data.replace(built_in, folder.ljust(len(built_in), b"/")).replace(
        b"kernels.cu\0", name.encode() + b"\0"
    )
    if noted_s:
        data = data.replace(leb128(int((SOURCES / "kernels.cu").stat().st_mtime)), leb128(noted_s))
    run = lab.run(
        "hot_lines", "1", env=SOURCE | {"FAKE_CUDA_CUBIN": lab.write("moved.cubin", data)}
    )
    found = places(run, "sum_rows")
    assert found
    assert all(line["lines"][0] > 0 for line in found)
    return {(line.get("gap"), any(line["texts"])) for line in found}


@fake_only
def test_a_file_that_is_missing_gives_lines_but_no_text(lab):
    assert run_moved(lab) == {("missing", False)}


@fake_only
@pytest.mark.parametrize("assembled_since", [False, True])
def test_a_file_that_was_edited_after_the_build_gives_lines_but_no_text(lab, assembled_since):
    edited = lab.write("kernels.cu", (SOURCES / "kernels.cu").read_text().replace("256", "512"))
    later_s = int(time.time()) + 60
    os.utime(edited, (later_s, later_s))
    assert run_moved(lab, noted_s=later_s if assembled_since else None) == {("changed", False)}


@fake_only
def test_a_folders_name_may_be_outside_ascii(lab):
    (lab.folder / "é").mkdir()
    shutil.copy2(SOURCES / "kernels.cu", lab.folder / "é")
    assert run_moved(lab, rb"\303\251") == {(None, True)}


@fake_only
def test_a_python_file_need_only_be_older_than_the_process(lab):
    lab.write("kernels.py", (SOURCES / "kernels.cu").read_text() + "# Added since.\n")
    time.sleep(0.05)  # A process's start is known to 10 ms.
    assert run_moved(lab, name="kernels.py") == {(None, True)}


@fake_only
def test_without_lineinfo_there_are_offsets_and_the_report_names_the_flag(lab):
    run = lab.run("hot_lines", "0", env=with_cubin(lab, "unmarked"))
    assert sorted(line["offset"] for line in places(run, "scramble")) == list(range(0, 1024, 16))
    assert "add -lineinfo" in lab.tool("report", "--by", "source", run.log_path).stdout


@fake_only
def test_a_damaged_cubin_gives_offsets_and_a_warning(lab):
    data = bytearray(lab.program("hot_lines.cubin").read_bytes())
    struct.pack_into("<Q", data, 0x28, 1 << 60)  # Where its table of sections is.
    run = lab.run(
        "hot_lines", "1", env=SOURCE | {"FAKE_CUDA_CUBIN": lab.write("bad.cubin", bytes(data))}
    )
    assert run.log.note_codes == ["source_lines_unread"]
    assert {line["gap"] for line in run.log.of("pc_samples")} == {"unread"}


@fake_only
@pytest.mark.parametrize("section", ["SOURCE", "COUNTERS"])
def test_kernels_and_launches_are_chosen_as_for_counters(lab, section):
    keys = {f"GPU_PROFILE_{section}_KERNELS": "sum_*", f"GPU_PROFILE_{section}_LAUNCHES": "every 2"}
    run = lab.run("hot_lines", "5", env=keys | {"GPU_PROFILE_SOURCE_LINES": "on"})
    assert total(run, "count") == {"sum_rows": 3}
    disturbed = [kernel["name"] for kernel in run.log.kernels if kernel.get("disturbed")]
    assert disturbed == ["sum_rows"] * 3


@pytest.mark.parametrize("extra", [[], [MANY_PASSES]], ids=["one_pass", "replayed"])
def test_beside_counters_a_kernels_first_launch_is_sampled(lab, extra):
    env = counting(BLOCKS_COUNTER, *extra, kernels="sum_rows") | {"GPU_PROFILE_SOURCE_LINES": "on"}
    run = lab.run("hot_lines", "3", env=env)
    assert [
        value
        for value, kernel in zip(values(run), run.log.kernels, strict=True)
        if kernel["name"] == "sum_rows"
    ] == [None, 1024, 1024]
    assert (total(run, "count"), len(run.log.timed_kernels), run.log.notes) == (
        {"sum_rows": 1},
        28,
        [],
    )

    assert total(run, "samples")["sum_rows"] > 0


def test_nothing_is_sampled_beside_a_kernel_that_communicates(lab):
    run = lab.run("counters", "waits_for_host", env=SOURCE | {"GPU_PROFILE_SOURCE_LAUNCHES": "all"})
    assert reasons(run) == [None, "communicates", *["other_work"] * 20, None]
    assert total(run, "count") == {"empty": 2}


@fake_only
def test_after_a_full_buffer_samples_are_taken_less_often(lab):
    env = SOURCE | {"FAKE_CUDA_LEAST_PERIOD": 100_000, "GPU_PROFILE_SOURCE_LAUNCHES": "first 1"}
    run = lab.run("cases", "launch", "3", env=env)
    assert (reasons(run), len(run.log.timed_kernels)) == (["unread", None, None], 3)
    assert list(total(run, "count").values()) == [1]
    assert "every 262144 cycles" in run.stderr


@fake_only
@pytest.mark.parametrize(
    ("env", "code", "remedy"),
    [
        ({"FAKE_CUDA_FAIL": "cuptiPCSamplingEnable=35"}, "counters_denied", "CAP_PERFMON"),
        ({"FAKE_CUDA_FAIL": "cuptiPCSamplingEnable=27"}, "source_unsupported", "GPU_PROFILE_CUPTI"),
        ({"FAKE_CUDA_FAIL": "cuptiPCSamplingStart"}, "counters_failed", "other profiler"),
        ({"FAKE_CUDA_FAIL": "cuptiPCSamplingGetData"}, "counters_failed", "other profiler"),
        (cupti("12.4"), "counters_too_old", "12.6"),
        ({"GPU_PROFILE_TRACE_GRAPHS": "whole"}, "source_off", "Set it to nodes"),
        (cupti("13.2") | counting(BLOCKS_COUNTER), "source_off", "by itself"),
    ],
)
def test_where_sampling_cannot_be_had_times_are_logged_with_the_cause(lab, env, code, remedy):
    run = lab.run("cases", "launch", "3", env=SOURCE | env)
    assert (len(run.log.timed_kernels), run.log.of("pc_samples")) == (3, [])
    assert code in run.log.note_codes
    view = " ".join(lab.tool("report", "--by", "source", run.log_path).stdout.split())
    assert remedy in view


@pytest.fixture
def held_counters(lab):
    path = lab.write("counters", "")
    with path.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield {"FAKE_CUDA_COUNTERS": path}


@fake_only
def test_while_another_process_holds_the_counters_times_are_logged(lab, held_counters):
    run = lab.run("cases", "launch", "3", env=SOURCE | held_counters)
    assert (len(run.log.timed_kernels), run.log.note_codes) == (3, ["counters_busy"])


@fake_only
def test_a_cupti_that_shuts_itself_down_is_owned_up_to(lab, held_counters):
    unasked = {"FAKE_CUDA_FAIL": "cuptiProfilerGetCounterAvailability"}
    run = lab.run("cases", "launch", "3", env=SOURCE | held_counters | unasked)
    assert "cupti_gave_up" in run.log.note_codes
    assert "Later launches are not logged" in " ".join(run.stderr.split())


@pytest.mark.parametrize(
    "wish",
    [counting(BLOCKS_COUNTER), {"GPU_PROFILE_SAMPLING_INTERVAL": "1ms"}],
    ids=["counts", "samples"],
)
def test_nothing_is_sampled_beside_a_program_that_uses_the_counters(lab, wish):
    holder = lab.steps("launch=2 sync ask", env=wish).wait_until_ready()
    run = lab.run("cases", "launch", "3", env=SOURCE)
    assert (len(run.log.timed_kernels), run.log.note_codes) == (3, ["counters_busy"])
    holder.answer().finish()
    assert lab.run("cases", "launch", "3", env=SOURCE).log.note_codes == []


def test_programs_that_all_want_the_counters_at_once_all_log_their_times(lab):
    env = SOURCE | {"FAKE_CUDA_COUNTERS": lab.write("counters", "")}
    runs = [lab.steps("sync ask slow=2 slow=2 sync", env=env) for _ in range(8)]
    for run in runs:
        run.wait_until_ready()
    for run in runs:
        run.answer()
        time.sleep(0.03)  # So that one asks while another is about to start.
    logs = [run.finish().log for run in runs]
    assert [len(log.timed_kernels) for log in logs] == [2] * 8
    assert {(*log.note_codes, bool(log.of("pc_samples"))) for log in logs} - {
        ("counters_busy", False)
    } == {(True,)}


@fake_only
def test_a_killed_job_keeps_its_samples(lab):
    run = lab.steps("launch=2 sync ask", env=SOURCE).wait_until_ready()
    log = run.wait_for_log(
        lambda log: sum(line.get("count", 0) for line in log.of("pc_samples")) == 2
    )
    assert log.of("end") == []


@fake_only
@pytest.mark.parametrize(
    "program", [["hot_lines", "9"], ["hot_lines", "3", "graph"], ["counters", "graph"]]
)
def test_sampling_is_set_up_once_for_launches_that_follow_closely(lab, program):
    calls = lab.folder / "calls"
    env = SOURCE | {"GPU_PROFILE_SOURCE_LAUNCHES": "every 2", "FAKE_CUDA_CALLS": calls}
    if len(program) > 2:
        env["GPU_PROFILE_SOURCE_LAUNCHES"] = "all"
    run = lab.run(*program, env=env)
    assert run.log.notes == []
    # A capture ends it once more, and so may a pause of this machine's.
    assert calls.read_text().split().count("cuptiPCSamplingEnable") <= 3
    assert len(run.log.timed_kernels) == len(run.log.kernels)
    assert sum(total(run, "count").values()) >= 5


def test_tracing_goes_on_in_the_next_window(lab):
    run = lab.run("cases", "windows", env=SOURCE | {"GPU_PROFILE_TRACE_START": "off"})
    assert (len(run.log.timed_kernels), run.log.grids) == (10, [2] * 5 + [4] * 5)
    assert not [note for note in run.log.notes if note["level"] != "info"]


def test_a_kernel_that_first_ran_outside_the_window_is_sampled_in_it(lab):
    script = "sync stop sleep=300 slow=2 sync start slow=2 sync"
    for start in (None, "off"):
        run = lab.steps(script, env=SOURCE | {"GPU_PROFILE_TRACE_START": start}).finish()
        assert (len(run.log.kernels), total(run, "count"), run.log.end["lost"]) == (
            1,
            {"wait_ns": 1},
            0,
        )
        assert total(run, "samples")["wait_ns"] > 0


@fake_only
def test_outside_the_window_no_migration_is_logged(lab):
    env = SOURCE | {"GPU_PROFILE_TRACE_START": "off", "GPU_PROFILE_TRACE_MIGRATIONS": 1}
    log = lab.steps("managed=2097152 sync", env=env).finish().log
    assert (log.kernels, log.of("migration")) == ([], [])


@fake_only
def test_loops_outside_the_window_do_not_use_up_cuptis_room_for_them(lab):
    calls = lab.folder / "calls"
    env = SOURCE | cupti("12.6") | {"GPU_PROFILE_TRACE_START": "off", "FAKE_CUDA_CALLS": calls}
    run = lab.start("cases", "long_loops", 1, 14, env=env).wait_until_ready()
    wait_for(lambda: "cuptiActivityDisable" in calls.read_text().split())
    assert "conditional_limit" not in run.answer().finish().log.note_codes


def test_a_budget_samples_each_kernel_that_comes_in_its_first_stretch(lab):
    run = lab.run(
        "counters",
        "heavy_and_light",
        env=SOURCE | {"GPU_PROFILE_SOURCE_LAUNCHES": "budget 0.0001%"},
    )
    assert total(run, "count") == {"wait_ns": 1, "add_one": 1, "empty": 1}


def test_full_gives_each_kernel_that_comes_twice_its_lines_and_its_counters(lab):
    run = lab.run("hot_lines", "2", env={"GPU_PROFILE_CONFIG": "full"})
    summary = lab.report(run.log_path)
    assert [each["samples"] > 0 for each in summary["sampled_kernels"]] == [True] * 10
    assert [each["name"] for each in summary["kernels"] if not each["counters"]] == ["scramble"]
    assert "scramble: no counters" in lab.tool("report", run.log_path).stdout


@fake_only
def test_where_only_sampling_is_unsupported_counting_goes_on(lab):
    env = {"GPU_PROFILE_CONFIG": "full", "FAKE_CUDA_FAIL": "cuptiPCSamplingEnable=27"}
    run = lab.run("hot_lines", "2", env=env)
    assert sum("counters" in kernel for kernel in run.log.kernels) == 9
    assert run.log.note_codes == ["source_unsupported"]


@fake_only
def test_narrowing_a_presets_launches_narrows_its_sampling(lab):
    run = lab.run("hot_lines", "5", env=SOURCE | {"GPU_PROFILE_COUNTERS_LAUNCHES": "first 2"})
    assert total(run, "count")["sum_rows"] == 2
    lab.write(
        "gpu_profile.ini",
        "[source]\nlines = on\nlaunches = first 3\n[counters]\nlaunches = first 1\n",
    )
    assert total(lab.run("hot_lines", "5"), "count")["sum_rows"] == 3


@fake_only
def test_naming_a_kernel_for_sampling_does_not_vouch_for_counting_it(lab):
    env = counting(BLOCKS_COUNTER) | SOURCE | {"GPU_PROFILE_SOURCE_KERNELS": "wait_for_flag"}
    run = lab.steps("hang_for=1 hang_for=1 sync", env=env).finish()
    assert (total(run, "count"), reasons(run)) == ({"wait_for_flag": 1}, [None, "communicates"])
