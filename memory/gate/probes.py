"""The probes that several causes share. A probe checks whether a failure's cause still holds.

It is given the workspace, the blamed dependency and the stored error. It returns None if the cause
is visibly gone. Otherwise it returns a stamp of whatever could fix the failure, and the cause holds
for as long as that stamp equals the one taken at the failure.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path

from remind.bash import programs
from remind.core.paths import git_dirs
from remind.memory.gate.dependencies import MAX_PATH_LENGTH, Dependency
from remind.memory.workspace import Workspace

Probe = Callable[[Workspace, Dependency, str], str | None]

MANIFESTS = ("pyproject.toml", "uv.lock", "package.json", "node_modules", "node_modules/.bin")
# Git replaces a ref by renaming, so its folder shows the change.
GIT_RECORDS = ("*HEAD", "index*", "config*", "packed-refs", "refs/**", "reftable", "hooks/*")


def whole_repository(workspace: Workspace, dependency: Dependency, error: str) -> str | None:
    """Stamp every file, network access, the variables that the error names, and git's records."""
    state = workspace.state()
    if state is None:
        return None
    names = sorted(set(re.findall(r"[A-Z][A-Z0-9_]{2,}", error)))
    variables = [name for name in names if workspace.environ.get(name)]
    folders = {*git_dirs(workspace.root)} if _runs(dependency, "git") else ()
    records = (path for folder in folders for glob in GIT_RECORDS for path in folder.glob(glob))
    network = workspace.shell.network if workspace.shell else True
    return f"{state} {workspace.stamp(records)} {variables} {network}{workspace.grants}"


def named_files(workspace: Workspace, dependency: Dependency, error: str) -> str:
    """Stamp grants, the program, its project file, and the files that command or error name."""
    command = dependency.command
    if not command:
        return ""
    words = [*command.words, *re.findall(r"[\w./~-]+", error)]
    words += programs.PROJECT_FILES.get(command.program, ())
    names = [word for word in words if len(word) < MAX_PATH_LENGTH]
    paths = [workspace.path(command.context.resolve(name)) for name in names]
    stamp = workspace.stamp([*filter(os.path.isfile, paths), *executable(workspace, dependency)])
    return stamp + workspace.grants


def program(workspace: Workspace, dependency: Dependency, error: str) -> str:
    """Stamp the program alone."""
    return workspace.stamp(executable(workspace, dependency))


def installation(workspace: Workspace, dependency: Dependency, error: str) -> str:
    """Stamp the program, and the places from which it takes libraries, plug-ins and settings."""
    assert dependency.command
    names = [*MANIFESTS]
    if _runs(dependency, "git", "pytest"):
        names += ["conftest.py", ".git/config"]
    folders = {working_directory(workspace, dependency), workspace.root}
    paths = [
        *(folder / name for folder in folders for name in names),
        *executable(workspace, dependency),
        *workspace.libraries(dependency.command.words[0]),
    ]
    return workspace.stamp(paths)


def working_directory(workspace: Workspace, dependency: Dependency) -> Path:
    """Return the directory in which the dependency's command runs."""
    return workspace.path(dependency.command.context.cwd if dependency.command else ".")


def executable(workspace: Workspace, dependency: Dependency) -> list[Path]:
    """Return the path of the program that the dependency's command runs, or an empty list."""
    command = dependency.command
    name = command.words[0] if command and command.words else ""
    if "/" in name:
        name = str(working_directory(workspace, dependency) / name)
    found = workspace.which(name)
    return [found] if found else []


def _runs(dependency: Dependency, *names: str) -> bool:
    return dependency.command is not None and dependency.command.program in names
