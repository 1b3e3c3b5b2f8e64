"""A program fails when it is started in one way, and does the same job when started in another.

No output shows these causes. program_lessons.py stores them when it sees both outcomes.
"""

import posixpath
import shlex
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.bash.traits import Trait
from remind.memory.gate import probes
from remind.memory.gate.cause import Cause
from remind.memory.gate.causes.unknown_argument import names_program
from remind.memory.gate.dependencies import Dependency, launch_of, script_of
from remind.memory.gate.parsed_action import ParsedAction

LAUNCH = "launch"  # The kind of dependency.


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    if not fx.is_read_only(command):
        launch, job = shlex.join(launch_of(command)), _kind_of_job(command)
        generic = f"{launch} FILE{job}" if job.startswith(".") else f"{launch} {job}".strip()
        scope = (job, command.context.environment)
        yield Dependency(LAUNCH, launch, launch, scope, generic_call=generic)


def _kind_of_job(command: SimpleCommand) -> str:
    """Return the extension of the script that an interpreter runs, or a subcommand, or ""."""
    script = script_of(command)
    if script and script != command.words[0]:
        return posixpath.splitext(script)[1]
    if programs.lookup(command.program).has(
        Trait.SUBCOMMANDS, Trait.NESTED_SUBCOMMANDS, Trait.TASK_RUNNER
    ):
        return " ".join(command.operands[: 2 if command.operands[:1] == ["run"] else 1])
    return ""


def apply_fix(fix: str, command: SimpleCommand) -> str:
    """A fix of these causes is one simple command, whose launch replaces that of `command`."""
    fixed = ParsedCommand(fix, ShellContext()).commands
    old = " ".join(launch_of(command))
    if len(fixed) != 1 or not command.source.startswith(old):
        return ""
    new = " ".join(launch_of(fixed[0]))
    # The words are not quoted, so they must be spelled as they were in the fix.
    return new + command.source.removeprefix(old) if fix.startswith(new) else ""


# Such as `pytest`, where `PYTHONPATH=src pytest` or `uv run pytest` works.
WRONG_LAUNCH = Cause(
    name="launch",
    priority=800,
    blames=LAUNCH,
    reason="`{name}` failed where another way of starting it worked, and it has not changed.",
    dependencies=dependencies,
    stage="fallback",
    probe=probes.installation,
    invalidated_by=(fx.PACKAGES_INSTALLED, "pyproject.toml", "conftest.py", "pytest.ini"),
    apply_fix=apply_fix,
    is_about_program=True,
)
# Such as `python`, where `python3` works.
WRONG_VERSION = WRONG_LAUNCH._replace(
    name="program version",
    reason="`{name}` failed where another version of it worked, and it is still the same program.",
    probe=probes.program,
    invalidated_by=(fx.PACKAGES_INSTALLED,),
    is_fixed_by_install=names_program,
)
CAUSES = [WRONG_LAUNCH, WRONG_VERSION]
