"""Under launch sampling, the log names a kernel that hangs or faults as far as it is known."""

import pytest
from test_hangs import CUDA_FAILED, unfinished, wait_for_stall
from test_sampled_trace import BOTH_LOADINGS, sampled

# So often that it is then seldom timed. With its flag set, `hang` ends at once.
MANY_HANGS = "release " + "hang " * 3000 + "sync rearm"


@BOTH_LOADINGS
@pytest.mark.parametrize("then", ["sync", "poll", "sleep=99000"])
def test_a_new_kernel_that_hangs_is_named_whatever_the_program_does(lab, loading, then):
    run = sampled(lab, f"launch=300 push=allreduce hang launch=5 {then}", loading)
    log = wait_for_stall(run)
    assert unfinished(log) == [("wait_for_flag", "stalled")]
    assert log.only("unfinished")["ranges"] == ["allreduce"]
    assert "behind_untraced" not in log.only("unfinished")
    assert "wait_for_flag" in lab.findings(run.log_path)["stalled"]


def test_a_new_kernel_that_hangs_behind_many_timed_launches_is_named(lab):
    # Launches this long are all timed.
    script = "slow=12 " * 3 + "sync sleep=100 " + "slow=12 " * 40 + "hang sleep=99000"
    assert unfinished(wait_for_stall(sampled(lab, script))) == [("wait_for_flag", "stalled")]


@pytest.mark.parametrize("then", ["sync", "poll", "launch=5000"])
def test_an_untimed_launch_that_hangs_is_named_or_one_behind_it(lab, then):
    run = sampled(lab, f"{MANY_HANGS} hang {then}", GPU_PROFILE_TRACE_SAMPLE="0.1%")
    line = wait_for_stall(run).only("unfinished")
    assert line["name"] == "wait_for_flag" or line["behind_untraced"]


@pytest.mark.alone
def test_a_long_kernel_raises_no_alarm_and_the_next_gets_no_line(lab):
    run = sampled(lab, "launch=300 slow=1900 sync slow=1900 sync").finish()
    assert unfinished(run.log) == [("wait_ns", "stalled")]
    assert "stalled" not in lab.findings(run.log_path)
    assert run.log.summarised("total_ns", name="wait_ns") == pytest.approx(3.8e9, rel=0.1)


def test_other_streams_are_counted_beside_a_kernel_that_runs_on(lab):
    run = sampled(lab, "hang stream=1 launch=300 sync_stream ask release sync")
    run.wait_for_log(lambda log: log.summarised(name="empty") == 300)
    assert run.answer().finish().log.summarised(name="wait_for_flag") == 1


@BOTH_LOADINGS
def test_a_fault_is_named_and_what_ended_before_it_keeps_its_time(lab, loading):
    run = sampled(lab, "launch=300 sync ask sleep=100 fault sync", loading)
    # A fault makes events unreadable, so the collector must have started before it.
    run.wait_for_log(lambda log: log.of("symbol"))
    run.answer().finish(CUDA_FAILED)
    assert unfinished(run.log) == [("fault", "fault")]
    assert "while it ran fault." in run.messages[0]
    assert run.log.summarised("untimed", name="empty") == 0


def test_a_kernel_that_outlasts_the_exit_is_named(lab):
    run = sampled(lab, "launch=3 hang", GPU_PROFILE_LOG_EXIT_WAIT="200ms").finish()
    assert unfinished(run.log) == [("wait_for_flag", "exit")]


def test_an_exit_waits_for_what_is_queued(lab):
    log = sampled(lab, "slow=100 slow=100 slow=100").finish().log
    assert (log.summarised(), log.summarised("untimed"), unfinished(log)) == (3, 0, [])
