"""Where the repository is, and where remind keeps its own files: never inside the repository."""

import hashlib
import os
import sys
from pathlib import Path


def config_dir() -> Path:
    return _own_dir("XDG_CONFIG_HOME", "~/.config")


def data_dir() -> Path:
    return _own_dir("XDG_DATA_HOME", "~/.local/share")


def _own_dir(variable: str, usual: str) -> Path:
    """By hand, because importing platformdirs would add a tenth to the time of every hook."""
    if home := os.environ.get("REMIND_HOME"):
        return Path(home).expanduser().absolute()
    if os.path.isabs(chosen := os.environ.get(variable, "")):
        return Path(chosen, "remind")
    usual = "~/Library/Application Support" if sys.platform == "darwin" else usual
    return Path(os.path.expanduser(usual), "remind")


def find_root(start: Path) -> Path:
    """The top of the working tree that holds `start`; outside git, `start` itself."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), start)


def git_dirs(root: Path) -> tuple[Path, Path]:
    """The working tree's own git directory, and the one that all its worktrees share."""
    own = root / ".git"
    try:
        if own.is_file():
            own = (root / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()).resolve()
            return own, (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
    except OSError:
        pass  # A submodule has no common directory but its own.
    return own, own


def state_dir(root: Path) -> Path:
    """The folder for one repository's notes, sessions and snapshots. Its worktrees share it."""
    common = git_dirs(root)[1]
    home = common.parent if common.name == ".git" else common
    digest = hashlib.sha256(os.fsencode(home)).hexdigest()[:12]
    return data_dir() / "repos" / f"{home.name[:40]}-{digest}"
