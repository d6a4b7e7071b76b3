"""report --html on 10 million launches. Needs no GPU, but Chromium and 3 GB in TMPDIR."""

import json
import os
import shutil
import statistics
import threading
from pathlib import Path

from harness import Bench, WorkloadError
from made_logs import lines_of, timed, write

DRAW = Path(__file__).parents[1] / "draw_page.js"


def seconds_to_draw(bench: Bench, page: Path, launches: int) -> float:
    """Its first view, and then the whole run."""
    drawn = json.loads(bench.execute(["node", str(DRAW), str(page)], page.parent))
    is_whole = drawn["painted"] >= 0.9 and drawn["launches"] == f"{launches:,}"
    if drawn["trouble"] or not is_whole or not drawn["first"].startswith("kernel_"):
        raise WorkloadError(f"the page is not whole: {drawn}")
    return float(drawn["draw_s"] + drawn["whole_run_s"])


def run(bench: Bench) -> None:
    if not (shutil.which("node") and shutil.which("chromium")):
        raise WorkloadError("node and chromium must be on the PATH")
    if not DRAW.exists():
        print("It runs from a checkout only, where `npm ci` has been run")
        return
    launches = bench.size(10_000_000)
    with bench.folder() as folder:
        pipe, page = folder / "log.jsonl", folder / "page.html"
        os.mkfifo(pipe)
        threading.Thread(target=write, args=(pipe, lines_of(0, 1, launches)), daemon=True).start()
        made = timed([bench.tool, "report", "--html", str(page), str(pipe)], folder / "report")
        size_mb = page.stat().st_size / 1e6
        draws = sorted(seconds_to_draw(bench, page, launches) for _ in range(bench.rounds))
    print(f"made in {made['cpu_s']:.1f} CPU seconds; load average: {os.getloadavg()[0]:.1f}")
    print(f"seconds to draw: {', '.join(f'{seconds:.2f}' for seconds in draws)}")
    bench.at_most("size of the page", size_mb, 10, " MB")
    bench.at_most("median time to draw it", statistics.median(draws), 2, " s")
    bench.at_most("memory to make it", made["peak_mb"], 500, " MB")
