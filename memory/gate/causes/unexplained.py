"""No other cause explains the failure, so it is expected to recur until something changes."""

from remind.bash import effects as fx
from remind.memory.gate import probes
from remind.memory.gate.action_result import ActionResult
from remind.memory.gate.cause import ANY_CHANGE, Cause, Repeat
from remind.memory.gate.causes.habit import HABIT, persists_despite_changes
from remind.memory.gate.dependencies import WHOLE_ACTION
from remind.memory.gate.fix_candidate import FixCandidate

HABIT_STREAK = 3


def detect(result: ActionResult) -> str:
    return result.error


def on_repeat(repeat: Repeat) -> Cause | None:
    """Return `HABIT`, the cause of a command that fails whatever changes, once that is evident.

    Tests and builds are exempt, because they are expected to fail while work goes on.
    """
    if repeat.streak < HABIT_STREAK or any(map(fx.is_check, repeat.action.commands)):
        return None
    return HABIT if persists_despite_changes(repeat) else None


UNEXPLAINED = Cause(
    name="unchanged",
    priority=1000,
    blames=WHOLE_ACTION,
    reason="Nothing in the repository has changed since.",
    stage="fallback",
    detect=detect,
    probe=probes.whole_repository,
    invalidated_by=ANY_CHANGE,
    is_fix=FixCandidate.reruns_whole_command,
    may_depend_on_how_it_started=True,
    may_show_edits_were_wrong=True,
    on_repeat=on_repeat,
)
CAUSES = [UNEXPLAINED]
