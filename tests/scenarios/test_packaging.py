"""What the library depends on and exports, which CUPTI it takes, and moving an install."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.fake_only


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


@pytest.mark.unsanitized
def test_the_library_needs_only_glibc(lab):
    needed = re.findall(r"\(NEEDED\).*\[(.*?)\.so", output_of("readelf", "-d", lab.library))
    assert "libc" in needed
    assert [name for name in needed if not re.match("lib(c|dl|pthread|rt)$|ld-", name)] == []


def test_the_library_exports_only_its_entry_points(lab):
    listing = output_of("nm", "--dynamic", "--defined-only", lab.library)
    assert {line.split()[-1] for line in listing.splitlines()} == {
        "InitializeInjection",
        "InitializeInjectionNvtx2",
        "InitializeInjectionNvtxExtension",
        "ncclProfiler_v4",
        "ncclProfiler_v5",
        "gpuprofile_attach",
        "gpuprofile_detach",
        "gpuprofile_start_range",
        "gpuprofile_end_range",
        "dlsym",
        "sigaction",
        "signal",
        "__sysv_signal",
        "_exit",
        "_Exit",
        "__asan_default_options",
    }


def fake(lab, name):
    """The simulated GPU's library, under its versioned name."""
    (path,) = lab.fake_libraries.glob(f"{name}.so.*")
    return path


def copy_of(lab, name, folder, file_name=None):
    original = fake(lab, name)
    return lab.write(Path(folder, file_name or original.name), original.read_bytes())


def cupti_used(lab, *arguments, env=None):
    log = lab.run("cases", *(arguments or ["launch", 10]), env=env).log
    assert len(log.timed_kernels) == 10
    return Path(log.process["cupti"]).resolve()


def test_the_cupti_beside_the_programs_runtime_beats_the_toolkits(lab):
    copy_of(lab, "libcupti", "toolkit/lib64")
    env = {"CUDA_HOME": lab.folder / "toolkit"}
    assert cupti_used(lab, env=env) == fake(lab, "libcupti")


def test_a_python_packages_cupti_is_taken_before_it_is_loaded(lab):
    extension = copy_of(lab, "libcuda", "site-packages/framework", "extension.so")
    own = copy_of(lab, "libcupti", "site-packages/nvidia/cuda_cupti/lib")
    assert cupti_used(lab, "open_library", extension) == own


@pytest.mark.unsanitized
def test_the_cupti_beside_our_wheel_does_not_beat_a_native_programs_own(lab):
    ours = lab.write(
        "site-packages/gpuprofile/native/lib/libgpuprofile.so", lab.library.read_bytes()
    )
    beside = copy_of(lab, "libcupti", "site-packages/nvidia/cuda_cupti/lib")
    env = {"CUDA_INJECTION64_PATH": ours, "NVTX_INJECTION64_PATH": ours}
    assert cupti_used(lab, env=env) == fake(lab, "libcupti")
    # With none of its own, it is among those of which the newest is taken.
    beside.symlink_to(beside.rename(beside.with_name("libcupti.so.2999.1")))
    env["LD_PRELOAD"] = copy_of(lab, "libcudart", "runtime_alone")
    assert cupti_used(lab, env=env) == beside.resolve()


def test_a_cupti_already_in_the_process_beats_the_one_beside_the_runtime(lab):
    loaded = copy_of(lab, "libcupti", "loaded")
    assert cupti_used(lab, "open_library", loaded) == loaded


def test_the_variable_beats_a_cupti_already_in_the_process(lab):
    loaded, chosen = (copy_of(lab, "libcupti", folder) for folder in ("loaded", "chosen"))
    assert cupti_used(lab, "open_library", loaded, env={"GPU_PROFILE_CUPTI": chosen}) == chosen


def test_otherwise_the_newest_that_suits_the_driver_is_taken(lab):
    name = fake(lab, "libcupti").name
    releases = {"older": name, "newer": name, "too_new": "libcupti.so.99"}
    for day, (folder, link) in enumerate(releases.items(), start=9):
        file = copy_of(lab, "libcupti", folder, f"libcupti.so.2999.{day}")
        file.with_name(link).symlink_to(file.name)
    env = {
        "LD_PRELOAD": copy_of(lab, "libcudart", "runtime_alone"),
        "LD_LIBRARY_PATH": ":".join(str(lab.folder / folder) for folder in releases),
    }
    assert cupti_used(lab, env=env).parent.name == "newer"


@pytest.mark.unsanitized
def test_an_install_works_after_it_is_moved_and_reads_the_sites_config(lab):
    cache = (lab.prefix / "CMakeCache.txt").read_text()
    cmake = re.search(r"^CMAKE_COMMAND:INTERNAL=(.*)$", cache, re.MULTILINE)[1]
    output_of(cmake, "--install", lab.prefix, "--prefix", lab.folder / "first")
    moved = Path(shutil.move(lab.folder / "first", lab.folder / "moved"))
    assert list(moved.rglob("libcu*")) == []
    lab.write("moved/etc/gpuprofile.ini", "[log]\npath = site.jsonl\nmode = 0640\n")
    lab.write("gpu_profile.ini", "[log]\nmode = 0660\n")

    script = 'eval "$("$0" env)"; echo "$CUDA_INJECTION64_PATH"; GPU_PROFILE=1 "$1" launch 10'
    tool = moved / "bin/gpuprofile"
    run = lab.run("/bin/sh", "-c", script, tool, lab.program("cases"), loading=None)
    assert run.stdout == f"{moved}/lib/libgpuprofile.so\ndone\n"
    log = lab.log("site.jsonl")
    assert (len(log.timed_kernels), log.path.stat().st_mode & 0o777) == (10, 0o660)
