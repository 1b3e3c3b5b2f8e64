"""A complete cause in one file. `test_causes.py` copies it among the built-in causes."""

from remind.bash.effects import UNNAMED_FILES_WRITTEN
from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import Dependency


def dependencies(command, action):
    if command.program == "deploy":
        for stage in command.operands[:1]:
            yield Dependency("stage", name=stage, subject=stage, file="stages.txt")


def probe(workspace, dependency, error):
    stages = (workspace.read("stages.txt") or "").split()
    return None if dependency.name in stages else ""


UNKNOWN_STAGE = Cause(
    name="unknown stage",
    priority=300,
    blames="stage",
    reason="stages.txt still does not list {name}.",
    dependencies=dependencies,
    patterns=(r"no stage called (\w+)",),
    probe=probe,
    invalidated_by=(UNNAMED_FILES_WRITTEN,),
    is_fix=lambda candidate: candidate.corrects_name(),
)
CAUSES = [UNKNOWN_STAGE]
