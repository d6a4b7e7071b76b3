"""The tarball and the .deb, on the oldest system that they serve and in Apptainer."""

import re
import shutil
from pathlib import Path

import pytest
from island import BUILD, DEMO, SOURCE, assert_profiled, cached, report, run
from logs import Log

PACKAGES = SOURCE / "build-package"
TOOLCHAIN = SOURCE / ".deps/package"
CHECK_NEEDS = SOURCE / "tools/packaging/check-needs"
NOBODY = 65534
OLD_DEMO = "env LD_LIBRARY_PATH=/opt/gpu /opt/gpu/demo"


def package(pattern):
    (path,) = PACKAGES.glob(pattern)
    return path


def unpack(folder):
    folder.mkdir(parents=True)
    run("tar", "-xzf", package("*.tar.gz"), "--strip-components=1", "-C", folder)
    return folder


@pytest.fixture
def old_system(tmp_path):
    """The root folder of a system with glibc 2.28, busybox and a simulated GPU, and no more."""
    root = tmp_path / "root"
    for name in ("bin", "dev", "etc", "home", "opt/gpu", "proc", "tmp"):
        (root / name).mkdir(parents=True)
    (root / "home").chmod(0o777)
    (root / "tmp").chmod(0o1777)
    shutil.copytree(next(TOOLCHAIN.glob("*/sysroot/lib64")), root / "lib64", symlinks=True)
    shutil.copy("/bin/busybox", root / "bin")
    run("chroot", root, "/bin/busybox", "--install", "-s", "/bin")
    built = PACKAGES / "old-tests/tests"
    runtime = [TOOLCHAIN / "lib/libstdc++.so.6", TOOLCHAIN / "lib/libgcc_s.so.1"]
    real_cupti = Path(cached("cupti_LIBRARY"))
    for file in [built / "programs/fake/demo", *built.glob("fake_cuda/lib/*.so.*"), *runtime]:
        shutil.copy(file, root / "opt/gpu")
    # The simulation opens the toolkit's CUPTI where it was when that was built.
    (root / real_cupti.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
    shutil.copy(real_cupti, root / real_cupti.relative_to("/"))
    return root


def test_a_user_unpacks_the_tarball_and_profiles_on_the_oldest_glibc(island, old_system):
    shutil.copy(package("*.tar.gz"), old_system / "tmp/package.tar.gz")
    for folder in ("dev", "proc"):
        island.run("mount", "--rbind", f"/{folder}", old_system / folder)
    script = f"""
        /lib64/libc.so.6 | head -n 1
        cd /home; tar -xzf /tmp/package.tar.gz; mv gpuprofile-* elsewhere
        elsewhere/bin/gpuprofile run --log run.jsonl -- {OLD_DEMO}
        eval "$(elsewhere/bin/gpuprofile env)"
        GPU_PROFILE=1 GPU_PROFILE_CONFIG=site {OLD_DEMO}
    """
    as_user = ["chroot", f"--userspec={NOBODY}:{NOBODY}", old_system, "/bin/env", "PATH=/bin"]
    done = island.run(*as_user, "sh", "-ec", script)
    assert "release version 2.28" in done.stdout
    assert "sum_of_squares" in done.stderr
    assert_profiled(old_system / "home/run.jsonl")
    assert Log(old_system / "home/run.jsonl").process["uid"] == NOBODY
    assert [each["complete"] for each in report(old_system / "home/gpu_profile")["processes"]] == [
        True
    ]


def test_the_check_of_a_packages_needs_refuses_an_ordinary_build():
    prefix = unpack(Path("package"))
    run(CHECK_NEEDS, "2.28", prefix)
    assert "needs GLIBC_2.1" in run(CHECK_NEEDS, "2.5", prefix, status=1).stderr
    shutil.copy(BUILD / "lib/libgpuprofile.so", prefix / "lib")
    (prefix / "lib/gpuprofile/libstdc++.so.6").unlink()
    faults = run(CHECK_NEEDS, "2.28", prefix, status=1).stderr
    assert "libgpuprofile.so needs GLIBC_2.34" in faults
    assert re.search(r"libsimdjson\S+ needs libstdc\+\+.so.6", faults)


def test_the_deb_installs_profiles_and_is_removed(island, tmp_path):
    # The island's changes to the system go to a layer that ends with it.
    Path("layer").mkdir()
    island.run("mount", "-t", "tmpfs", "layer", "layer")
    for folder in ("/usr", "/etc", "/var"):
        upper, work = f"{tmp_path}/layer/upper{folder}", f"{tmp_path}/layer/work{folder}"
        island.run("mkdir", "-p", upper, work)
        options = f"lowerdir={folder},upperdir={upper},workdir={work}"
        island.run("mount", "-t", "overlay", "-o", options, "overlay", folder)
    island.variables["PATH"] = "/usr/sbin:/usr/bin"

    island.run("dpkg", "--install", "--no-triggers", "--path-include=*", package("*.deb"))
    island.run("sh", "-c", r"printf '[log]\npath = site.jsonl\n' > /etc/gpuprofile.ini")
    island.run("sh", "-c", 'eval "$(gpuprofile env)"; GPU_PROFILE=1 "$0"', DEMO)
    assert_profiled("site.jsonl")
    assert "sum_of_squares" in island.run("gpuprofile", "report").stdout
    assert "gpuprofile.1" in island.run("man", "-w", "gpuprofile").stdout
    assert "report" in island.run("fish", "-c", "complete -C 'gpuprofile rep'").stdout

    island.run("dpkg", "--purge", "--no-triggers", "gpuprofile")
    assert island.run("find", "layer/upper/usr", "-name", "*gpuprofile*").stdout == ""


def test_apptainer_finds_the_library_inside_an_image(island, old_system, tmp_path):
    prefix = unpack(tmp_path / "site/gpuprofile")
    island.variables["PATH"] = f"{prefix}/bin:{SOURCE}/.deps/apptainer/bin:/usr/sbin:/usr/bin"
    (old_system / "work").mkdir()
    Path("work").mkdir()
    # Without --contain, the image would see the install by way of /tmp.
    image = ["--contain", "--bind", "work:/work", "--pwd", "/work", old_system]
    # Root would ask for every capability, and a test machine in a container lacks some.
    image.insert(0, "--no-privs")

    unbound = {"APPTAINERENV_LD_PRELOAD": prefix / "lib/libgpuprofile.so"}
    program = OLD_DEMO.split()
    assert (
        "cannot be preloaded"
        in island.run("apptainer", "exec", *image, *program, env=unbound).stderr
    )
    preloading = 'eval "$(gpuprofile env --for apptainer --preload)"; apptainer --quiet exec "$@"'
    assert "ld.so" not in island.run("sh", "-c", preloading, "sh", *image, *program).stderr
    assert list(Path("work").iterdir()) == []

    island.run(SOURCE / "examples/apptainer/run.sh", *image, *program)
    (log,) = Path("work").iterdir()
    assert_profiled(log)
