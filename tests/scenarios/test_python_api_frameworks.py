"""gpuprofile.profile() in PyTorch and JAX, with torch.profiler as the judge of its counts."""

import pytest
from test_frameworks import run_workload

pytestmark = [pytest.mark.real_only, pytest.mark.alone]


def run_both_ways(lab, name, needs):
    """What the workload saw from within, and the kernels of the same steps in a whole run's log."""
    env = {
        "PYTHONPATH": lab.prefix / "python",
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        # Otherwise each process may choose other kernels.
        "XLA_FLAGS": "--xla_gpu_autotune_level=0",
    }
    _, seen = run_workload(lab, name, needs=needs, env=env, loading=None)
    whole, _ = run_workload(lab, name, "whole", needs=needs, env=env, loading="preload")
    (measured,) = (line for line in whole.log.of("range") if line["name"] == "measured")
    return seen, sum(kernel["start_ns"] > measured["start_ns"] for kernel in whole.log.kernels)


def test_pytorch_has_the_same_kernels_in_a_block_a_whole_run_and_its_own_profiler(lab, figure):
    seen, in_whole_run = run_both_ways(lab, "torch_api", ["torch"])
    figure(f"profile() in PyTorch: {seen}; in a whole run: {in_whole_run}")
    assert in_whole_run > 100
    assert {*seen["train"], *seen["their_train"]} == {in_whole_run}
    # 5 replays of 10 kernels, which the workload makes 7 times.
    assert {*seen["graph"], seen["counted_graph"], seen["their_graph"]} == {50}
    assert seen["sum"] == 7
    assert seen["read"] == [pytest.approx(1, rel=0.05)] * 2
    assert seen["line"] == "train"
    assert "another profiler" in seen["refusal"]


def test_jax_has_the_same_kernels_in_a_block_a_whole_run_and_torchs_profiler(lab, figure):
    seen, in_whole_run = run_both_ways(lab, "jax_api", ["jax", "torch"])
    figure(f"profile() in JAX: {seen}; in a whole run: {in_whole_run}")
    assert in_whole_run > 20
    assert {*seen["train"], *seen["their_train"]} == {in_whole_run}
