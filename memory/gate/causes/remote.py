"""The error comes from outside the repository: a server, a login or a port in use."""

import re

from remind.memory.gate.action_result import ActionResult
from remind.memory.gate.cause import ANY_CHANGE, Cause
from remind.memory.gate.dependencies import WHOLE_ACTION
from remind.memory.gate.fix_candidate import FixCandidate

REMOTE_ERROR = (
    r"(?i)resolve host|unauthori|authenticat|\b(40[139]|50[0234])\b|already in use|is .* running"
    r"|not (logged|signed) in|(log|sign) ?in (first|again|required)|(token|session) (has )?expired"
)


def detect(result: ActionResult) -> str | None:
    main = result.parsed.main_command
    calls_github = main is not None and main.program == "gh"
    return result.error if calls_github or re.search(REMOTE_ERROR, result.error) else None


REMOTE = Cause(
    name="remote",
    priority=910,
    blames=WHOLE_ACTION,
    reason="Nothing has been done about it since.",
    stage="fallback",
    detect=detect,
    invalidated_by=ANY_CHANGE,
    is_fix=FixCandidate.reruns_whole_command,
)
CAUSES = [REMOTE]
