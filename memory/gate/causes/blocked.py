"""The sandbox refused the action."""

from remind.bash import effects as fx
from remind.memory.gate import probes
from remind.memory.gate.action_result import ActionResult
from remind.memory.gate.cause import ANY_CHANGE, Cause
from remind.memory.gate.dependencies import WHOLE_ACTION, Dependency
from remind.memory.gate.fix_candidate import FixCandidate
from remind.memory.workspace import Workspace


def detect(result: ActionResult) -> str | None:
    return result.error if result.outcome.ending == "blocked" else None


def detect_in_project_code(result: ActionResult) -> str | None:
    error = detect(result)
    return error if error is not None and result.runs_project_code else None


def probe(workspace: Workspace, dependency: Dependency, error: str) -> str | None:
    shell = workspace.shell
    if not shell or not shell.confined:
        return None
    return f"{shell.network} {probes.named_files(workspace, dependency, '')}"


BLOCKED = Cause(
    name="blocked",
    priority=10,
    blames=WHOLE_ACTION,
    reason="The sandbox refused it, and its rules have not changed.",
    stage="ending",
    detect=detect,
    probe=probe,
    invalidated_by=(fx.NEW_TURN,),
    is_fix=FixCandidate.reruns_whole_command,
)
# The project's code may be what was refused, so a rerun is reasonable after any change.
BLOCKED_CHECK = BLOCKED._replace(
    name="blocked check",
    reason="The sandbox refused it, and nothing has changed.",
    detect=detect_in_project_code,
    probe=probes.whole_repository,
    invalidated_by=ANY_CHANGE,
)
CAUSES = [BLOCKED_CHECK, BLOCKED]
