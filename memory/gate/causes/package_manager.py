"""The project or the system refuses installations by this package manager."""

from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.memory.gate import probes
from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import Dependency, as_project_command, environment_of
from remind.memory.gate.parsed_action import ParsedAction

IRRELEVANT_FLAGS = ("-q", "-U", "--quiet", "--upgrade")


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    project = as_project_command(command)
    if project and project.installs:
        flags = [flag for flag in command.flags if flag not in IRRELEVANT_FLAGS]
        scope = (environment_of(command), flags)
        yield Dependency("manager", command.program, command.words[0], scope, "package.json")


WRONG_PACKAGE_MANAGER = Cause(
    name="package manager",
    priority=150,
    blames="manager",
    reason="{name} is still not the way to install here.",
    dependencies=dependencies,
    patterns=(
        "externally-managed-environment",
        "This project is configured to use",
        "EUNSUPPORTEDPROTOCOL",
        r"Use \"\w+ install\" for installation",
    ),
    probe=probes.named_files,
    invalidated_by=(fx.UNNAMED_FILES_WRITTEN,),
    is_about_program=True,
)
CAUSES = [WRONG_PACKAGE_MANAGER]
