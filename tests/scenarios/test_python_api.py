"""gpuprofile.profile(), in a Python that has started CUDA and has none of our variables."""

import pytest
from python_api import EMPTY, FIRST_LINE, run_python
from pythons import EACH_PYTHON

pytestmark = pytest.mark.fake_only


@EACH_PYTHON
def test_each_profile_has_the_launches_of_its_own_block(lab, python):
    run = run_python(
        lab,
        """
        do(b"launch=100 sync")
        runs = []
        for launches in (3, 0, 5):
            with gpuprofile.profile() as run:
                do(b"launch=%d" % launches)
            do(b"launch=100")
            runs.append(run)
        show(*map(counts, runs))
        show(runs[2].lines[0]["line"], runs[2].processes[0]["complete"], str(runs[2]))
        """,
        python,
    )
    assert run.shown[0] == [{EMPTY: 3}, {}, {EMPTY: 5}]
    line, complete, text = run.shown[1]
    assert (line, complete) == (FIRST_LINE + 4, True)
    assert "5 launches of 1 kernel" in text
    assert run.stderr == ""
    assert lab.files() == ["expected.json", "main.py"]


def test_the_attributes_and_the_text_are_the_commands_own(lab):
    run = run_python(
        lab,
        """
        with gpuprofile.profile() as run:
            do(b"alloc=4096 memset=4096 slow=2 launch=3 sync")
        run.save("kept.jsonl.zst")
        kept = gpuprofile.report("kept.jsonl.zst")
        os.chdir("/")
        show(run.kernels, kept.to_dict(), str(kept), str(kept.by("line")), hasattr(run, "kernel"))
        os.chdir(os.path.dirname(__file__))
        """,
    )
    kernels, figures, text, by_line, has_misspelt = run.shown[0]
    path = lab.folder / "kept.jsonl.zst"
    assert figures == lab.report(path)
    assert kernels == figures["kernels"]
    assert text == lab.tool("report", path).stdout.rstrip()
    assert by_line == lab.tool("report", "--by", "line", path).stdout.rstrip()
    assert not has_misspelt


@pytest.mark.unsanitized
def test_the_declared_types_have_the_keys_of_the_json(lab):
    run = run_python(
        lab,
        """
        from gpuprofile import _rows
        with gpuprofile.profile(metrics="gld_request") as run:
            do(b"alloc=4096 memset=4096 launch=3 sync")
        for name in gpuprofile.Report.__annotations__: getattr(run, name)
        change = gpuprofile.diff(run, run)
        for name in gpuprofile.Diff.__annotations__: getattr(change, name)
        counter = run.kernels[0]["counters"]["gld_request"]
        rows = {"Kernel": run.kernels[0], "Copy": run.copies[0], "Counter": counter}
        show(*(list(vars(_rows)[name].__required_keys__ - {*row}) for name, row in rows.items()))
        show([name for name in gpuprofile.__all__ if not hasattr(gpuprofile, name)])
        """,
    )
    assert run.shown == [[[], [], []], [[]]]


@pytest.mark.unsanitized
def test_a_table_has_a_column_for_each_counter(lab):
    pytest.importorskip("pandas")
    run = run_python(
        lab,
        """
        with gpuprofile.profile(metrics=["gld_request"]) as run:
            do(b"grid=4 launch=3 sync")
        table = run.to_pandas()
        show(table[["name", "count"]].values.tolist(), list(table["gld_request"]))
        show(run.kernels[0]["counters"]["gld_request"]["value"])
        """,
    )
    assert run.shown[0] == [[[EMPTY, 3]], run.shown[1]]


@pytest.mark.unsanitized
def test_each_profile_has_its_own_counters(lab):
    run = run_python(
        lab,
        """
        do(b"launch=1 sync")
        for metrics in (["gld_request"], [], ["gst_request", "dram__bytes_read.sum"]):
            with gpuprofile.profile(metrics=metrics) as run:
                do(b"launch=4")
            show({name: each["launches"] for name, each in run.kernels[0]["counters"].items()})
        with gpuprofile.profile(config="memory") as run:
            do(b"launch=1")
        show(len(run.kernels[0]["counters"]) > 3)
        """,
    )
    assert run.shown == [
        [{"gld_request": 4}],
        [{}],
        [{"gst_request": 4, "dram__bytes_read.sum": 4}],
        [True],
    ]


