"""A tool is run in a directory that has no project for it, such as git outside a repository."""

import os
from collections.abc import Iterator

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import SimpleCommand
from remind.memory.gate.cause import Cause
from remind.memory.gate.dependencies import (
    Dependency,
    as_project_command,
    script_of,
)
from remind.memory.gate.fix_candidate import (
    FixCandidate,
)
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.workspace import Workspace

# Only some subcommands of these tools need a project, so each subcommand is tracked separately.
TRACKED_BY_SUBCOMMAND = ("go", "uv")


def dependencies(command: SimpleCommand, action: ParsedAction) -> Iterator[Dependency]:
    project = as_project_command(command)
    if not project or not project.project_file:
        return
    tool, subcommand = project.tool, project.subcommand
    installs_by_name = project.installs and len(project.operands) > 1 and tool != "git"
    runs_one_file = tool == "go" and bool(script_of(command))
    works_anywhere = (
        installs_by_name or runs_one_file or subcommand in programs.SUBCOMMANDS_WITHOUT_PROJECT
    )
    only_prints_usage = not subcommand and tool != "make"
    if not (works_anywhere or only_prints_usage):
        scope = (tool, subcommand if tool in TRACKED_BY_SUBCOMMAND else "")
        yield Dependency("project", tool, project.folder, scope, project.project_file)


def probe(workspace: Workspace, dependency: Dependency, error: str) -> str | None:
    tool, start = dependency.name, workspace.path(dependency.subject)
    folders = [start] if tool == "make" else [start, *start.parents]
    files = [folder / name for folder in folders for name in programs.PROJECT_FILES[tool]]
    return None if any(map(os.path.exists, files)) else ""


MISSING_PROJECT = Cause(
    name="project",
    priority=160,
    blames="project",
    reason="There is still no project for {name} in this directory.",
    dependencies=dependencies,
    patterns=(
        "not a git repository",
        "go.mod file not found",
        "does not contain main module",
        "cannot find main module",
        "could not find `Cargo.toml`",
        "no makefile found",
        "No justfile found",
        r"(?i)(?:could not|couldn't) find a package\.json|No package\.json",
        r"ENOENT[^\n]{0,300}package\.json",
        "ERR_PNPM_NO_(?:IMPORTER_MANIFEST|PKG_MANIFEST)",
        "(?:No|could not find a) `?pyproject.toml",
    ),
    probe=probe,
    invalidated_by=(fx.PROJECT_CREATED,),
    is_fix=FixCandidate.reruns_program,
)
CAUSES = [MISSING_PROJECT]
