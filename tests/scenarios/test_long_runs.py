"""Summaries and limits keep a run of weeks small, and its totals right."""

import pytest

fake_only = pytest.mark.fake_only

SUMMARY = {"GPU_PROFILE_LOG_DETAIL": "summary", "GPU_PROFILE_LOG_INTERVAL": "50ms"}
FAST_FLUSH = {"GPU_PROFILE_LOG_FLUSH": "20ms"}
# 90 kernels of 1 ms and 10 of 5 ms, with a memset and a copy, in two halves.
HALF = "slow=1 " * 45 + "slow=5 " * 5 + "memset=4096 sync to_host=1024"


def run_in_two_intervals(lab):
    run = lab.steps(f"alloc=4096 {HALF} ask {HALF}", env=SUMMARY | FAST_FLUSH)
    run.wait_for_log(lambda log: log.summarised() == 50)
    return run.answer().finish()


def test_summaries_count_every_launch_once_and_their_histograms_add_up(lab):
    run = run_in_two_intervals(lab)
    log, report = run.log, lab.report(run.log_path)
    assert log.kernels == log.of("call") == []
    assert (log.summarised(), len(log.of("recent"))) == (100, 104)
    assert [log.summarised("bytes", kind) for kind in ("memset", "copy")] == [8192, 2048]
    for line in log.of("summary"):
        assert sum(line["histogram"][1::2]) == line["count"]
    times = [line["gpu_ns"] for line in log.of("recent") if line["name"] == "wait_ns"]
    (kernel,) = report["kernels"]
    assert (kernel["count"], kernel["total_ns"]) == (100, sum(times))
    assert (kernel["min_ns"], kernel["max_ns"]) == (min(times), max(times))
    assert kernel["p50_ns"] == pytest.approx(sorted(times)[49], rel=0.05)
    assert kernel["p99_ns"] == pytest.approx(sorted(times)[98], rel=0.05)


@fake_only
def test_a_summarys_busy_time_counts_overlapping_work_once(lab):
    run = lab.steps("slow=300 stream=1 slow=300 sync slow=100 sync", env=SUMMARY).finish()
    first, second, last = sorted(run.log.of("recent"), key=lambda line: line["start_ns"])
    overlap_ns = max(0, first["start_ns"] + first["gpu_ns"] - second["start_ns"])
    busy_ns = first["gpu_ns"] + second["gpu_ns"] - overlap_ns + last["gpu_ns"]
    assert sum(line["busy_ns"] for line in run.log.of("interval")) == busy_ns
    assert lab.report(run.log_path)["processes"][0]["busy_ns"] == busy_ns


def test_past_max_size_the_log_goes_on_in_summaries_and_totals_stay_exact(lab):
    run = lab.steps(
        "launch=500 sync ask launch=5000 sync", env={"GPU_PROFILE_LOG_MAX_SIZE": "50KiB"}
    )
    run.wait_for_log(lambda log: "log_full" in log.note_codes)
    log = run.answer().finish().log
    assert len(log.kernels) <= 500
    assert len(log.kernels) + log.summarised() == 5500
    assert lab.report(run.log_path)["kernels"][0]["count"] == 5500
    assert "[log] max_size" in run.messages[0]


@fake_only
def test_max_size_counts_what_an_appended_log_held(lab):
    env = {"GPU_PROFILE_LOG": "log.jsonl", "GPU_PROFILE_LOG_MAX_SIZE": "50KiB"}
    lab.steps("launch=500 sync", env={"GPU_PROFILE_LOG": "log.jsonl"}).finish()
    lab.steps("launch=1 sync ask", env=env).wait_until_said("max_size")


def test_a_summary_is_written_soon_after_launches_stop(lab):
    env = {"GPU_PROFILE_LOG_DETAIL": "summary", "GPU_PROFILE_LOG_INTERVAL": "10min"}
    run = lab.steps("launch=1000 sync ask", env=env)
    assert run.wait_for_log(lambda log: log.of("interval")).summarised() == 1000


@fake_only
def test_an_idle_process_writes_heartbeats(lab):
    env = {"LD_PRELOAD": lab.guest("leaping_clock.so"), "GPU_PROFILE_TRACE_HEALTH": "off"}
    run = lab.steps("launch=1 sync" + " sleep=50 call=leap" * 600, env=env | FAST_FLUSH)
    log = run.wait_for_log(lambda log: len(log.of("heartbeat")) >= 2)
    first, second, *_ = (line["time_ns"] for line in log.of("heartbeat"))
    assert first + 10e9 <= second


@pytest.mark.unsanitized
def test_memory_stays_flat_when_every_range_has_a_new_name(lab, figure):
    rounds, each = 24, 5000
    lab.write("gpu_profile.ini", "[log]\nflush = 5ms\ninterval = 5ms\n[trace]\nhealth = off\n")
    run = lab.steps(
        f"new_ranges={each} sync ask " * rounds, env={"GPU_PROFILE_LOG_DETAIL": "summary"}
    )
    sizes = []
    for done in range(1, rounds + 1):
        run.wait_for_log(lambda log, done=done: log.summarised() == done * each)
        sizes.append(run.resident_bytes)
        run.answer()
    run.finish()
    figure(
        f"{rounds * each} new range names: {sizes[3] / 1e6:.1f} MB, then {sizes[-1] / 1e6:.1f} MB"
    )
    # Keeping the names alone would take 20 MB.
    assert sizes[-1] - sizes[3] < 10e6
