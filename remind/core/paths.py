"""Locate the repository, and remind's config and data folders, which are outside it."""

import hashlib
import os
import sys
from pathlib import Path


def config_dir() -> Path:
    return _user_dir("XDG_CONFIG_HOME", "~/.config")


def data_dir() -> Path:
    return _user_dir("XDG_DATA_HOME", "~/.local/share")


def _user_dir(variable: str, default: str) -> Path:
    """Resolve an XDG folder. Importing platformdirs would make every hook 10% slower."""
    if home := os.environ.get("REMIND_HOME"):
        return Path(home).expanduser().absolute()
    if os.path.isabs(configured := os.environ.get(variable, "")):
        return Path(configured, "remind")
    default = "~/Library/Application Support" if sys.platform == "darwin" else default
    return Path(os.path.expanduser(default), "remind")


def find_root(start: Path) -> Path:
    """Return the root of the working tree that contains `start`, or `start` outside git."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), start)


def git_dirs(root: Path) -> tuple[Path, Path]:
    """Return the working tree's own git directory, and the one that all worktrees share."""
    own = root / ".git"
    try:
        if own.is_file():
            own = (root / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()).resolve()
            return own, (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
    except OSError:
        pass  # A submodule has no `commondir` file.
    return own, own


def current_branch(root: Path) -> str:
    """Return the branch that is checked out, "a detached HEAD", or "" outside git."""
    head = git_dirs(root)[0] / "HEAD"
    try:
        text = head.read_text("utf-8", "replace").strip() if head.is_file() else ""
    except OSError:
        return ""
    is_detached = text and not text.startswith("ref:")
    return "a detached HEAD" if is_detached else text.removeprefix("ref: refs/heads/")


def state_dir(root: Path) -> Path:
    """Return the folder for a repository's notes, sessions and snapshots. Worktrees share it."""
    common = git_dirs(root)[1]
    home = common.parent if common.name == ".git" else common
    digest = hashlib.sha256(os.fsencode(home)).hexdigest()[:12]
    return data_dir() / "repos" / f"{home.name[:40]}-{digest}"
