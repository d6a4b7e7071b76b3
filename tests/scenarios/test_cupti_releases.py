"""Tracing with CUPTIs that are older or newer than the driver, and on a MIG instance."""

import pytest

pytestmark = pytest.mark.fake_only

CUPTI_12_9 = {"FAKE_CUDA_CUPTI_VERSION": 28}
# The id of the last function of CUDA 12.1's driver.
LAST_CALLBACK = 711


def test_a_cupti_that_names_functions_which_the_driver_lacks_still_traces(lab):
    run = lab.run("cases", "launch", 10, env={"FAKE_CUDA_LAST_CALLBACK": LAST_CALLBACK})
    assert len(run.log.timed_kernels) == 10
    assert run.log.notes == []


def test_a_refused_callback_of_a_launch_is_not_passed_over(lab):
    run = lab.run("cases", "launch", 10, env={"FAKE_CUDA_LAST_CALLBACK": 300})
    assert run.log.note_codes == ["tracing_failed"]


def test_before_13_0_one_threads_hang_holds_back_no_others_work(lab):
    run = lab.steps("hang background ask", env=CUPTI_12_9).wait_until_ready()
    log = run.wait_for_log(lambda log: log.of("unfinished") and log.timed_kernels)
    assert [line["name"] for line in log.of("unfinished")] == ["wait_for_flag"]


def test_a_mig_instance_has_its_own_uuid_and_the_sensors_of_its_gpu(lab):
    run = lab.steps("launch=1 sync ask", env={"FAKE_CUDA_MIG": 1})
    log = run.wait_for_log(lambda log: log.of("health"))
    assert log.only("device")["uuid"].startswith("MIG-f0f0f0f0-f0f0-f0f0-f0f0-f0f0")
    assert log.of("health")[0]["sm_mhz"] == 1980
