"""Each release of CUPTI has habits of its own, which the simulation copies."""

import pytest
from counted import BLOCKS_COUNTER, counting, cupti, either_replay, values

pytestmark = pytest.mark.fake_only

SAMPLING = {"GPU_PROFILE_SAMPLING_INTERVAL": "1ms"}


@either_replay
@pytest.mark.parametrize("release", ["12.6", "12.9", "13.0"])
def test_counts_are_exact_and_the_uncounted_are_timed(lab, release, extra):
    env = cupti(release) | counting(BLOCKS_COUNTER, *extra, kernels="!empty")
    run = lab.run("counters", "mixed", env=env)
    assert run.log.process["cupti_version"] == release
    assert values(run) == [1, None, None, 2, None, None, 3, None, None]
    assert len(run.log.timed_kernels) == 9


def test_with_12_6_copies_shift_no_counts_even_without_replay(lab):
    run = lab.run("counters", "between_copies", env=cupti("12.6") | counting(BLOCKS_COUNTER))
    assert values(run) == [1, 2, 3, 4]


@pytest.mark.parametrize("wanted", [counting(BLOCKS_COUNTER), SAMPLING], ids=["launch", "time"])
def test_before_12_6_launches_are_timed_and_the_release_is_named(lab, wanted):
    run = lab.run("counters", "shapes", env=cupti("12.4") | wanted)
    assert len(run.log.timed_kernels) == 3
    assert run.log.note_codes == ["counters_too_old"]
    assert "this is CUPTI 12.4" in run.stderr


def test_12_6_samples_whatever_headers_we_were_built_with(lab):
    run = lab.run("counters", "known_copy", env=cupti("12.6") | SAMPLING)
    assert run.log.of("sample") != []


def test_a_metric_that_a_chip_spells_otherwise_costs_no_later_one(lab):
    if lab.tool("metrics", "--chip", "GB202", "dram__bytes", status=None).status != 0:
        pytest.skip("this CUPTI is older than the chip")
    run = lab.run("counters", "known_copy", env=SAMPLING | {"FAKE_CUDA_CHIP": "GB202"})
    sampled = {line["name"]: line["expression"] for line in run.log.of("counter")}
    assert sampled["dram_read_bytes"] == "dram__bytes_op_read.sum"
    assert sampled["dram_write_bytes"] == "dram__bytes_op_write.sum"
    assert run.log.of("sample") != []
