"""A script is run by an interpreter that is missing or cannot understand it."""

from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.memory.gate import probes
from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import Dependency, environment_of, path_dependency, script_of
from remind.memory.gate.fix_candidate import FixCandidate
from remind.memory.gate.parsed_action import ParsedAction


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    if script := script_of(command):
        scope = (command.words[0], command.flags, environment_of(command))
        yield path_dependency("interpreter", script, command.context.resolve(script), scope)


WRONG_INTERPRETER = Cause(
    name="interpreter",
    priority=140,
    blames="interpreter",
    reason="{name} is unchanged, and would be run in the same way.",
    dependencies=dependencies,
    patterns=(
        "bad interpreter",
        "cannot execute: required file not found",
        "Exec format error",
        r"\[\[: not found",
        "Bad substitution",
        "Illegal option -o pipefail",
        r"\d: Syntax error: \"\(\" unexpected",
        r"\d: (?:source|declare|function): not found",
        "ERR_UNKNOWN_FILE_EXTENSION",
        "attempted relative import with no known parent package",
    ),
    probe=probes.named_files,
    invalidated_by=(fx.PACKAGES_INSTALLED, fx.UNNAMED_FILES_WRITTEN, "package.json"),
    is_fix=FixCandidate.reruns_dependency,
    may_depend_on_how_it_started=True,
)
CAUSES = [WRONG_INTERPRETER]
