"""Check single paths against the sandbox's rules, for the file tools and unconfined commands."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from remind.config.settings import SandboxSettings
from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.core.paths import git_dirs
from remind.sandbox.confinement.rules import (
    PROTECTED_IN_HOME,
    PROTECTED_IN_REPOSITORY,
    hidden_paths,
    real_path,
)


def any_within(paths: Iterable[Path], folders: Iterable[Path]) -> bool:
    """Return whether any path is in any folder, ignoring case as some file systems do."""
    prefixes = tuple(os.path.join(folder, "").casefold() for folder in folders)
    return any(os.path.join(path, "").casefold().startswith(prefixes) for path in paths)


class PathRules:
    """Classifies paths as writable, private or protected. Resolve symlinks before asking."""

    def __init__(self, root: Path, settings: SandboxSettings) -> None:
        self.root = real_path(root)
        self._settings = settings

    @cached_property
    def writable(self) -> list[Path]:
        """The folders in which the agent could have created a program."""
        return [self.root, *self._resolve_all(self._settings.writable)]

    def find_private(self, paths: list[Path], recursive: bool = False) -> Path | None:
        """Return a private path that contains one of `paths`, or None.

        With `recursive`, a private path below one of `paths` also counts.
        """
        # A repository inside a hidden folder remains visible.
        outside = [path for path in paths if not path.is_relative_to(self.root)]
        for hidden in self._hidden:
            candidates = outside if any_within([self.root], [hidden]) else paths
            if any_within(candidates, [hidden]):
                return hidden
            if recursive and any_within([hidden], paths) and os.path.exists(hidden):
                return hidden
        return None

    def is_protected(self, path: Path) -> bool:
        """Return whether `path` can configure commands that git, remind or another agent runs."""
        if {".git", ".remind"} & {part.casefold() for part in path.parts[len(self.root.parts) :]}:
            return True
        git_dir, common_dir = git_dirs(self.root)
        protected = (
            *(
                git_dir,
                common_dir,
                common_dir / "config",
                common_dir / "hooks",
                *self._hook_folders,
            ),
            *(self.root / name for name in PROTECTED_IN_REPOSITORY),
            *(Path.home() / name for name in PROTECTED_IN_HOME),
        )
        return any_within(
            [path], map(real_path, protected)
        )  # Any of them may be a link into the tree.

    @cached_property
    def _hidden(self) -> list[Path]:
        # /proc exposes remind's environment, which contains the API key.
        return [Path("/proc"), *hidden_paths(), *self._resolve_all(self._settings.hidden)]

    @cached_property
    def _hook_folders(self) -> list[Path]:
        with suppress(RemindError):
            name = run_git(
                self.root,
                *("config", "--path", "core.hooksPath"),
                git_dir=git_dirs(self.root)[0],
                work_tree=self.root,
                user_config=True,
            ).stdout
            return [self.root / os.fsdecode(name).strip()] if name.strip() else []
        return []

    def _resolve_all(self, names: Iterable[str]) -> list[Path]:
        return [real_path(self.root / os.path.expanduser(name)) for name in names]
