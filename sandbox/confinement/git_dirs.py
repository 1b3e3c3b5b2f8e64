"""Find the git directories that belong to a working tree or are nested in it."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from remind.core import paths
from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.sandbox.confinement.listings import Listings

MAX_SEARCHED_FOLDERS = 2_000
# A folder with one of these files holds only installed or built files.
GENERATED_FOLDER_MARKERS = frozenset({"CACHEDIR.TAG", "pyvenv.cfg"})


def own_git_dirs(root: Path) -> tuple[Path, ...]:
    """Return the repository's git directories, if they point back to `root`.

    The check is needed because a command can write a `.git` file that names any directory.
    """
    own, common = paths.git_dirs(root)
    if own == root / ".git":
        return (own,) if own.is_dir() and not own.is_symlink() else ()
    with suppress(OSError, RemindError):
        is_worktree = own.parent.parent == common
        if is_worktree:
            named = (own / "gitdir").read_bytes().strip().removesuffix(b".git")
        else:
            named = run_git(own, "config", "--file", "config", "core.worktree").stdout.strip()
        if named and Path(os.path.realpath(own / os.fsdecode(named))) == root:
            return (own, common) if is_worktree else (own,)
    return ()


def find_git_dirs(folders: list[Path], listings: Listings) -> set[Path]:
    """Return the git directories in `folders`, including bare ones, nearest first up to a limit."""
    found = set()
    waiting = deque(map(str, folders))
    for _ in range(MAX_SEARCHED_FOLDERS):
        if not waiting:
            break
        folder = waiting.popleft()
        names, inner, lowercase_names = listings[folder]
        # Where the file system ignores case, git accepts any spelling of these names.
        if "head" in lowercase_names and not lowercase_names.isdisjoint({"objects", "commondir"}):
            found.add(Path(folder))
            waiting.extendleft(
                os.path.join(folder, name)
                for name in ("modules", "worktrees")
                if os.path.join(folder, name) in inner
            )
            # A working tree can be made to look like a git directory, to hide what is below it.
            if ".git" not in lowercase_names:
                continue
        if ".git" in lowercase_names or names.isdisjoint(GENERATED_FOLDER_MARKERS):
            waiting.extendleft(path for path in inner if path.endswith("/.git"))
            waiting.extend(path for path in inner if not path.endswith(("/.git", "/node_modules")))
    return found
