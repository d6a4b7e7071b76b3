"""`gpuprofile doctor` says what works, and gives each failure its remedy."""

import ctypes
import os
import shutil
import subprocess

import pytest
from counted import cupti
from logs import parse_json

UNWELL = 1
fake_only = pytest.mark.fake_only
# The command loads the driver itself, and is not built with sanitizers.
pytestmark = pytest.mark.unsanitized


def machine(lab, changes=None):
    """The variables that lead the command to the simulated GPU, if that is the one in use."""
    (lab.folder / "tmp").mkdir(exist_ok=True)
    env = {"TMPDIR": lab.folder / "tmp", "GPU_PROFILE_LOG_MAX_SIZE": "1MiB"}
    if lab.gpu == "fake":
        (cupti,) = lab.fake_libraries.glob("libcupti.so.*")
        env |= {"LD_LIBRARY_PATH": lab.fake_libraries, "GPU_PROFILE_CUPTI": cupti}
    return env | (changes or {})


def doctor(lab, changes=None, *words, status=0):
    """The rows by their check's name, each name's worst first."""
    run = lab.tool("doctor", "--json", *words, env=machine(lab, changes), status=None)
    assert (run.status, run.stderr) == (status, ""), run.stdout
    answer = parse_json(run.stdout)
    assert answer["ok"] == (status == 0)
    rows = {}
    for row in sorted(answer["checks"], key=lambda row: row["status"] == "ok"):
        assert bool(row["remedy"]) == (row["status"] in ("warning", "failed")), row
        rows.setdefault(row["check"], []).append(row)
    return rows


def assert_row(rows, check, status, *words):
    row = rows[check][0]
    assert row["status"] == status, row
    for word in words:
        assert word in f"{row['text']} {row['remedy']}"


@pytest.mark.alone
def test_a_sound_machine_passes_and_nothing_is_left_behind(lab, figure):
    loaded = {"GPU_PROFILE": 1, "LD_PRELOAD": lab.library}
    run = lab.tool("doctor", env=machine(lab, loaded), status=None)
    figure(f"gpuprofile doctor:\n{run.stdout}")
    assert (run.status, run.stderr) == (0, ""), run.stdout
    words = " ".join(run.stdout.split())
    assert "ok launch A test kernel ran on GPU 0" in words
    assert "A grid: 2,147,483,647 x 65,535 x 65,535 blocks" in words
    assert "A block: 1,024 threads, within 1,024 x 1,024 x 64" in words
    assert "ncu refuses to run" in words
    assert "was 15 for a test kernel of 15 blocks" in words or "need permission" in words
    assert max(map(len, run.stdout.splitlines())) <= 100
    assert lab.files() == []


@pytest.mark.real_only
@pytest.mark.alone
def test_it_agrees_with_nvidia_smi(lab):
    if not shutil.which("nvidia-smi"):
        pytest.skip("there is no nvidia-smi")
    rows = doctor(lab)
    gpu = rows["gpu"][0]
    query = ["--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"]
    theirs = subprocess.check_output(["nvidia-smi", "-i", gpu["uuid"], *query], text=True)
    assert theirs.strip().split(", ") == [gpu["name"], gpu["cc"], rows["driver"][0]["version"]]


@fake_only
def test_json_has_each_gpus_figures_and_like_limits_stand_once(lab):
    rows = doctor(lab, {"FAKE_CUDA_DEVICES": 2})
    assert [(gpu["device"], gpu["cc"], gpu["sms"]) for gpu in rows["gpu"]] == [
        (0, "9.0", 132),
        (1, "9.0", 132),
    ]
    assert rows["gpu"][1]["max_smem_per_block_optin"] == 227 * 1024
    assert len(rows["limits"]) == 1
    assert rows["launch"][0]["gpu_ns"] > 0
    assert_row(rows, "counters", "ok", "was 15")


@fake_only
def test_with_no_driver_the_rest_is_still_checked(lab):
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        rows = doctor(lab, {"LD_LIBRARY_PATH": None}, status=UNWELL)
    else:
        pytest.skip("this machine has a driver")
    assert_row(rows, "driver", "failed", "libcuda.so.1", "--gpus")
    assert_row(rows, "log", "ok")
    assert_row(rows, "launch", "skipped", "driver")