@pytest.mark.unsanitized
def test_instructions_are_sampled_in_one_profile_after_another(lab):
    run = run_python(
        lab,
        """
        do(b"slow=1 sync")
        for _ in range(2):
            with gpuprofile.profile(config="source") as run:
                do(b"slow=5 slow=5")
            show(counts(run), len(run.source_lines) > 0, run.warnings)
        """,
    )
    assert run.shown == [[{"wait_ns": 2}, True, []]] * 2


@pytest.mark.unsanitized
def test_a_kernel_whose_samples_cupti_loses_is_given_that_cause(lab):
    run = run_python(
        lab,
        """
        with gpuprofile.profile(): pass
        do(b"slow=1 sync")
        with gpuprofile.profile(config="source") as run:
            do(b"slow=5")
        show(run.sampled_kernels[0]["gaps"], run.warnings[0]["code"], str(run.by("source")))
        """,
    )
    ((gaps, warning, text),) = run.shown
    assert (gaps, warning) == (["unattributed"], "source_unattributed")
    assert "CUPTI lost its samples" in text
    assert "too few samples" not in text


@pytest.mark.unsanitized
def test_counters_are_refused_where_cupti_would_give_zeros(lab):
    run = run_python(
        lab,
        """
        show(refusal(metrics="gld_request"), refusal(), refusal(metrics="gld_request"), refusal())
        """,
        env={"FAKE_CUDA_CUPTI_VERSION": 130200},
    )
    first, traced, counted, traced_again = run.shown[0]
    assert (first, traced, traced_again) == (None, None, None)
    assert "CUPTI 13.2 gives no counters in a process that it has traced" in counted


def test_a_graph_from_before_the_profile_is_logged_by_its_nodes_whatever_the_config(lab):
    lab.write("gpu_profile.ini", "[trace]\ngraphs = whole\nstart = off\n[log]\npath = a.csv\n")
    run = run_python(
        lab,
        """
        do(b"capture launch=4 end_capture replay=2 sync")
        for replays in (3, 5):
            with gpuprofile.profile() as run:
                do(b"replay=%d" % replays)
            do(b"replay=1")
            show(counts(run), run.kernels[0]["untimed"])
        """,
    )
    assert run.shown == [[{EMPTY: 12}, 0], [{EMPTY: 20}, 0]]


def test_a_loop_that_is_older_than_the_first_profile_is_said_to_be_undercounted(lab):
    run = run_python(
        lab,
        """
        for _ in range(2):
            do(b"loop=20")
            with gpuprofile.profile() as run:
                do(b"replay=5 sync")
            show(counts(run)["loop_body"], [warning["code"] for warning in run.warnings])
        """,
    )
    assert run.shown == [[5, ["older_loop"]], [100, []]]


def test_the_end_waits_for_the_blocks_work_and_leaves_out_earlier_work(lab):
    run = run_python(
        lab,
        """
        do(b"slow=100 launch=9")
        with gpuprofile.profile() as run:
            do(b"slow=300 launch=2")
        show(counts(run), run.kernels[0]["total_ns"], run.warnings)
        """,
    )
    kernels, slow_ns, warnings = run.shown[0]
    assert (kernels, warnings) == ({"wait_ns": 1, EMPTY: 2}, [])
    assert slow_ns >= 300_000_000


def test_a_kernel_that_outlasts_the_wait_is_named_and_the_next_profile_works(lab):
    run = run_python(
        lab,
        """
        with gpuprofile.profile() as run:
            do(b"hang")
        do(b"release sync")
        show(len(run.processes[0]["unfinished"]), [warning["code"] for warning in run.warnings])
        with gpuprofile.profile() as run:
            do(b"launch=2")
        show(counts(run))
        """,
        env={"GPU_PROFILE_LOG_EXIT_WAIT": "100ms"},
    )
    assert run.shown == [[1, ["unfinished_at_detach"]], [{EMPTY: 2}]]


def test_ending_a_profile_leaves_a_stream_capture_valid(lab):
    run = run_python(
        lab,
        """
        with gpuprofile.profile():
            do(b"stream=1 slow=200 stream=2 capture launch=2")
        do(b"launch=1 end_capture")
        with gpuprofile.profile() as run:
            do(b"replay=1")
        show(counts(run))
        """,
    )
    assert run.shown == [[{EMPTY: 3}]]


