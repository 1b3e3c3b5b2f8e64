"""Probes of the workspace: does a failure's cause still hold?

Each returns None if the cause is visibly gone. Otherwise it returns a stamp of whatever could mend
it, and the cause holds while the stamp stays as it was at the failure.
"""

import os
import re
from pathlib import Path

from remind.bash import programs
from remind.bash.effects import family, is_check
from remind.core.paths import git_dirs
from remind.memory.gate.dependencies import LOCALE, Dependency
from remind.memory.workspace import Workspace

MANIFESTS = ("pyproject.toml", "uv.lock", "package.json", "node_modules", "node_modules/.bin")
# Git replaces a ref by renaming, so its folder shows the change.
GIT_RECORDS = ("*HEAD", "index*", "config*", "packed-refs", "refs/**", "reftable", "hooks/*")


def everything(workspace: Workspace, need: Dependency, error: str) -> str | None:
    """Every file, the network, the variables that the error names, and for git its own records."""
    state = workspace.state()
    if state is None:
        return None
    names = sorted(set(re.findall(r"[A-Z][A-Z0-9_]{2,}", error)))
    variables = [name for name in names if workspace.environ.get(name)]
    folders = {*git_dirs(workspace.root)} if _runs(need, "git") else ()
    records = (path for folder in folders for glob in GIT_RECORDS for path in folder.glob(glob))
    network = workspace.shell.network if workspace.shell else True
    return f"{state} {workspace.stamp(records)} {variables} {network}"


def named_files(workspace: Workspace, need: Dependency, error: str) -> str:
    """The program, its project file, and each file that the call or its error mentions."""
    if not need.call:
        return ""
    words = [*need.call.words, *re.findall(r"[\w./~-]+", error)]
    words += programs.PROJECT_FILES.get(need.call.program, ())
    paths = [workspace.path(need.call.place.resolve(word)) for word in words if len(word) < 300]
    return workspace.stamp([*filter(os.path.isfile, paths), *_program(workspace, need)])


def program(workspace: Workspace, need: Dependency, error: str) -> str | None:
    return None if workspace.knows(need.subject) else ""


def file(workspace: Workspace, need: Dependency, error: str) -> str | None:
    unknown = need.subject.startswith("$")
    return None if unknown or os.path.exists(workspace.path(need.subject)) else ""


def access(workspace: Workspace, need: Dependency, error: str) -> str | None:
    path = workspace.path(need.subject)
    if need.call and need.name == need.call.words[0] and workspace.which(str(path)):
        return None
    return workspace.stamp([path if os.path.exists(path) else path.parent])


def project(workspace: Workspace, need: Dependency, error: str) -> str | None:
    folder = workspace.path(need.subject)
    folders = [folder] if need.name == "make" else [folder, *folder.parents]
    markers = [place / name for place in folders for name in programs.PROJECT_FILES[need.name]]
    return None if any(map(os.path.exists, markers)) else ""


def target(workspace: Workspace, need: Dependency, error: str) -> str | None:
    """Gone once the project's files define it. An edit of something else in them mends nothing."""
    assert need.call
    folder = _cwd(workspace, need) / (need.call.value_of("-C") or "")
    files = [folder / name for name in programs.PROJECT_FILES[family(need.call)]]
    text = "\n".join(workspace.read(str(path)) or "" for path in files)
    name = re.escape(need.name)
    defined = rf'(?m)^(?!\.PHONY)(?:[^#\t\n:]*[ @])?{name}(?: [^\n:]*)?:|"{name}"\s*:'
    # Unlike make, the others would take the file of a folder above.
    unread = not text.strip() and need.call.program != "make"
    if unread or re.search(defined, text) or os.path.exists(folder / need.name):
        return None
    # An included file, a pattern or a computed name might define it, so then any edit counts.
    if re.search(r"(?m)^(-?include|import|mod) |^[^\t\n#:=]*[%$][^\n:=]*:(?!=)", text):
        files += [*folder.glob("*.mk"), *folder.glob("*/*.mk")]
        included = re.findall(r"(?m)^-?include +(\S+)", text)
        return workspace.stamp([*files, *(folder / name for name in included)])
    return ""


def installed(workspace: Workspace, need: Dependency, error: str) -> str:
    """The program, and the places from which it takes libraries, plug-ins and settings."""
    assert need.call
    cwd = _cwd(workspace, need)
    settings = (
        (*MANIFESTS, "conftest.py", ".git/config") if _runs(need, "git", "pytest") else MANIFESTS
    )
    paths = [folder / name for folder in {cwd, workspace.root} for name in settings]
    paths += [*_program(workspace, need), *workspace.libraries(need.call.words[0])]
    if need.kind in ("flag", "subcommand") and _is_the_projects(workspace, need):
        return f"{workspace.state()}"
    if need.kind == "subcommand":  # git and cargo take any program `git-name` as a subcommand.
        paths += filter(None, [workspace.which(f"{need.call.program}-{need.name}")])
    return workspace.stamp(paths)


def module(workspace: Workspace, need: Dependency, error: str) -> str:
    assert need.call
    cwd = _cwd(workspace, need)
    search = (
        f"{need.call.variables.get('PYTHONPATH', '')}:{workspace.environ.get('PYTHONPATH', '')}"
    )
    folders = {cwd / folder for folder in search.split(":")}
    folders |= {(cwd / word).parent for word in need.call.operands[:2] if len(word) < 300}
    name = need.name.replace(".", "/") if family(need.call) == "python" else need.name
    endings = ("", ".py", ".js", ".ts", ".mjs", ".cjs", ".json", "/__main__.py", "/index.js")
    local = [folder / f"{name}{ending}" for folder in folders for ending in endings]
    # A package's folder counts only by being there: its time moves whenever Python caches.
    found = f"{sum(map(os.path.isdir, local))} {workspace.stamp(filter(os.path.isfile, local))}"
    return f"{installed(workspace, need, error)} {found}"


def locale(workspace: Workspace, need: Dependency, error: str) -> str:
    paths = [*_program(workspace, need), *([workspace.path(need.subject)] if need.subject else [])]
    return f"{workspace.stamp(paths)} {[workspace.environ.get(name) for name in LOCALE]}"


def confinement(workspace: Workspace, need: Dependency, error: str) -> str | None:
    shell = workspace.shell
    if not shell or not shell.confined:
        return None
    return f"{shell.network} {named_files(workspace, need, '')}"


def _cwd(workspace: Workspace, need: Dependency) -> Path:
    return workspace.path(need.call.place.cwd if need.call else ".")


def _program(workspace: Workspace, need: Dependency) -> list[Path]:
    name = need.call.words[0] if need.call and need.call.words else ""
    found = workspace.which(str(_cwd(workspace, need) / name) if "/" in name else name)
    return [found] if found else []


def _is_the_projects(workspace: Workspace, need: Dependency) -> bool:
    """Whether the program may be an editable install, which changes with any edit."""
    inside = any(path.is_relative_to(workspace.root) for path in _program(workspace, need))
    return inside and need.call is not None and not is_check(need.call)


def _runs(need: Dependency, *names: str) -> bool:
    return need.call is not None and need.call.program in names
