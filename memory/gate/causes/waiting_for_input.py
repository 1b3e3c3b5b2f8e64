"""The command waited for keyboard input, which an agent cannot give."""

from remind.memory.gate import probes
from remind.memory.gate.action_result import ActionResult
from remind.memory.gate.cause import ANY_CHANGE, Cause
from remind.memory.gate.dependencies import MAIN_COMMAND
from remind.memory.gate.fix_candidate import FixCandidate

PYTHON_END_OF_INPUT = "EOFError: EOF when reading a line"


def detect(result: ActionResult) -> str | None:
    input_ran_out = not result.outcome.ok and result.output.rstrip().endswith(PYTHON_END_OF_INPUT)
    return "waited for input" if result.outcome.ending == "input" or input_ran_out else None


def detect_in_check(result: ActionResult) -> str | None:
    error = detect(result)
    return error if error and result.runs_check else None


INPUT = Cause(
    name="input",
    priority=20,
    blames=MAIN_COMMAND,
    reason="It would again wait for a keyboard that it does not have.",
    stage="ending",
    detect=detect,
    probe=probes.named_files,
    is_fix=FixCandidate.reruns_whole_command,
)
# The code under test may be what waits, so a rerun is reasonable after any change.
WAITING_CHECK = INPUT._replace(
    name="waiting check",
    detect=detect_in_check,
    probe=probes.whole_repository,
    invalidated_by=ANY_CHANGE,
)
CAUSES = [WAITING_CHECK, INPUT]
