"""CUDA_PROFILE=1 writes the old profiler's log, and GPU_PROFILE_CSV=1 a table of our own."""

import csv
import json
import re

import pytest
from lab import wait_for

LOG = "cuda_profile_0.log"
TIME = r"\d+\.\d{3}"
SUM_MATRIX = "_Z10sum_matrixPKfS0_Pfj"
MATRIX_BYTES = 4096 * 4096 * 4
EVERY_OPTION = """# In no order.
memTransferHostMemType
  streamid\x20\x20
memtransferdir
memtransfersize
cacheconfigrequested
cacheconfigexecuted
regperthread
stasmemperblock
dynsmemperblock
threadblocksize
gridsize
gridsize3d

gpuendtimestamp
gpustarttimestamp
timestamp
timestamp
gputime
countermodeaggregate
conckerneltrace
localblocksize
cudadevice
enableonstart 1
profilelogformat CSV"""


def old(**variables):
    return {"GPU_PROFILE": None, "CUDA_PROFILE": 1} | variables


def lines_of(lab, name=LOG):
    return (lab.folder / name).read_text().splitlines()


def rows_of(lab, name=LOG):
    return list(csv.DictReader(line for line in lines_of(lab, name) if line[0] not in "#N"))


def launches_in(lab, name=LOG):
    return sum(line.startswith("method=") for line in lines_of(lab, name))


@pytest.mark.parametrize("family", ["CUDA_PROFILE", "COMPUTE_PROFILE"])
def test_the_default_log_has_the_old_lines_and_no_others(lab, family):
    lab.run("sumMatrix", 32, 32, env={"GPU_PROFILE": None, family: 1})
    assert lab.files() == [LOG]
    times = rf"gputime=\[ {TIME} \] cputime=\[ {TIME} \] "
    expected = [
        r"# CUDA_PROFILE_LOG_VERSION 2\.0",
        r"# CUDA_DEVICE 0 \w.*",
        r"# CUDA_CONTEXT 1",
        r"# TIMESTAMPFACTOR [0-9a-f]{16}",
        r"method,gputime,cputime,occupancy",
        *[rf"method=\[ memcpyHtoD \] {times}"] * 2,
        rf"method=\[ {SUM_MATRIX} \] {times}occupancy=\[ [01]\.\d{{3}} \] ",
        rf"method=\[ memcpyDtoH \] {times}",
    ]
    for pattern, line in zip(expected, lines_of(lab), strict=True):
        assert re.fullmatch(pattern, line)


def test_every_option_gives_its_column_in_the_old_order(lab):
    lab.write("all.cfg", EVERY_OPTION)
    run = lab.run("sumMatrix", 32, 16, env=old(COMPUTE_PROFILE_CONFIG="all.cfg"))
    assert len(run.messages) == 1
    assert lines_of(lab)[3] == "# CUDA_PROFILE_CSV 1"
    assert lines_of(lab)[5] == (
        "timestamp,gpustarttimestamp,gpuendtimestamp,method,gputime,cputime,gridsizeX,gridsizeY,"
        "gridsizeZ,threadblocksizeX,threadblocksizeY,threadblocksizeZ,dynsmemperblock,"
        "stasmemperblock,regperthread,occupancy,streamid,cacheconfigexecuted,cacheconfigrequested,"
        "memtransfersize,memtransferdir,memtransferhostmemtype"
    )
    upload, _, kernel, download = rows_of(lab)
    assert list(kernel.values())[6:14] == ["128", "256", "1", "32", "16", "1", "0", "0"]
    assert kernel["memtransfersize"] is None
    span_ns = int(kernel["gpuendtimestamp"], 16) - int(kernel["gpustarttimestamp"], 16)
    assert span_ns == round(float(kernel["gputime"]) * 1000)
    assert upload["gridsizeX"] == ""
    assert list(upload.values())[-3:] == [str(MATRIX_BYTES), "1", "0"]
    assert list(download.values())[-3:] == [str(MATRIX_BYTES), "2", "0"]


def test_an_extent_is_one_pair(lab):
    lab.write("a.cfg", "threadblocksize\ngridsize\n")
    lab.run("sumMatrix", 32, 16, env=old(CUDA_PROFILE_CONFIG="a.cfg"))
    assert " gridsize=[ 128, 256 ] threadblocksize=[ 32, 16, 1 ] occ" in lines_of(lab)[7]


def test_asynchronous_copies_say_so(lab):
    lab.run("cases", "copies", env=old(CUDA_PROFILE_CSV=1))
    methods = {row["method"] for row in rows_of(lab)}
    assert {"memcpyHtoD", "memcpyHtoDasync", "memcpyDtoDasync", "memset"} <= methods


