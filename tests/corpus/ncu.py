"""What Nsight Compute says of a program's kernels, as a second opinion on ours."""

import csv
import io
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

OF_PEAK = ".avg.pct_of_peak_sustained_elapsed"
# Its source page abbreviates these.
REASONS = {
    "dispatch": "dispatch_stall",
    "gmma": "warpgroup_arrive",
    "imc": "imc_miss",
    "lg": "lg_throttle",
    "long_sb": "long_scoreboard",
    "math": "math_pipe_throttle",
    "mio": "mio_throttle",
    "no_inst": "no_instructions",
    "short_sb": "short_scoreboard",
    "sleep": "sleeping",
    "tex": "tex_throttle",
}


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def name_in(signature):
    return signature.replace("(int)", "").split("(")[0].removeprefix("void ")


def instructions_in(page):
    """From the source page: the samples of each instruction, by kernel, line and address.

    An inlined instruction is listed under its own line, and may be under its callers' too.
    """
    kernels = defaultdict(lambda: defaultdict(dict))
    for row in rows_of(page):
        if row[0] == "File Path":
            file = Path(row[1]).name
        elif row[0] == "Function Name":
            kernel = name_in(row[1])
        elif row[0] == "Line No":
            header = row
        elif row[0].isdigit():
            line = f"{file}:{row[0]}"
        elif len(row) > 2 and row[2].startswith("0x"):
            reasons = {
                column.removeprefix("stall_"): int(value)
                for column, value in zip(header, row, strict=True)
                if column.startswith("stall_") and " " not in column
            }
            kernels[kernel][line][row[2]] = Counter(reasons)
    return kernels


def hot_lines(lines):
    """Those with 1% of the kernel's samples, most first, with each stall reason's part of that."""
    by_address = {address: each for line in lines.values() for address, each in line.items()}
    total = sum(each.total() for each in by_address.values())
    found = []
    for line, instructions in lines.items():
        stalls = sum(instructions.values(), Counter())
        if stalls.total() >= total / 100:
            parts = {
                REASONS.get(name, name): round(n / stalls.total(), 3)
                for name, n in stalls.most_common(3)
            }
            found.append({"line": line, "share": round(stalls.total() / total, 3), "stalls": parts})
    return sorted(found, key=lambda each: -each["share"])


def limiters(page):
    """From the raw page, by the rule of its "Speed Of Light" section."""
    header, _units, *launches = rows_of(page)
    found = {}
    for launch in launches:
        values = dict(zip(header, launch, strict=True))
        compute = float(values["sm__throughput" + OF_PEAK])
        memory = float(values["gpu__compute_memory_throughput" + OF_PEAK])
        busier = "memory" if memory >= compute else "compute"
        found[name_in(values["Kernel Name"])] = busier if max(memory, compute) >= 60 else "latency"
    return found


def answers_from(source_page, raw_page):
    sampled = instructions_in(source_page)
    return {
        kernel: {"limiter": limiter, "lines": hot_lines(sampled[kernel])}
        for kernel, limiter in limiters(raw_page).items()
    }


def answers(command, folder, *options):
    """Runs the command under ncu."""
    path = folder / "report.ncu-rep"
    sections = ["--section", "SpeedOfLight", "--section", "SourceCounters"]
    subprocess.run(
        ["ncu", "--clock-control", "none", *sections, *options, "-fo", path, *command], check=True
    )

    def page(*words):
        return subprocess.check_output(["ncu", "-i", path, "--csv", "--page", *words], text=True)

    return answers_from(page("source", "--print-source", "cuda,sass"), page("raw"))
