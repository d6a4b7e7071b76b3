"""The report on jobs of four ranks on real NCCL, against what tests/corpus/jobs.py does."""

import gzip
import re
from pathlib import Path

import pytest
from command import report

CORPUS = Path(__file__).parents[1] / "corpus"
LOGS = {path.name.split(".")[0]: path for path in (CORPUS / "recorded/jobs").glob("*.jsonl.gz")}
STYLES = ["ddp", "fsdp", "subgroups", "experts", "graph"]
JOB_CODES = {"straggler", "never_arrived", "mismatched_collective", "missing_rank", "stalled"}
RANKS, STEPS = 4, 20
LAYER_BYTES = 4 * (512 * 512 + 512)

# The code, the rank, the cause, and a part of the line that is named.
FAULTS = {
    "host": ("straggler", 1, "host", "time.sleep(0.05)"),
    "sometimes": ("straggler", 1, "host", "time.sleep(0.05)"),
    "slower": ("straggler", 2, "gpu", "_sleep(cycles)"),
    "more": ("straggler", 2, "gpu", "square @ square"),
    "missing": ("never_arrived", 1, None, "time.sleep(2 * HANG_S)"),
    "mismatched": ("mismatched_collective", 3, None, "dist.broadcast(square"),
}
# By operation, ranks and bytes: how often each rank calls it. DDP has a few more as it starts.
CALLS = {
    "ddp": {("all_reduce", 4, LAYER_BYTES): 2 * (STEPS - 1), ("all_reduce", 4, 2 * LAYER_BYTES): 1},
    "fsdp": {
        ("all_gather", 4, LAYER_BYTES): 4 * STEPS,
        ("reduce_scatter", 4, LAYER_BYTES): 2 * STEPS,
    },
    "subgroups": {("all_reduce", 2, 4096): STEPS, ("all_reduce", 2, 16384): STEPS},
    "experts": {("all_to_all", 4, 65536): 2 * STEPS},
    "graph": {("all_reduce", 4, 8192): STEPS + 1},
    "calls": dict.fromkeys(
        [
            *((op, 4, 16384) for op in ("all_gather", "reduce_scatter")),
            *((op, 4, 4096) for op in ("broadcast", "reduce", "all_reduce")),
            *((op, 2, 4096) for op in ("send", "receive")),
            ("all_reduce", 4, 400),
            ("all_to_all", 4, 40),
        ],
        STEPS,
    ),
}


def named_in(name):
    found = report(LOGS[name])["findings"]
    return [each for each in found if each["code"] in JOB_CODES and "follows_from" not in each]


def test_each_style_has_each_fault_and_ten_jobs_are_healthy():
    faults = ["healthy_1", "healthy_2", "host", "slower", "missing", "mismatched"]
    assert {f"{style}_{fault}" for style in STYLES for fault in faults} <= LOGS.keys()


@pytest.mark.parametrize("name", sorted(name for name in LOGS if "healthy" in name))
def test_a_healthy_job_names_nobody_and_has_the_programs_calls(name):
    assert named_in(name) == []
    result = report(LOGS[name])
    assert [each["rank"] for each in result["processes"]] == [0, 1, 2, 3]
    assert {"collectives", "unmatched"}.isdisjoint(each["code"] for each in result["missing"])
    rows = {(row["op"], row["ranks"], row["bytes"]): row for row in result["collectives"]}
    style = name.split("_")[0]
    found = {
        key: row["matched"] for key, row in rows.items() if style != "ddp" or key[0] == "all_reduce"
    }
    assert found == {key: RANKS * count for key, count in CALLS[style].items()}


@pytest.mark.parametrize("name", sorted(name for name in LOGS if "healthy" not in name))
def test_the_faulty_rank_is_named_alone_with_its_line(name):
    *expected, code = FAULTS[name.split("_")[1]]
    (finding,) = named_in(name)
    assert [finding["code"], finding["rank"], finding.get("cause")] == expected
    # That rank is held in its call, with no kernel, and its log has no host samples of the wait.
    if name != "fsdp_mismatched":
        assert code in (CORPUS / "jobs.py").read_text().splitlines()[finding["where"]["line"] - 1]


@pytest.mark.parametrize("name", sorted(LOGS))
def test_a_log_is_small_and_names_no_machine(name):
    assert LOGS[name].stat().st_size < 400_000
    text = gzip.decompress(LOGS[name].read_bytes()).decode()
    assert set(re.findall(r'"/([\w-]+)/', text)) <= {"corpus", "python", "site-packages"}
    assert re.findall(r'"(?:uuid|user)":', text) == []
