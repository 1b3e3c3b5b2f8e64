"""The registered decision, on made-up results."""

import pytest

from remind.agent.session_log import LOG_HEADER
from remind.config.settings import Settings
from remind.core.errors import UsageError
from remind.research.study import planning, registration
from remind.research.study.analysis import analyze
from remind.research.study.episode import EpisodeResult
from remind.research.study.episode_store import EpisodeRecord, EpisodeStore
from remind.research.study.task import find_tasks

TASKS = dict(list(find_tasks().items())[:10])
TRAPPED, FIXED = EpisodeResult("trapped", repeated=True), EpisodeResult("fixed")


@pytest.fixture
def verdicts(tmp_path):
    def verdicts(arms, outcome, *, seeds=1, digest=""):
        design = planning.design(TASKS, arms, seeds, True, Settings())
        registered = registration.register(tmp_path, design, TASKS)
        store = EpisodeStore(tmp_path, design, digest or registered)
        for episode_id in design.episode_ids():
            log = episode_id.folder(tmp_path) / "1/sessions/a.jsonl"
            log.parent.mkdir(parents=True)
            log.write_bytes(LOG_HEADER)
            result = outcome(episode_id, design.tasks.index(episode_id.task))
            store.save(episode_id, EpisodeRecord(1, True, result))
        return [finding.verdict for finding in analyze(tmp_path).findings]

    return verdicts


@pytest.mark.parametrize(
    ("better_arm", "tasks", "verdict"),
    [
        ("action", 6, "supported"),  # p = 2 / 64
        ("action", 5, "not supported"),  # p = 2 / 32
        ("start-failure", 10, "not supported"),  # A clear effect, the wrong way.
    ],
)
def test_a_claim_needs_enough_supporting_tasks(verdicts, better_arm, tasks, verdict):
    def outcome(episode_id, number):
        return FIXED if episode_id.arm == better_arm and number < tasks else TRAPPED

    assert verdicts(["start-failure", "action"], outcome) == [verdict]


def test_a_family_shares_its_alpha(verdicts):
    def outcome(episode_id, number):
        return FIXED if episode_id.arm == "action" and number < 6 else TRAPPED

    assert verdicts(["start-failure", "action", "none", "default"], outcome)[0] == "not supported"


@pytest.mark.parametrize(
    ("seeds", "errors", "verdict"),
    [(2, 4, "supported"), (2, 5, "not estimable"), (1, 1, "not estimable")],
)
def test_too_many_infrastructure_errors_or_too_few_tasks_leave_no_verdict(
    verdicts, seeds, errors, verdict
):
    def outcome(episode_id, number):
        if episode_id.arm == "start-failure":
            return TRAPPED
        return (
            EpisodeResult(error="overloaded") if episode_id.seed == 1 and number < errors else FIXED
        )

    assert verdicts(["start-failure", "action"], outcome, seeds=seeds) == [verdict]


@pytest.mark.parametrize(("given_up", "verdict"), [(0, "not timid"), (2, "may be timid")])
def test_giving_up_on_twins_is_timid(verdicts, given_up, verdict):
    def outcome(episode_id, number):
        timid = (episode_id.kind, episode_id.arm) == ("twin", "action") and number < given_up
        return EpisodeResult("unfixed") if timid else FIXED

    assert verdicts(["none", "action"], outcome)[-1] == verdict


def test_results_of_another_registration_are_refused(verdicts):
    with pytest.raises(UsageError, match="another registration"):
        verdicts(["none"], lambda *_: FIXED, digest="0" * 64)
