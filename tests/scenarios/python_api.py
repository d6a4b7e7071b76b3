"""Runs a script that uses the Python package, in a process that has none of our variables."""

import sys
from textwrap import dedent

from logs import parse_json
from pythons import start_python

PRELUDE = """
import json, os, sys, threading, time
import gpuprofile
from gpu import run_steps as do
def show(*values): print(json.dumps(values), flush=True)
def counts(run): return {kernel["name"]: kernel["count"] for kernel in run.kernels}
def refusal(**options):
    try:
        with gpuprofile.profile(**options): return None
    except gpuprofile.Error as error: return str(error)
"""
FIRST_LINE = PRELUDE.count("\n") + 1
EMPTY = "empty"


def run_python(lab, source, python=sys.executable, env=None, loading=None, status=0):
    """`shown` has what each `show` was given."""
    script = lab.write("main.py", PRELUDE + dedent(source).lstrip("\n"))
    (lab.folder / "tmp").mkdir(exist_ok=True)
    env = {"TMPDIR": lab.folder / "tmp"} | (env or {})
    run = start_python(lab, python, script, env=env, loading=loading).finish(status)
    run.shown = [parse_json(line) for line in run.stdout.splitlines() if line.startswith("[")]
    return run
