"""A program is not on PATH, or not in the environment that a runner such as `uv run` selects."""

from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.memory.gate import probes
from remind.memory.gate.cause import QUOTE, WORD, Cause
from remind.memory.gate.dependencies import Dependency, environment_of
from remind.memory.gate.failures import Failure
from remind.memory.gate.fix_candidate import FixCandidate, is_typo
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace

NOT_FOUND = (
    rf"(?m)(?:^|: ){WORD}: (?:command )?not found\s*$",
    rf"command not found: {WORD}",
    rf"(?:failed to run command|env:|Failed to spawn:) {QUOTE}?{WORD}",
)


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    context = command.context
    for launcher in command.launchers[:1]:
        yield Dependency(
            "program",
            launcher,
            launcher,
            context.environment,
            launcher,
            generic_call="" if command.runner else launcher,
        )
    name = command.words[0]
    if "/" in name:  # A path is not looked up, so it can only be a missing file.
        return
    if command.runner or "PATH" in command.variables:
        yield Dependency("tool", name, name, (environment_of(command), context.cwd), name)
    else:
        # A missing test runner or compiler matters only to the projects that use it.
        generic = "" if fx.is_check(command) else name
        yield Dependency("program", name, name, context.environment, name, generic_call=generic)


def probe(workspace: Workspace, dependency: Dependency, error: str) -> str | None:
    return None if workspace.knows(dependency.subject) else ""


def is_fix(candidate: FixCandidate) -> bool:
    corrects_typo = is_typo(candidate.old_program, candidate.new_program)
    if corrects_typo and candidate.keeps_operands():
        return True
    return candidate.reruns_program() or candidate.reads_with_alternative()


def is_fixed_by_install(failure: Failure, install: SimpleCommand) -> bool:
    return not fx.installs_into_project(install)


NOT_ON_PATH = Cause(
    name="program",
    priority=110,
    blames="program",
    reason="{name} is still not on PATH.",
    dependencies=dependencies,
    patterns=NOT_FOUND,
    probe=probe,
    invalidated_by=(fx.PACKAGES_INSTALLED,),
    is_fixed_by_install=is_fixed_by_install,
    is_fix=is_fix,
    is_about_program=True,
    installable=True,
)
NOT_IN_ENVIRONMENT = Cause(
    name="tool",
    priority=110,
    blames="tool",
    reason="{name} has not been installed there since.",
    dependencies=dependencies,
    patterns=(
        *NOT_FOUND,
        "could not determine executable to run",
        rf"Command {QUOTE}{WORD}{QUOTE} not found",
    ),
    probe=probes.installation,
    invalidated_by=(fx.PACKAGES_INSTALLED, "pyproject.toml"),
    is_fix=FixCandidate.reruns_program,
    is_about_program=True,
    installable=True,
)
CAUSES = [NOT_ON_PATH, NOT_IN_ENVIRONMENT]
