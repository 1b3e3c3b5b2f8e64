"""Ask git which paths are ignored."""

import os
from collections.abc import Collection, Container
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.core.paths import git_dirs


class IgnoreRules:
    """The ignore rules of `root`. If it is not a repository, git uses `fallback_git_dir`."""

    def __init__(self, root: Path, fallback_git_dir: Path) -> None:
        self._root, self._fallback_git_dir = root, fallback_git_dir
        self._git_dir, common = git_dirs(root)
        self.exclude_file = common / "info" / "exclude"
        # Tracked files and the folders above them. No rule makes these ignored.
        self._tracked: set[str] = set()
        self.in_git = False
        if (self._git_dir / "HEAD").exists():
            self._find_tracked()

    def _find_tracked(self) -> None:
        try:
            listed = self._git(self._git_dir, "ls-files", "-z")
        except RemindError:
            return  # Treat a broken repository as a folder without git.
        self.in_git = True
        paths = set(os.fsdecode(listed).split("\0"))
        while paths := paths - {""}:
            self._tracked |= paths
            paths = {path.rpartition("/")[0] for path in paths}

    def is_tracked(self, path: str) -> bool:
        """Return whether git tracks the file at `path`, or a file below it."""
        return path in self._tracked

    def select_ignored(self, paths: Collection[str]) -> set[str]:
        """Return the ignored paths among `paths`, which are relative to the root."""
        paths = [path for path in paths if path not in self._tracked]
        if not paths:
            return set()
        # The leading `./` keeps a name like `:x` from being read as a pathspec's magic.
        request = os.fsencode("".join(f"./{path}\0" for path in paths))
        has_repository = self.in_git and (self._git_dir / "HEAD").exists()
        git_dir = self._git_dir if has_repository else self._fallback_git_dir
        arguments = ("check-ignore", "--no-index", "--stdin", "-z")
        listed = self._git(git_dir, *arguments, stdin=request, ok=(0, 1))
        return {path[2:] for path in os.fsdecode(listed).split("\0")[:-1]}

    def _git(
        self, git_dir: Path, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)
    ) -> bytes:
        return run_git(
            self._root,
            *arguments,
            git_dir=git_dir,
            work_tree=self._root,
            user_config=True,
            stdin=stdin,
            ok=ok,
        ).stdout
