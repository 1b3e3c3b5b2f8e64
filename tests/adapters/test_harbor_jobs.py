import json

import pytest

from remind.core.errors import UsageError
from remind.research.study.harbor_jobs import compare


def trial(task, reward, *, exception=None, valid=True, model="m", **fields):
    return {
        "schema_version": 1,
        "task_name": task,
        "task_checksum": task,
        "config": {"agent": {"model_name": model, "kwargs": {"memory.gate": False}}},
        "agent_info": {"name": "remind"},
        "agent_result": {"n_input_tokens": 900, "n_output_tokens": 100, "cost_usd": None},
        "verifier_result": {"rewards": {"reward": reward}},
        "exception_info": exception and {"exception_type": exception},
        "reward_valid": valid,
    } | fields


@pytest.fixture
def job(tmp_path):
    def write(name, *trials):
        for number, result in enumerate(trials):
            (folder := tmp_path / name / str(number)).mkdir(parents=True)
            text = result if isinstance(result, str) else json.dumps(result)
            (folder / "result.json").write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def baseline(job):
    return job("baseline", trial("a", 0), trial("b", 0), trial("c", 1))


def test_tasks_have_equal_weight_however_many_attempts_they_had(job, baseline):
    attempts = [trial("a", 1), trial("a", 1), trial("a", 0), trial("a", 0)]
    report = compare(job("job", *attempts, trial("b", 1), trial("c", 1)), baseline)
    assert "| reward | 3 | 83.3% | 33.3% | +50.0% | +0.0% to +100.0% | 0.5000 |" in report
    assert "| tokens | 3 | 1,000 | 1,000 | +0 |" in report
    assert "`remind m memory.gate=false`. 6 of 6 trials scored." in report
    assert "cost" not in report


def test_a_timeout_counts_and_a_server_error_does_not(job, baseline):
    late = trial("b", 0, exception="AgentTimeoutError")
    lost = trial("c", 0, exception="UnknownApiError", valid=False, verifier_result=None)
    report = compare(job("job", trial("a", 1), late, lost, trial("d", 1)), baseline)
    assert "| reward | 2 | 50.0% | 0.0% |" in report
    assert "3 of 4 trials scored; 1 ended in AgentTimeoutError; 1 ended in UnknownApi" in report
    assert "Excluded, because not scored in both jobs: c, d." in report


def test_a_task_that_changed_between_the_jobs_is_named(job, baseline):
    report = compare(job("job", trial("a", 1, task_checksum="new"), trial("b", 1)), baseline)
    assert "**Not the same files** in every trial: a." in report


def test_an_only_reward_may_have_any_name_and_an_agent_may_report_nothing(job, baseline):
    other = {"verifier_result": {"rewards": {"accuracy": 1}}, "agent_result": None}
    report = compare(job("job", trial("a", 0, **other), trial("b", 0, **other)), baseline)
    assert "| reward | 2 | 100.0% | 0.0% |" in report


@pytest.mark.parametrize(
    ("trials", "error"),
    [
        ([], "is not a Harbor job"),
        (["{"], "cannot be read as a Harbor trial"),
        (["[]"], "cannot be read as a Harbor trial"),
        ([trial("a", 1, schema_version=2)], "newer Harbor"),
        ([trial("a", 1), trial("b", 1, model="other")], "mixes agents"),
        ([trial("a", 1), trial("z", 1)], "1 scored task in common"),
        ([trial("a", float("nan")), trial("b", 1)], "1 scored task in common"),
        ([trial("a", 1, verifier_result={"rewards": {"x": 1, "y": 0}})], "none is named reward"),
    ],
)
def test_what_cannot_be_compared_is_refused(job, baseline, trials, error):
    with pytest.raises(UsageError, match=error):
        compare(job("job", *trials), baseline)
