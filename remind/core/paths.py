"""Locate the repository, and remind's config and data folders, which are outside it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from remind.core.moves import Locations
from remind.core.user_folders import config_folder, data_folder

REPOS_FOLDER = "repos"  # In the data folder.
FORMER_PATHS_FILE = "former-paths"  # In a state folder. Each path ends with a NUL.


def config_dir() -> Path:
    return Path(config_folder())


def data_dir() -> Path:
    return Path(data_folder())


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
    """Return the folder for a repository's notes, sessions and snapshots. Worktrees share it.

    If the repository has moved since the last call, its state folder is renamed to match.
    """
    home = _repository_home(root)
    state = _state_dir_at(home)
    with suppress(OSError):  # The code that uses the folder reports why it is unusable.
        former = Locations(data_dir() / "locations").update(home)
        if former and not state.exists():
            with (_state_dir_at(former) / FORMER_PATHS_FILE).open("ab") as file:
                file.write(os.fsencode(former) + b"\0")
            _state_dir_at(former).rename(state)
    return state


def known_paths(root: Path) -> set[str]:
    """Return the path of a working tree, and any paths that it had before it was moved."""
    paths = {str(root)}
    if root == _repository_home(root):
        with suppress(OSError):
            former = (state_dir(root) / FORMER_PATHS_FILE).read_bytes()
            paths.update(os.fsdecode(former).split("\0")[:-1])
    return paths


def _repository_home(root: Path) -> Path:
    common = git_dirs(root)[1]
    return common.parent if common.name == ".git" else common


def _state_dir_at(home: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(home)).hexdigest()[:12]
    return data_dir() / REPOS_FOLDER / f"{home.name[:40]}-{digest}"
