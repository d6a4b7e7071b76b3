"""Kernel totals of some logs, in pandas:  python kernel_totals.py LOG..."""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
import zstandard

COLUMNS = {
    **dict.fromkeys(["type", "kind", "name", "symbol"], "string"),
    # Plain int64 has no room for a missing value, and floats would round nanoseconds.
    **dict.fromkeys(["gpu_ns", "count", "total_ns"], "Int64"),
}


def records(path: str) -> Iterator[dict[str, Any]]:
    """pandas.read_json would fail on the torn last line of a running or killed job."""
    opener = zstandard.open if path.endswith(".zst") else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            for line in file:
                with contextlib.suppress(json.JSONDecodeError):
                    if isinstance(record := json.loads(line), dict):
                        yield record
    except (OSError, zstandard.ZstdError) as error:
        print(f"{path} could not be read to its end: {error}", file=sys.stderr)


def kernel_totals(paths: Iterable[str]) -> pd.DataFrame:
    rows = [record for path in paths for record in records(path)]
    lines = pd.DataFrame(rows, columns=list(COLUMNS), dtype=object).astype(COLUMNS)
    launches = lines[lines["type"] == "kernel"]
    launches = launches.assign(count=1, total_ns=launches["gpu_ns"].clip(lower=0))
    summaries = lines[(lines["type"] == "summary") & (lines["kind"] == "kernel")]
    both = pd.concat([launches, summaries]).astype(COLUMNS)
    kernels = both.groupby(["name", "symbol"], dropna=False)
    return kernels[["count", "total_ns"]].sum().sort_values("total_ns", ascending=False)


if __name__ == "__main__":
    kernel_totals(sys.argv[1:]).to_csv(sys.stdout)
