"""A site profiles every job, and whatever a user asks for comes first."""

import pytest

pytestmark = pytest.mark.fake_only

SITE = {"GPU_PROFILE": None, "GPU_PROFILE_SITE": "site/%p.jsonl"}


def under_site(lab, **variables):
    return lab.steps("launch=5 sync", env=SITE | variables, loading="preload").finish()


@pytest.mark.parametrize(
    "others", [{}, {"PROFILE_CONFIG": "prod", "PROFILE_LOG": "app.log", "PROFILE": "release"}]
)
def test_a_job_that_asks_for_nothing_is_sampled_in_silence(lab, others):
    run = under_site(lab, **others)
    assert (run.stderr, lab.files()) == ("", [f"site/{run.pid}.jsonl"])
    assert lab.log(lab.files()[0]).summarised() == 5


def test_a_user_can_opt_out(lab):
    under_site(lab, GPU_PROFILE="0")
    assert lab.files() == []


def test_a_user_who_switches_profiling_on_gets_a_full_log_of_their_own(lab):
    assert len(under_site(lab, GPU_PROFILE="1").log.kernels) == 5


def test_the_old_profilers_switch_gets_its_log(lab):
    assert under_site(lab, CUDA_PROFILE="1").messages == ["5 kernels logged in cuda_profile_0.log"]


@pytest.mark.parametrize("name", ["gpu_profile.ini", "mine.ini"])
def test_a_users_config_takes_the_place_of_the_sites(lab, name):
    lab.write(name, "[log]\npath = mine.jsonl\n")
    under_site(lab, GPU_PROFILE_CONFIG=name if name == "mine.ini" else None)
    assert len(lab.log("mine.jsonl").kernels) == 5


def test_run_gets_a_full_log(lab):
    env = SITE | {"LD_PRELOAD": lab.library}
    lab.tool("run", "--log", "run.jsonl", lab.program("steps"), "launch=5", "sync", env=env)
    assert (lab.files(), len(lab.log("run.jsonl").kernels)) == (["run.jsonl"], 5)
