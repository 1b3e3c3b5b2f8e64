"""Which paths git ignores, asked of the user's own repository where there is one."""

import os
from collections.abc import Collection
from pathlib import Path, PurePath

from remind.core.errors import RemindError
from remind.core.git import git
from remind.core.paths import git_dirs


class Ignores:
    def __init__(self, root: Path, shadow: Path) -> None:
        self._root, self._shadow = root, shadow
        self._own, common = git_dirs(root)
        self.rules = common / "info" / "exclude"
        # Files that are tracked although a rule matches them, and the folders above them.
        self._tracked: set[str] = set()
        self.in_git = False
        if (self._own / "HEAD").exists():
            self._find_tracked()

    def _find_tracked(self) -> None:
        try:
            _, listed = git(self._own, "ls-files", "-zci", "--exclude-standard", tree=self._root)
        except RemindError:
            return  # A broken repository is a plain folder.
        self.in_git = True
        for path in os.fsdecode(listed).split("\0")[:-1]:
            self._tracked |= {path, *map(str, PurePath(path).parents)}

    def among(self, paths: Collection[str]) -> set[str]:
        """Those of `paths`, relative to the root, that are ignored."""
        if not paths:
            return set()
        # The leading `./` keeps a name like `:x` from being read as a pathspec's magic.
        asked = os.fsencode("".join(f"./{path}\0" for path in paths))
        _, listed = git(
            self._own if self.in_git and (self._own / "HEAD").exists() else self._shadow,
            *("check-ignore", "--no-index", "--stdin", "-z"),
            tree=self._root,
            stdin=asked,
            good=range(2),
        )
        return {path[2:] for path in os.fsdecode(listed).split("\0")[:-1]} - self._tracked
