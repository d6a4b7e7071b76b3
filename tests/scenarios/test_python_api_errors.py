"""What gpuprofile.profile() refuses, and what it keeps when its block goes astray."""

import pytest
from logs import Log
from python_api import EMPTY, run_python

pytestmark = pytest.mark.fake_only


def test_an_exception_passes_through_and_the_result_so_far_is_kept(lab):
    run = run_python(
        lab,
        """
        try:
            with gpuprofile.profile() as run:
                do(b"launch=3")
                raise KeyboardInterrupt("mine")
        except KeyboardInterrupt as error:
            show(str(error), counts(run), refusal())
        """,
    )
    assert run.shown == [["mine", {EMPTY: 3}, None]]


def test_a_nested_profile_or_an_early_look_is_refused_and_spoils_nothing(lab):
    run = run_python(
        lab,
        """
        with gpuprofile.profile() as run:
            with gpuprofile.range("around"):
                do(b"launch=1")
                nested = refusal()
            try: run.kernels
            except gpuprofile.Error as error: show(nested, str(error), repr(run))
            with gpuprofile.range("after"): do(b"launch=2")
        show(counts(run), len(run.ranges))
        """,
    )
    nested, early, text = run.shown[0]
    assert "cannot be nested" in nested
    assert "still running" in early and "still running" in text
    assert run.shown[1] == [{EMPTY: 3}, 2]


@pytest.mark.parametrize(
    ("env", "options", "cause"),
    [
        ({"GPU_PROFILE_CUPTI": "/no/libcupti.so"}, "", "cannot use /no/libcupti.so as CUPTI"),
        ({"FAKE_CUDA_FAIL": "cuptiSubscribe=39"}, "", "another profiler, such as nsys"),
        ({"FAKE_CUDA_FAIL": "cuptiEnableCallback@9"}, "", "cuptiEnableCallback returned 999"),
        ({}, "config='memroy'", "memory, overview"),
        ({}, "config='no/such.ini'", "neither a file that can be read nor a preset"),
    ],
)
def test_what_keeps_a_profile_from_starting_is_one_exception(lab, env, options, cause):
    source = f"""
        do(b"launch=1")
        show(refusal({options}), refusal({options}))
        do(b"launch=1 sync")
    """
    run = run_python(lab, source, env=env)
    assert [cause in each for each in run.shown[0]] == [True, True]
    assert (run.stderr, lab.files()) == ("", ["expected.json", "main.py"])


def test_no_gpu_is_one_exception(lab):
    run = run_python(lab, "show(refusal())", env={"FAKE_CUDA_DEVICES": 0})
    assert "CUDA_ERROR_NO_DEVICE" in run.shown[0][0]
    assert run.stderr == ""


def test_logs_that_cannot_be_read_are_one_exception(lab):
    lab.write("-notes.txt", "not a log\n")
    run = run_python(
        lab,
        """
        for path in ("missing.jsonl", "-notes.txt", "tmp"):
            try: gpuprofile.report(path)
            except gpuprofile.Error as error: show(path in str(error))
        """,
    )
    assert run.shown == [[True]] * 3


def test_another_profiler_at_work_is_refused_and_one_that_rests_is_set_aside(lab):
    run = run_python(
        lab,
        f"""
        do(b"open={lab.guest("other_profiler.so")} launch=1 sync")
        def ours():
            with gpuprofile.profile() as run:
                do(b"launch=2")
            return counts(run)
        show(ours())
        do(b"call=begin_profile launch=7 sync")
        show(refusal())
        do(b"launch=1 sync call=end_profile")
        show(ours())
        do(b"call=begin_next_profile launch=4 sync call=end_profile")
        with gpuprofile.profile() as run:
            do(b"launch=3 call=begin_next_profile launch=5 sync")
        do(b"call=end_profile")
        show(counts(run), [warning["code"] for warning in run.warnings], ours())
        """,
    )
    first, (refused,), second, interrupted = run.shown
    assert first == second == [{EMPTY: 2}]
    assert "another profiler" in refused
    assert interrupted == [{EMPTY: 3}, ["paused"], {EMPTY: 2}]
    assert (run.printed("profiled"), run.printed("subscribed")) == ([8, 4, 5], [1, 1])


def test_a_profiler_that_came_first_keeps_its_records_and_we_follow_when_it_lets_go(lab):
    run = run_python(
        lab,
        f"""
        do(b"open={lab.guest("other_profiler.so")} call=begin_profile launch=7 sync")
        show(refusal())
        do(b"launch=1 sync call=end_profile call=let_go")
        show(refusal())
        """,
    )
    assert "another profiler" in run.shown[0][0]
    assert (run.shown[1], run.printed("profiled")) == ([None], [8])


@pytest.mark.unsanitized
def test_a_forked_child_leaves_its_parents_profile_alone(lab):
    run = run_python(
        lab,
        """
        with gpuprofile.profile() as run:
            do(b"launch=2")
            if os.fork() == 0:
                show(refusal())
                sys.exit()
            status = os.wait()[1]
            do(b"launch=3")
        show(status, counts(run))
        """,
    )
    assert "forked after CUDA had started" in run.shown[0][0]
    assert run.shown[1] == [0, {EMPTY: 5}]


def test_a_program_may_exit_inside_a_profile(lab):
    run = run_python(
        lab,
        """
        with gpuprofile.profile():
            do(b"launch=3 exit=7")
        """,
        status=7,
    )
    (left,) = lab.folder.glob("tmp/*/*.zst")
    assert (len(Log(left).checked().timed_kernels), run.stderr) == (3, "")


def test_a_pickled_run_outlives_its_log_and_misuse_is_named(lab):
    run = run_python(
        lab,
        """
        import pickle
        with gpuprofile.profile() as run:
            do(b"launch=2")
        for misuse in (lambda: run.save("plain.jsonl"), lambda: gpuprofile.range(show)):
            try: misuse()
            except (TypeError, ValueError) as error: show(str(error))
        run = pickle.loads(pickle.dumps(run))
        show(os.listdir("tmp"), counts(run), "2 launches" in str(run))
        """,
    )
    assert "name it like run.jsonl.zst" in run.shown[0][0]
    assert run.shown[1:] == [["a range's name is a str, and not function"], [[], {EMPTY: 2}, True]]
