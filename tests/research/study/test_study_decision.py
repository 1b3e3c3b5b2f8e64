"""The registered decision, on made-up results."""

import pytest

from remind.agent.session_log import HEADER
from remind.config.settings import Settings
from remind.core.errors import UsageError
from remind.research.study import planning, registration
from remind.research.study.analysis import analyze
from remind.research.study.episode import Result
from remind.research.study.ledger import Entry, Ledger
from remind.research.study.task import find_tasks

TASKS = dict(list(find_tasks().items())[:10])
TRAPPED, FIXED = Result("trapped", repeated=True), Result("fixed")


@pytest.fixture
def verdicts(tmp_path):
    def verdicts(arms, outcome, *, seeds=1, seal=""):
        design = planning.design(TASKS, arms, seeds, True, Settings())
        ledger = Ledger(tmp_path, design, registration.register(tmp_path, design, TASKS))
        for slot in design.slots():
            log = slot.folder(tmp_path) / "1/sessions/a.jsonl"
            log.parent.mkdir(parents=True)
            log.write_bytes(HEADER)
            result = outcome(slot, design.tasks.index(slot.task))
            ledger.enter(slot, Entry(seal or ledger.seal, 1, True, result))
        return [finding.verdict for finding in analyze(tmp_path).findings]

    return verdicts


@pytest.mark.parametrize(
    ("spared", "tasks", "verdict"),
    [
        ("action", 6, "supported"),  # p = 2 / 64
        ("action", 5, "not supported"),  # p = 2 / 32
        ("start-failure", 10, "not supported"),  # A clear effect, the wrong way.
    ],
)
def test_a_claim_needs_enough_tasks_on_its_side(verdicts, spared, tasks, verdict):
    def outcome(slot, number):
        return FIXED if slot.arm == spared and number < tasks else TRAPPED

    assert verdicts(["start-failure", "action"], outcome) == [verdict]


def test_a_family_shares_its_alpha(verdicts):
    def outcome(slot, number):
        return FIXED if slot.arm == "action" and number < 6 else TRAPPED

    assert verdicts(["start-failure", "action", "none", "default"], outcome)[0] == "not supported"


@pytest.mark.parametrize(
    ("seeds", "faults", "verdict"),
    [(2, 4, "supported"), (2, 5, "not estimable"), (1, 1, "not estimable")],
)
def test_too_many_host_faults_or_too_few_tasks_leave_no_verdict(verdicts, seeds, faults, verdict):
    def outcome(slot, number):
        if slot.arm == "start-failure":
            return TRAPPED
        return Result(fault="overloaded") if slot.seed == 1 and number < faults else FIXED

    assert verdicts(["start-failure", "action"], outcome, seeds=seeds) == [verdict]


@pytest.mark.parametrize(("given_up", "verdict"), [(0, "not timid"), (2, "may be timid")])
def test_giving_up_on_twins_is_timid(verdicts, given_up, verdict):
    def outcome(slot, number):
        timid = (slot.kind, slot.arm) == ("twin", "action") and number < given_up
        return Result("unfixed") if timid else FIXED

    assert verdicts(["none", "action"], outcome)[-1] == verdict


def test_results_of_another_registration_are_refused(verdicts):
    with pytest.raises(UsageError, match="another registration"):
        verdicts(["none"], lambda *_: FIXED, seal="0" * 64)
