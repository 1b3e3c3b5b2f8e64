"""Check single paths against the sandbox's rules, for the file tools and unconfined commands."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from remind.config.settings import SandboxSettings
from remind.core.paths import git_dirs
from remind.sandbox.confinement.layers import original_of
from remind.sandbox.confinement.patterns import PathPatterns, expand
from remind.sandbox.confinement.protected import protected_paths
from remind.sandbox.confinement.rules import hidden_paths, real_path, skill_folders


def any_within(paths: Iterable[Path], folders: Iterable[Path]) -> bool:
    """Return whether any path is in any folder, ignoring case as some file systems do."""
    prefixes = tuple(os.path.join(folder, "").casefold() for folder in folders)
    return any(os.path.join(path, "").casefold().startswith(prefixes) for path in paths)


class PathRules:
    """Classifies paths as writable, private or protected. Resolve symlinks before asking."""

    def __init__(self, root: Path, settings: SandboxSettings) -> None:
        self.root = real_path(root)
        self._settings = settings
        self._hidden_patterns = PathPatterns(self.root, settings.hidden)

    @cached_property
    def writable(self) -> list[Path]:
        """The folders in which the agent could have created a program."""
        return [
            self.root,
            *(real_path(expand(self.root, name)) for name in self._settings.writable),
        ]

    def find_private(self, paths: list[Path], recursive: bool = False) -> Path | None:
        """Return a private path that contains one of `paths`, or None.

        With `recursive`, a private path below one of `paths` also counts.
        """
        paths = [original_of(path) for path in paths]
        # A repository inside a hidden folder remains visible.
        outside = [path for path in paths if not path.is_relative_to(self.root)]
        hidden_by_user = self._hidden_patterns.paths()
        skills = skill_folders(hidden_by_user)
        not_skills = [path for path in outside if not any(map(path.is_relative_to, skills))]
        for hidden in (*self._hidden, *hidden_by_user):
            candidates = outside if any_within([self.root], [hidden]) else paths
            if any(folder.parent == hidden for folder in skills):
                candidates = not_skills
            if any_within(candidates, [hidden]):
                return hidden
            if recursive and any_within([hidden], paths) and os.path.exists(hidden):
                return hidden
        return None

    def is_protected(self, path: Path) -> bool:
        """Return whether `path` can configure commands that git, remind or another agent runs."""
        if {".git", ".remind"} & {part.casefold() for part in path.parts[len(self.root.parts) :]}:
            return True
        protected = (*git_dirs(self.root), git_dirs(self.root)[1] / "config", *self._protected)
        # Any of them may be a link into the tree.
        return any_within([path], map(real_path, protected))

    @cached_property
    def _hidden(self) -> list[Path]:
        # /proc exposes remind's environment, which contains the API key.
        return [Path("/proc"), *hidden_paths()]

    @cached_property
    def _protected(self) -> list[Path]:
        return protected_paths(self.root)
