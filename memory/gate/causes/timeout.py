"""The command did not finish within its time limit."""

from remind.memory.gate import probes
from remind.memory.gate.action_result import TIMED_OUT, ActionResult
from remind.memory.gate.cause import ANY_CHANGE, Cause, Repeat
from remind.memory.gate.causes.habit import HABIT, persists_despite_changes
from remind.memory.gate.dependencies import MAIN_COMMAND
from remind.memory.gate.fix_candidate import FixCandidate


def detect(result: ActionResult) -> str | None:
    main, outcome = result.parsed.main_command, result.outcome
    if not main or result.parsed.is_polling:
        return None
    # A command with a limit of its own, such as `timeout 5 ./server`, is meant to reach it.
    has_timeout_status = outcome.exit_code == TIMED_OUT and not main.launchers
    return "timed out" if outcome.ending == "timeout" or has_timeout_status else None


def detect_in_project_code(result: ActionResult) -> str | None:
    error = detect(result)
    return error if error and result.runs_project_code else None


def on_repeat(repeat: Repeat) -> Cause | None:
    """A second timeout, after changes, shows that the limit is too short."""
    return HABIT if repeat.streak >= 2 and persists_despite_changes(repeat) else None


TIMEOUT = Cause(
    name="timeout",
    priority=30,
    blames=MAIN_COMMAND,
    reason="It is the same command with the same time limit.",
    stage="ending",
    detect=detect,
    probe=probes.named_files,
    is_fix=FixCandidate.reruns_whole_command,
)
# The project's code may be what is slow, so a rerun is reasonable after any change.
SLOW_CHECK = TIMEOUT._replace(
    name="slow check",
    reason="Nothing has changed, and the time limit is the same.",
    detect=detect_in_project_code,
    probe=probes.whole_repository,
    invalidated_by=ANY_CHANGE,
    on_repeat=on_repeat,
)
CAUSES = [SLOW_CHECK, TIMEOUT]
