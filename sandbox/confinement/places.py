"""The same rules for one path at a time, where no sandbox enforces them, as in the file tools."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from remind.config.settings import SandboxSettings
from remind.core.errors import RemindError
from remind.core.git import git
from remind.core.paths import git_dirs
from remind.sandbox.confinement.rules import IN_HOME, IN_REPOSITORY, hidden_paths, real


def within(paths: Iterable[Path], folders: Iterable[Path]) -> bool:
    """Whether any path is in any folder, or may be where the file system ignores case."""
    starts = tuple(os.path.join(folder, "").casefold() for folder in folders)
    return any(os.path.join(path, "").casefold().startswith(starts) for path in paths)


class Places:
    """Every path given to it has its symlinks resolved."""

    def __init__(self, root: Path, settings: SandboxSettings) -> None:
        self.root = real(root)
        self._settings = settings

    @cached_property
    def writable(self) -> list[Path]:
        """Where the agent may have put a program."""
        return [self.root, *self._named(self._settings.writable)]

    def private(self, paths: list[Path], deep: bool = False) -> Path | None:
        """The hidden path that one of `paths` lies in or, if they are read `deep`, lies above."""
        # The repository may itself lie in a hidden folder, which does not hide it.
        outside = [path for path in paths if not path.is_relative_to(self.root)]
        for hidden in self._hidden:
            if within(outside if within([self.root], [hidden]) else paths, [hidden]):
                return hidden
            if deep and within([hidden], paths) and os.path.exists(hidden):
                return hidden
        return None

    def guarded(self, path: Path) -> bool:
        """Whether git, remind or another agent takes commands to run from this file."""
        if {".git", ".remind"} & {part.casefold() for part in path.parts[len(self.root.parts) :]}:
            return True
        own, common = git_dirs(self.root)
        places = (
            *(own, common, common / "config", common / "hooks", *self._hooks),
            *(self.root / name for name in IN_REPOSITORY),
            *(Path.home() / name for name in IN_HOME),
        )
        return within([path], map(real, places))  # Any of them may be a link into the tree.

    @cached_property
    def _hidden(self) -> list[Path]:
        # /proc shows remind's own environment, and so the model's key.
        return [Path("/proc"), *hidden_paths(), *self._named(self._settings.hidden)]

    @cached_property
    def _hooks(self) -> list[Path]:
        with suppress(RemindError):
            asked = ("config", "--path", "core.hooksPath")
            _, name = git(git_dirs(self.root)[0], *asked, tree=self.root)
            return [self.root / os.fsdecode(name).strip()] if name.strip() else []
        return []

    def _named(self, names: Iterable[str]) -> list[Path]:
        return [real(self.root / os.path.expanduser(name)) for name in names]