def test_profiles_come_and_go_while_other_threads_launch_and_wait(lab):
    run = run_python(
        lab,
        """
        from gpu import launch_blocks
        done = threading.Event()
        def work():
            while not done.wait(0.0005):
                with gpuprofile.range("beside"):
                    launch_blocks(1)
                    do(b"sync")
        threads = [threading.Thread(target=work) for _ in range(3)]
        for thread in threads: thread.start()
        for round in range(15):
            with gpuprofile.profile() as run:
                for _ in range(10): launch_blocks(7)
            run.save(f"{round}.jsonl.zst")
        done.set()
        """,
    )
    logs = lab.logs("*.zst")
    assert [log.grids.count(7) for log in logs] == [10] * 15
    assert all(log.only("process")["block_only"] for log in logs)
    assert run.messages == []


@pytest.mark.unsanitized
def test_many_profiles_leave_no_thread_file_or_memory_behind(lab):
    run = run_python(
        lab,
        """
        def held():
            pages = int(open("/proc/self/statm").read().split()[1])
            return [len(os.listdir("/proc/self/" + each)) for each in ("task", "fd")], pages * 4096
        for rounds in (20, 100):
            for _ in range(rounds):
                with gpuprofile.profile():
                    do(b"launch=20")
            show(*held())
        """,
    )
    (handles, resident), (later_handles, later_resident) = run.shown
    assert later_handles == handles
    assert handles[0] == 1
    assert later_resident - resident < 100 * 20_000


def test_importing_loads_nothing_and_a_range_outside_a_profile_loads_no_library(lab):
    run = run_python(
        lab,
        """
        show([name for name in sys.modules if name.startswith("gpuprofile")])
        with gpuprofile.range("idle"):
            do(b"launch=1 sync")
        show("libgpuprofile" in open("/proc/self/maps").read())
        """,
    )
    assert run.shown == [[["gpuprofile"]], [False]]


RANGES = """
    @gpuprofile.range("inner")
    def inner(): do(b"launch=2")
    def work():
        with gpuprofile.range("outer \\u00e9\\0"):
            inner()
            inner()
            do(b"push=nvtx launch=1 pop sync")
"""
IN_RANGES = [["outer é\\0", "inner"]] * 4 + [["outer é\\0", "nvtx"]]


def test_ranges_count_in_a_profile(lab):
    source = """
    with gpuprofile.range("began before"), gpuprofile.profile() as run:
        work()
    run.save("run.jsonl.zst")
    show({row["name"]: row["operations"] for row in run.ranges})
    show("NVTX_INJECTION64_PATH" in os.environ)
    """
    run = run_python(lab, RANGES + source)
    assert run.shown == [[{"outer é\\0": 5, "inner": 4, "nvtx": 1}], [False]]
    assert [kernel["ranges"] for kernel in lab.log("run.jsonl.zst").kernels] == IN_RANGES


@pytest.mark.parametrize("loading", ["injection", "preload"])
def test_in_a_process_that_is_profiled_whole_ranges_count_and_profile_is_refused(lab, loading):
    run = run_python(lab, RANGES + "    show(refusal()); work(); show(refusal())", loading=loading)
    assert ["this whole process is being profiled" in each for (each,) in run.shown] == [True] * 2
    assert [kernel["ranges"] for kernel in run.log.kernels] == IN_RANGES


@pytest.mark.parametrize("loading", ["injection", "preload"])
def test_profile_works_where_the_library_is_loaded_but_switched_off(lab, loading):
    source = """
        do(b"launch=1 sync")
        with gpuprofile.profile() as run:
            do(b"launch=2")
        show(counts(run))
    """
    assert run_python(lab, source, loading=loading, env={"GPU_PROFILE": 0}).shown == [[{EMPTY: 2}]]


def test_a_temporary_folder_may_have_any_name(lab):
    odd = lab.folder / "100%h #1 ;é, 'x'"
    odd.mkdir()
    source = """
        with gpuprofile.profile() as run:
            do(b"launch=2")
        show(counts(run))
    """
    assert run_python(lab, source, env={"TMPDIR": odd}).shown == [[{EMPTY: 2}]]
