"""Runs programs under the shipped library, each test in an empty folder of its own."""

import contextlib
import os
import re
import select
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from logs import Log, parse_json

TIMEOUT_S = 30

# What the library, the simulated GPU or the tool would pick up from whoever runs the tests.
OUTSIDE_INFLUENCE = re.compile(
    r"(GPU_|COMPUTE_|CUDA_)?PROFILE|FAKE_CUDA_|.*_INJECTION64_PATH|LD_PRELOAD"
    r"|SLURM_|OMPI_|PMIX?_|PBS_|LSB_|(LOCAL_)?RANK|WORLD_SIZE|DISPLAY"
)


def wait_for(condition):
    """Polls until `condition()` is true, and returns it. A log caught mid-write is tried again."""
    deadline = time.monotonic() + TIMEOUT_S
    while time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError, ValueError):
            if result := condition():
                return result
        time.sleep(0.02)
    raise TimeoutError(f"still {condition()!r} after {TIMEOUT_S} s")


def side_by_side(work, cases):
    """Returns `work(case)` for each case."""
    with ThreadPoolExecutor(max(4, os.cpu_count())) as pool:
        return list(pool.map(work, cases))


class Run:
    """A program that was started. `finish` gives it `status`, `stdout` and `stderr`."""

    def __init__(self, lab, command, env, stderr):
        self.lab = lab
        self.process = subprocess.Popen(
            command,
            cwd=lab.folder,
            env=env,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        )
        self.pid = self.process.pid
        self._said = b""

    def wait_until_ready(self):
        assert select.select([self.process.stdout], [], [], TIMEOUT_S)[0], "the program hangs"
        assert self.process.stdout.readline() == b"ready\n"
        return self

    def wait_until_said(self, words):
        """Waits for these words on stderr."""
        while words.encode() not in self._said:
            assert select.select([self.process.stderr], [], [], TIMEOUT_S)[0], self._said
            line = self.process.stderr.readline()
            assert line, self._said
            self._said += line
        return self

    def answer(self, line=""):
        self.process.stdin.write(f"{line}\n".encode())
        return self

    def finish(self, status=0, timeout=TIMEOUT_S):
        """Waits for the end, and expects `status` unless that is None."""
        stdout, stderr = self.process.communicate(timeout=timeout)
        self.stdout = stdout.decode(errors="replace")
        self.stderr = (self._said + (stderr or b"")).decode(errors="replace")
        self.status = self.process.returncode
        assert status in (None, self.status), self.stderr
        return self

    def kill(self):
        """Ends the program and its children, unless it has been waited for."""
        if self.process.returncode is None:
            os.killpg(self.pid, signal.SIGKILL)
            self.process.communicate()

    @property
    def log_path(self):
        """Where the log goes by default."""
        (path,) = self.lab.folder.glob(f"gpu_profile_*_{self.pid}.jsonl")
        return path

    def wait_for_log(self, condition):
        """Waits until the running program's log meets the condition, and returns that log."""
        return wait_for(lambda: condition(log := Log(self.log_path)) and log)

    def printed(self, word):
        """The numbers on the lines of its output that start with this word."""
        return [int(number) for number in re.findall(rf"^{word} (\d+)$", self.stdout, re.MULTILINE)]

    @property
    def resident_bytes(self):
        pages = Path(f"/proc/{self.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGESIZE")

    @cached_property
    def log(self):
        return Log(self.log_path).checked()

    @property
    def messages(self):
        """What the library said on stderr, one entry for each line."""
        return re.findall(r"^gpuprofile: (.*)$", self.stderr, re.MULTILINE)


class Lab:
    def __init__(self, prefix, gpu, folder, cupti=None):
        self.prefix = prefix
        self.gpu = gpu
        self.folder = folder
        self.cupti = cupti
        self.library = prefix / "lib/libgpuprofile.so"
        self.fake_libraries = prefix / "tests/fake_cuda/lib"
        self._runs = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for run in self._runs:
            run.kill()

    def program(self, name, gpu=None):
        installed = self.prefix / "gpu-suite/programs"
        built = self.prefix / "tests/programs" / (gpu or self.gpu)
        return (installed if installed.is_dir() else built) / name

    def environment(self, loading, changes):
        """Profiling is on unless `changes` says otherwise. There, None unsets a variable."""
        loaders = {
            "injection": ["CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"],
            "preload": ["LD_PRELOAD"],
            None: [],
        }
        env = {key: value for key, value in os.environ.items() if not OUTSIDE_INFLUENCE.match(key)}
        env |= dict.fromkeys(loaders[loading], self.library)
        env |= {"GPU_PROFILE": "1" if loading else None, "GPU_PROFILE_CUPTI": self.cupti}
        # Tests that run side by side must not claim one another's simulated counters.
        env["FAKE_CUDA_SERIAL"] = os.getpid()
        env |= changes or {}
        return {key: str(value) for key, value in env.items() if value is not None}

    def start(self, program, *arguments, env=None, loading="injection", stderr=subprocess.PIPE):
        """`program` is a test program's name, or an absolute path."""
        words = [word if isinstance(word, bytes) else str(word) for word in arguments]
        run = Run(self, [self.program(program), *words], self.environment(loading, env), stderr)
        self._runs.append(run)
        return run

    def run(self, program, *arguments, status=0, timeout=TIMEOUT_S, **options):
        return self.start(program, *arguments, **options).finish(status, timeout)

    def steps(self, script, **options):
        """Starts the program `steps`, to which each word of the script is one."""
        return self.start("steps", *script.split(), **options)

    def guest(self, name):
        return self.prefix / "tests/programs/guests" / name

    def report(self, path):
        return parse_json(self.tool("report", "--json", path).stdout)

    def findings(self, path):
        return {finding["code"]: finding["text"] for finding in self.report(path)["findings"]}

    def tool(self, *arguments, **options):
        return self.run(self.prefix / "bin/gpuprofile", *arguments, loading=None, **options)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def files(self):
        """Every file below the folder, hidden ones too."""
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return sorted(str(path.relative_to(self.folder)) for path in paths)

    def log(self, name):
        return Log(self.folder / name).checked()

    def logs(self, pattern="*.jsonl"):
        return [Log(path).checked() for path in sorted(self.folder.glob(pattern))]

    def wait_for_kernels(self, name, count):
        """Waits until a running program's log holds that many."""
        wait_for(lambda: len(Log(self.folder / name).kernels) == count)
