"""Describe to the model where it is: the folder, the branch, the programs and the sandbox."""

import os
import platform
import re
from datetime import date
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.core.paths import git_dirs
from remind.core.text import one_line
from remind.sandbox.shell.shell import Shell

# Models assume that these exist, so the absence of one is worth stating.
COMMON_PROGRAMS = ("git", "gh", "rg", "jq", "make", "python", "python3", "uv", "node", "docker")
# These are named if they are present, or if the repository has the file that calls for them.
PROJECT_PROGRAMS = {
    "npm": "package-lock.json",
    "pnpm": "pnpm-lock.yaml",
    "yarn": "yarn.lock",
    "bun": "bun.lock",
    "poetry": "poetry.lock",
    "cargo": "Cargo.toml",
    "go": "go.mod",
    "mvn": "pom.xml",
    "bundle": "Gemfile",
    "cmake": "CMakeLists.txt",
}
UNFINISHED_GIT_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
SANDBOXED_FILES = (
    "The shell is sandboxed, and CI is set. It writes to the repository and $TMPDIR; tools' caches "
    "work, but the user's own home does not change. Git works, except for changing hooks and "
    "settings that run programs."
)
NETWORK_BY_APPROVAL = "A connection to a new host, or to the user's own server, waits for approval."
LOGIN_BY_APPROVAL = (
    "gh, git push and signing ask for the user's login by themselves: just run them."
)
GIT_STATUS_TIMEOUT = 2  # Seconds.
MAX_CHANGED_FILES = 5
MAX_GRANT_CHARS = 500


def describe_environment(root: Path, shell: Shell) -> str:
    """Return the facts that seldom change. This is cheap enough to call before every request."""
    lines = [f"Repository: {root}"]
    if shell.start_dir != root:
        lines.append(f"The user started in {shell.start_dir.relative_to(root)}, as did the shell.")
    lines += [f"System: {platform.system()}", f"Date: {date.today()}", _describe_sandbox(shell)]
    return "\n".join(lines)


def describe_workspace(root: Path, shell: Shell) -> str:
    """Return the state of git, the programs on the PATH and the grants, as they are now."""
    wanted = [name for name, file in PROJECT_PROGRAMS.items() if (root / file).exists()]
    present = [name for name in (*COMMON_PROGRAMS, *PROJECT_PROGRAMS) if shell.knows(name)]
    absent = [name for name in (*COMMON_PROGRAMS, *wanted) if name not in present]
    state = (
        f"Git, when this was written: {_describe_git(root)}\n"
        f"Installed: {', '.join(present) or 'none'}. Not installed: {', '.join(absent) or 'none'}."
    )
    return state + _describe_grants(shell)


def _describe_grants(shell: Shell) -> str:
    grants = sorted(str(grant) for grant in shell.grants.lasting if grant.kind != "approval")
    if not grants or not shell.confined:
        return ""
    return f"\nThe user allows the shell to: {one_line('; '.join(grants), MAX_GRANT_CHARS)}"


def _describe_sandbox(shell: Shell) -> str:
    if not shell.confined:
        return "The shell is not confined."
    network = "The network is on." if shell.network else NETWORK_BY_APPROVAL
    return f"{SANDBOXED_FILES} {network} {LOGIN_BY_APPROVAL}"


def _describe_git(root: Path) -> str:
    if not (root / ".git").exists():
        return "not a repository."
    try:
        branch, *changes = _git_status(root)
    except RemindError:
        return "unknown."
    parts = [f"branch {one_line(branch.removeprefix('## '), 200)}"]
    git_dir = git_dirs(root)[0]
    parts += [
        f"a {operation} is in progress"
        for name, operation in UNFINISHED_GIT_OPERATIONS.items()
        if (git_dir / name).exists()
    ]
    listed = ", ".join(one_line(change, 80) for change in changes[:MAX_CHANGED_FILES])
    if len(changes) > MAX_CHANGED_FILES:
        listed += f" and {len(changes) - MAX_CHANGED_FILES:,} more"
    return "; ".join([*parts, f"uncommitted: {listed}" if changes else "clean"]) + "."


def _git_status(root: Path) -> list[str]:
    """Return the lines of `git status`, without running the filters that the repository sets."""
    names = run_git(root, "config", "--name-only", "--list", timeout=GIT_STATUS_TIMEOUT).stdout
    filters = re.findall(r"^(filter\..+)\.\w+$", os.fsdecode(names), re.M)
    if any("=" in name for name in filters):
        raise RemindError("a filter whose name contains = cannot be turned off")
    overrides = [
        f"{name}.{setting}"
        for name in filters
        for setting in ("clean=", "process=", "required=false")
    ]
    status = run_git(
        root,
        *(argument for override in overrides for argument in ("-c", override)),
        *("--no-optional-locks", "status", "--porcelain", "--branch", "--ignore-submodules=dirty"),
        timeout=GIT_STATUS_TIMEOUT,
    )
    return status.stdout.decode(errors="replace").splitlines()
