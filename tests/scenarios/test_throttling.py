"""Throttling, which only the simulated GPU does on request."""

import pytest

pytestmark = pytest.mark.fake_only

POWER_AND_HEAT = 0x44


@pytest.mark.parametrize("reasons", [POWER_AND_HEAT, 0])
def test_a_gpu_that_is_held_at_half_its_clock_is_a_finding(lab, reasons):
    run = lab.steps("grid=1000 slow=50 sync ask", env={"FAKE_CUDA_THROTTLE": reasons})
    run.wait_for_log(lambda log: log.of("health"))
    text = lab.findings(run.answer().finish().log_path).get("throttled")
    if reasons:
        assert "(power, thermal)" in text
        assert "990 MHz of 1,980" in text
    else:
        assert text is None


def test_a_gpu_that_will_not_say_is_not_reported_as_unthrottled(lab):
    env = {"FAKE_CUDA_FAIL": "nvmlDeviceGetCurrentClocksThrottleReasons=3"}
    run = lab.steps("launch=1 sync ask", env=env)
    run.wait_for_log(lambda log: log.of("health"))
    result = lab.report(run.answer().finish().log_path)
    assert result["health"][0]["throttled"] is None
    assert "throttling" in [each["code"] for each in result["missing"]]