@fake_only
@pytest.mark.parametrize(
    ("changes", "check", "words"),
    [
        ({"FAKE_CUDA_FAIL": "cuDriverGetVersion=34"}, "driver", ["returned 34", "stubs"]),
        ({"FAKE_CUDA_DEVICES": 0}, "gpu", ["CUDA_ERROR_NO_DEVICE", "CUDA_VISIBLE_DEVICES"]),
        ({"FAKE_CUDA_FAIL": "cuInit=803"}, "gpu", ["different drivers"]),
        ({"FAKE_CUDA_FAIL": "cuInit"}, "gpu", ["cuInit returned 999", "dmesg"]),
        ({"GPU_PROFILE_CUPTI": "/nowhere.so"}, "cupti", ["/nowhere.so", "GPU_PROFILE_CUPTI"]),
        (
            {"FAKE_CUDA_DRIVER_VERSION": 13000, "FAKE_CUDA_CUPTI_VERSION": 140100},
            "cupti",
            ["14.1", "13.0"],
        ),
        ({"FAKE_CUDA_FAIL": "cuDevicePrimaryCtxRetain=2"}, "launch", ["OUT_OF_MEMORY", "Free"]),
        ({"FAKE_CUDA_FAIL": "cuptiSubscribe=39"}, "launch", ["another profiler"]),
        ({"TMPDIR": "/nowhere"}, "launch", ["TMPDIR"]),
        ({"GPU_PROFILE": 1}, "variables", ["is not set", "gpuprofile env"]),
        (
            {"GPU_PROFILE": 1, "CUDA_INJECTION64_PATH": "/old/libgpuprofile.so"},
            "variables",
            ["cannot be loaded"],
        ),
        (
            {"CUDA_PROFILE": 1, "CUDA_INJECTION64_PATH": "/opt/other.so"},
            "variables",
            ["another tool"],
        ),
        ({"GPU_PROFILE_LOG": "/proc/logs/%j/run.jsonl"}, "log", ["Cannot write in /proc"]),
    ],
)
def test_a_failure_has_its_cause_and_remedy(lab, changes, check, words):
    assert_row(doctor(lab, changes, status=UNWELL), check, "failed", *words)


@fake_only
@pytest.mark.parametrize(
    ("changes", "check", "words"),
    [
        ({"FAKE_CUDA_WATCHDOG": 1}, "watchdog", ["GPU 0", "no display"]),
        (
            {"FAKE_CUDA_DRIVER_VERSION": 12040, "FAKE_CUDA_CUPTI_VERSION": 22},
            "cupti",
            ["12.4", "12.6"],
        ),
        ({"GPU_PROFILE": "enabled"}, "variables", ["leaves profiling off"]),
        ({"GPU_PROFILE_LGO": "x"}, "settings", ["GPU_PROFILE_LOG?"]),
        ({"GPU_PROFILE_LOG_MAX_SIZE": "900000TiB"}, "log", ["max_size"]),
    ],
)
def test_a_warning_leaves_the_status_at_0(lab, changes, check, words):
    assert_row(doctor(lab, changes), check, "warning", *words)


@fake_only
def test_withheld_counters_are_a_failure_only_if_some_are_asked_for(lab):
    denied = {"FAKE_CUDA_FAIL": "cuptiRangeProfilerEnable=35"}
    assert_row(doctor(lab, denied), "counters", "warning", "NVreg_RestrictProfilingToAdminUsers")
    rows = doctor(lab, denied | {"GPU_PROFILE_METRICS": "gld_request"}, status=UNWELL)
    assert_row(rows, "counters", "failed", "permission")


@fake_only
def test_a_cupti_that_cannot_count_and_trace_is_named_if_counters_are_wanted_and_work(lab):
    env = cupti("13.2")
    assert_row(doctor(lab, env), "counters", "ok")
    env["GPU_PROFILE_METRICS"] = "gld_request"
    assert_row(doctor(lab, env), "counters", "warning", "cannot both count and trace")
    env["FAKE_CUDA_FAIL"] = "cuptiRangeProfilerEnable=35"
    (denied,) = doctor(lab, env, status=UNWELL)["counters"]
    assert "permission" in denied["text"]


@fake_only
def test_the_users_settings_do_not_spoil_the_test_launch(lab):
    lab.write("gpu_profile.ini", "[trace]\nstart = off\nrange = step\n[log]\npath = logs/%j/\n")
    rows = doctor(lab, {"GPU_PROFILE_TRACE_KERNELS": "gemm*", "COMPUTE_PROFILE_CSV": 1})
    assert_row(rows, "settings", "ok", "trace.start = off")
    assert_row(rows, "counters", "ok")
    assert lab.files() == ["gpu_profile.ini"]


@fake_only
def test_a_sites_config_does_not_spoil_it_either(lab):
    site = lab.folder / "site"
    for part in ("bin/gpuprofile", "lib/libgpuprofile.so"):
        lab.write(f"site/{part}", (lab.prefix / part).read_bytes())
        (site / part).chmod(0o755)
    (site / "lib/gpuprofile").symlink_to(lab.prefix / "lib/gpuprofile")
    preset = (lab.prefix / "share/gpuprofile/site.ini").read_text()
    lab.write("site/etc/gpuprofile.ini", preset)
    words = lab.run(
        site / "bin/gpuprofile", "doctor", env=machine(lab), loading=None
    ).stdout.split()
    assert "trace.sample" in words
    assert words[-4:] == ["0", "failures,", "0", "warnings."]


@fake_only
def test_a_driver_that_hangs_is_given_up_on(lab):
    # The simulated driver notes each call there, and waits for ever for someone to read it.
    os.mkfifo(lab.folder / "calls")
    rows = doctor(lab, {"FAKE_CUDA_CALLS": "calls"}, "--timeout", 2, status=UNWELL)
    assert_row(rows, "driver", "failed", "No answer in 2 s")
    assert_row(rows, "gpu", "skipped")


@fake_only
def test_a_driver_that_crashes_takes_only_its_check_with_it(lab):
    lab.write("cut/libcuda.so.1", (lab.fake_libraries / "libcuda.so.1").read_bytes()[:8192])
    rows = doctor(lab, {"LD_LIBRARY_PATH": lab.folder / "cut"}, status=UNWELL)
    assert_row(rows, "driver", "failed", "crashed", "installed again")
