"""Several ranks, from the library's logs to the job's report."""

import json
import math

import pytest


@pytest.mark.fake_only
@pytest.mark.parametrize("detail", ["launches", "summary"])
def test_the_rank_on_a_slower_gpu_and_the_rank_with_no_log_are_named(lab, detail):
    job = {"WORLD_SIZE": 5, "SLURM_JOB_ID": 88, "GPU_PROFILE_LOG_DETAIL": detail}
    for rank in range(4):
        slowdown = 1.2 if rank == 2 else 1
        lab.run("cases", "launch", 2000, env=job | {"RANK": rank, "FAKE_CUDA_SLOWDOWN": slowdown})
    found = json.loads(lab.tool("report", "--json", ".").stdout)["findings"]
    ranks = {each["code"]: each["rank"] for each in found if "job" in each}
    assert (ranks["straggler"], ranks["missing_rank"]) == (2, 4)


@pytest.mark.fake_only
def test_jobs_that_the_user_names_are_kept_apart(lab):
    for job in "AB":
        env = {"GPU_PROFILE_JOB": job, "JOB_COMPLETION_INDEX": 0, "GPU_PROFILE_LOG": "%j/%r.jsonl"}
        run = lab.run("cases", "launch", 5, env=env)
        assert run.messages == [f"5 kernels logged in {job}/0.jsonl"]
    jobs = json.loads(lab.tool("report", "--json", "--by", "job", ".").stdout)["jobs"]
    assert sorted(job["job"] for job in jobs) == ["A", "B"]


def test_a_summary_has_the_largest_grid_that_tells_a_pipelines_stages_apart(lab):
    lab.run("demo", env={"GPU_PROFILE_LOG": "full.jsonl"})
    lab.run("demo", env={"GPU_PROFILE_LOG": "summary.jsonl", "GPU_PROFILE_LOG_DETAIL": "summary"})
    blocks = max(math.prod(kernel["grid"]) for kernel in lab.log("full.jsonl").kernels)
    assert max(line.get("max_blocks", 0) for line in lab.log("summary.jsonl").lines) == blocks