@pytest.mark.alone
@pytest.mark.parametrize("unknown", ["dynmemperblock", "launch__grid_size"])
def test_a_counter_that_cannot_be_had_gets_the_old_warning_and_no_column(lab, unknown):
    lab.write("a.cfg", f"memtransfersize\ngld_incoherent\nGLD_request\n{unknown}\n")
    lab.run("sumMatrix", 32, 32, env=old(CUDA_PROFILE_CONFIG="a.cfg", CUDA_PROFILE_CSV=1))
    assert lines_of(lab)[:3] == [
        f"NV_Warning: Ignoring the invalid profiler config option: {unknown}",
        "NV_Warning: Signal gld_incoherent can not be profiled in this run.",
        "# CUDA_PROFILE_LOG_VERSION 2.0",
    ]
    upload, _, kernel, download = rows_of(lab)
    assert list(kernel)[4:] == ["gld_request", "memtransfersize"]
    assert int(kernel["gld_request"]) == 4096 * 4096 // 32 * (2 if lab.gpu == "real" else 1)
    assert upload["memtransfersize"] == download["memtransfersize"] == str(MATRIX_BYTES)


@pytest.mark.fake_only
@pytest.mark.parametrize(
    ("name", "counts"),
    [
        (None, {f"cuda_profile_{i}.log": i + 1 for i in range(3)}),
        ("logs/", {f"logs/cuda_profile_{i}.log": i + 1 for i in range(3)}),
        ("%p/%d.txt", {f"PID/{i}.txt": i + 1 for i in range(3)}),
        ("shared.log", {"shared.log": 6}),
    ],
)
def test_each_context_has_a_file_unless_they_share_a_name(lab, name, counts):
    run = lab.run("cases", "every_device", env=old(FAKE_CUDA_DEVICES=3, CUDA_PROFILE_LOG=name))
    found = {file.replace(str(run.pid), "PID"): launches_in(lab, file) for file in lab.files()}
    assert found == counts
    for number, file in enumerate(lab.files()):
        comments = [line for line in lines_of(lab, file) if line.startswith("#")]
        assert len(comments) == 4
        assert comments[1:3] == [
            f"# CUDA_DEVICE {number} Simulated GPU",
            f"# CUDA_CONTEXT {number + 1}",
        ]


@pytest.mark.fake_only
def test_more_contexts_than_open_files_lose_nothing(lab):
    lab.run("cases", "every_device", env=old(FAKE_CUDA_DEVICES=20))
    assert [launches_in(lab, f"cuda_profile_{i}.log") for i in range(20)] == list(range(1, 21))


def test_an_idle_context_has_a_header_only(lab):
    lab.run("cases", "idle", env=old())
    assert lines_of(lab)[4:] == ["method,gputime,cputime,occupancy"]


def test_a_run_replaces_an_earlier_log_but_no_other_file(lab):
    for count in (5, 3):
        lab.run("cases", "launch", count, env=old())
    assert (lab.files(), launches_in(lab)) == ([LOG], 3)
    thesis = lab.write("thesis.txt", "Chapter 1\n")
    run = lab.run("cases", "launch", 2, env=old(CUDA_PROFILE_LOG="thesis.txt"))
    assert thesis.read_text() == "Chapter 1\n"
    assert "thesis.txt is not a log" in run.stderr


@pytest.mark.parametrize("env", [old(), {"GPU_PROFILE_LOG": "cuda_profile_0.csv"}], ids=str)
def test_processes_that_share_a_name_lose_nothing(lab, env):
    runs = [lab.start("cases", "hold", 10, env=env) for _ in range(4)]
    for run in runs:
        run.wait_until_ready()
    wait_for(lambda: len(lab.files()) == 4)
    for run in runs:
        run.answer().finish()
    (kernel,) = json.loads(lab.tool("report", "--json", ".").stdout)["kernels"]
    assert kernel["count"] == 4 * 20


def test_a_killed_program_keeps_its_rows(lab):
    run = lab.start("cases", "hold", 10, env=old()).wait_until_ready()
    wait_for(lambda: launches_in(lab) == 10)
    run.kill()
    assert launches_in(lab) == 10


def test_an_old_config_works_with_the_new_log(lab):
    lab.write("old.cfg", "gridsize\nprofilelogformat CSV\nenableonstart 0\n")
    run = lab.run("cases", "windows", env={"CUDA_PROFILE_CONFIG": "old.cfg"})
    assert run.log.grids == [2] * 5 + [4] * 5
    assert run.log.notes == []


@pytest.mark.parametrize(
    ("env", "pattern"),
    [
        ({"GPU_PROFILE_CSV": 1}, r"gpu_profile_.*_\d+\.csv"),
        ({"GPU_PROFILE_CSV": "mine.csv"}, r"mine\.csv"),
        ({"GPU_PROFILE_LOG": "mine.CSV", "GPU_PROFILE_LOG_DETAIL": "summary"}, r"mine\.CSV"),
    ],
    ids=str,
)
def test_our_csv_is_what_export_writes(lab, env, pattern):
    lab.run("sumMatrix", 32, 32, env=env)
    (name,) = lab.files()
    assert re.fullmatch(pattern, name)
    assert [row["type"] for row in csv.DictReader(lines_of(lab, name))] == [
        *["copy", "copy", "kernel", "copy"]
    ]
    assert lab.tool("export", name).stdout.splitlines() == lines_of(lab, name)


def test_a_second_run_leaves_the_first_csv_alone(lab):
    for count in (5, 3):
        lab.run("cases", "launch", count, env={"GPU_PROFILE_LOG": "a.csv"})
    assert len(lines_of(lab, "a.csv")) == 1 + 5
    assert sorted(len(lines_of(lab, name)) for name in lab.files()) == [1 + 3, 1 + 5]
