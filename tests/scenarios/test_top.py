"""`top` in a real terminal, while the logs grow."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from lab import wait_for

pytestmark = [
    pytest.mark.fake_only,
    pytest.mark.skipif(shutil.which("tmux") is None, reason="tmux is not installed"),
]


class Terminal:
    """A shell in a tmux server of its own."""

    def __init__(self, lab):
        self.lab = lab
        path = f"{lab.prefix / 'bin'}:{os.environ['PATH']}"
        self.env = lab.environment(None, {"PATH": path, "TMUX": None})
        self.tmux("new-session", "-d", "-x", "100", "-y", "30", "bash --norc --noediting")

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *words]
        return subprocess.check_output(command, cwd=self.lab.folder, env=self.env, encoding="utf-8")

    def type(self, line):
        self.tmux("send-keys", line, "Enter")

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_to_see(self, pattern):
        try:
            return wait_for(lambda: re.search(pattern, self.screen(), re.MULTILINE)).string
        except TimeoutError:
            pytest.fail(f"no {pattern!r} in:\n{self.screen()}")

    def modes(self):
        flags = self.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}")
        device = self.tmux("display", "-p", "#{pane_tty}").strip()
        return flags, subprocess.check_output(["stty", "-g", "-F", device])


@pytest.fixture
def terminal(lab):
    opened = Terminal(lab)
    yield opened
    opened.tmux("kill-server")


def launch_line(name):
    return json.dumps({"type": "kernel", "name": name, "start_ns": 0, "gpu_ns": 1000}) + "\n"


@pytest.mark.parametrize(("ending", "detail"), [("jsonl", "launches"), ("jsonl.zst", "summary")])
def test_a_job_is_followed_through_a_new_rank_a_stall_and_its_end(lab, terminal, ending, detail):
    def start(rank, script):
        env = {"GPU_PROFILE_LOG": f"logs/{rank}.{ending}", "GPU_PROFILE_LOG_DETAIL": detail}
        env |= {"GPU_PROFILE_LOG_INTERVAL": "200ms", "RANK": rank, "WORLD_SIZE": 2}
        return lab.steps(script, env=env)

    (lab.folder / "logs").mkdir()
    terminal.type("gpuprofile top logs")
    terminal.wait_to_see("Waiting for a log")
    first = start(0, "launch=20 sync ask launch=30 sync")
    terminal.wait_to_see(r"rank 0 .* running(.|\n)* 20$")
    second = start(1, "push=allreduce hang ask release sync")
    terminal.wait_to_see(r"^stalled  wait_for_flag in allreduce.* rank 1")
    first.answer().finish()
    second.answer().finish()
    screen = terminal.wait_to_see(r"2 ended(.|\n)* 50$")
    assert "stalled" not in screen


def test_a_half_written_line_waits_and_names_stay_text(lab, terminal):
    line = launch_line("second\x1b[2J\n")
    path = lab.write("log.jsonl", launch_line("first") + line[:30])
    terminal.type("gpuprofile top")
    assert "torn" not in terminal.wait_to_see("^  first ")
    with path.open("a") as log:
        log.write(line[30:])
    screen = terminal.wait_to_see(r"^  second\\x1b\[2J\\n ")
    assert ("first" in screen, "torn" in screen) == (True, False)
    path.write_text(launch_line("anew"))
    terminal.wait_to_see("^  anew ")


def test_a_total_from_a_sample_is_marked(lab, terminal):
    sampled = {"type": "summary", "kind": "kernel", "name": "sampled", "count": 8, "estimated": 6}
    sampled |= {"start_ns": 0, "span_ns": 1000, "total_ns": 800, "min_ns": 100, "max_ns": 100}
    lab.write("log.jsonl", json.dumps(sampled) + "\n" + launch_line("traced"))
    terminal.type("gpuprofile top")
    screen = terminal.wait_to_see(r"^  traced .*\n  sampled .* ~800 ns ")
    assert screen.count("~") == 1


def test_the_screen_is_laid_out_again_for_each_size(lab, terminal):
    lab.write("log.jsonl", "".join(launch_line(f"k{number:02}") for number in range(50)))
    terminal.type("gpuprofile top log.jsonl")
    terminal.wait_to_see(r"^  k21 .{93}1\n  and 28 more")
    terminal.tmux("resize-window", "-x", "60", "-y", "12")
    terminal.wait_to_see(r"^  k05 .{53}1\n  and 44 more")
    terminal.tmux("resize-window", "-x", "8", "-y", "2")
    terminal.wait_to_see(r"\AGPU b…")
    terminal.tmux("resize-window", "-x", "100", "-y", "60")
    terminal.wait_to_see(r"^  k49 .{93}1$")


@pytest.mark.parametrize(("columns", "rows"), [(40, 10), (24, 6)])
def test_a_small_pane_drops_columns_and_gaps_before_names(lab, terminal, columns, rows):
    for rank in range(5):
        process = json.dumps({"type": "process", "format": 1, "rank": rank, "pid": rank + 1})
        lab.write(f"{rank}.jsonl", process + "\n" + launch_line(f"k{rank}"))
    terminal.tmux("resize-window", "-x", str(columns), "-y", str(rows))
    terminal.type("gpuprofile top .")
    screen = terminal.wait_to_see(r"^  rank 0 .* running(.|\n)*^  k0 +20.0%")
    assert re.search(r"\AGPU busy.*\n-\d+ s ▕[^…]*▏\nProcesses +state( +busy)?\n", screen)
    assert "\n\n" not in screen


@pytest.mark.parametrize("way", ["q", "C-c", "C-z", signal.SIGTERM])
def test_the_terminal_is_given_back_as_it_was(lab, terminal, way):
    lab.write("log.jsonl", launch_line("first"))
    terminal.wait_to_see("^bash")
    before = terminal.modes()
    terminal.type("sh -c 'echo $$ > pid; exec gpuprofile top'; echo status $?")
    terminal.wait_to_see("^  first ")
    assert terminal.modes() != before
    if way == signal.SIGTERM:
        os.kill(int((lab.folder / "pid").read_text()), way)
    else:
        terminal.tmux("send-keys", way)
    screen = terminal.wait_to_see("Stopped" if way == "C-z" else "status 0")
    assert (terminal.modes(), "first" in screen) == (before, False)
    if way == "C-z":
        terminal.type("fg")
        terminal.wait_to_see("^  first ")
