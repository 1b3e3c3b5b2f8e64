"""A tool that reads or edits a file failed. Only an immediate retry is sure to fail again."""

from remind.bash import effects as fx
from remind.memory.gate.action_result import ActionResult
from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import WHOLE_ACTION
from remind.memory.gate.fix_candidate import FixCandidate


def detect(result: ActionResult) -> str | None:
    return result.error_in_first_line if result.parsed.action.path else None


FILE_TOOL_ERROR = Cause(
    name="just now",
    priority=900,
    blames=WHOLE_ACTION,
    reason="Nothing has happened since.",
    stage="fallback",
    detect=detect,
    invalidated_by=(fx.ANY_ACTION, fx.NEW_TURN),
    is_fix=FixCandidate.reruns_whole_command,
)
CAUSES = [FILE_TOOL_ERROR]
