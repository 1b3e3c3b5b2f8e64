"""Locate and read other agents' files, and record each file that is skipped with the reason."""

import json
import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from remind.config import trust
from remind.core.errors import UsageError
from remind.core.files import read_text
from remind.core.front_matter import Document, parse_document
from remind.core.text import one_line

MAX_FILE_BYTES = 500_000
MAX_FOLDERS = 2_000  # In one search.
# The variables that move an agent's folder out of the home folder.
FOLDER_VARIABLES = {".claude": "CLAUDE_CONFIG_DIR", ".codex": "CODEX_HOME"}


class Sources:
    """Reads files for the repository at `root`, in a session that started in `start_dir`.

    A path is `restricted` if the repository chose it. Such a path is not read if it leads to a
    private file, or to a place outside the repository that the user has not trusted.
    """

    def __init__(
        self, root: Path, start_dir: Path, is_private: Callable[[Path], bool], *, use_home: bool
    ) -> None:
        self.root, self.start_dir, self.use_home = root, start_dir, use_home
        self._is_private = is_private
        self.problems: dict[str, None] = {}  # Messages for the user, as an ordered set.
        self.untrusted: dict[Path, None] = {}  # Places outside the repository, likewise.

    def in_home(self, *names: str) -> list[Path]:
        """Return the paths of the user's own files with these names, which need not exist."""
        paths = []
        for name in names if self.use_home else ():
            folder, _, rest = name.partition("/")
            moved = os.environ.get(FOLDER_VARIABLES.get(folder, ""))
            paths.append(Path(moved or Path.home() / folder, rest))
        return paths

    def folders_down_to(self, folder: Path) -> list[Path]:
        """Return the root and each folder below it that leads to `folder`."""
        chain = [each for each in (folder, *folder.parents) if each.is_relative_to(self.root)]
        return chain[::-1] or [self.root]

    def locations(self, project: list[str], home: list[str]) -> list[tuple[Path, bool]]:
        """Return paths in order of precedence, nearest first, and whether each is restricted."""
        folders = reversed(self.folders_down_to(self.start_dir))
        in_project = [(folder / name, True) for folder in folders for name in project]
        return in_project + [(path, False) for path in self.in_home(*home)]

    def name(self, path: Path) -> str:
        """Return the path as the user and the model see it."""
        for base, prefix in ((self.root, ""), (Path.home(), "~/")):
            if path.is_relative_to(base):
                return f"{prefix}{path.relative_to(base)}"
        return str(path)

    def warn(self, message: str) -> None:
        self.problems[one_line(message, 500)] = None

    def skip(self, path: Path, reason: str) -> None:
        self.warn(f"Skipped {self.name(path)}: {reason}.")

    def text(self, path: Path, restricted: bool, limit: int = MAX_FILE_BYTES) -> str:
        """Return a file's text, or "" if it is absent or skipped."""
        if not os.path.lexists(path) or not self._may_read(path, restricted):
            return ""
        if not os.path.isfile(path):
            self.skip(path, "it is not a file" if os.path.exists(path) else "its link is broken")
            return ""
        try:
            text = read_text(path, limit)
        except UsageError as error:
            self.skip(path, str(error).removeprefix(f"{path}: "))
            return ""
        if "\0" in text:
            self.skip(path, "it is not text")
            return ""
        return text

    def document(
        self, path: Path, restricted: bool, limit: int = MAX_FILE_BYTES
    ) -> Document | None:
        """Return a Markdown file with its front matter, or None if it is empty or skipped."""
        try:
            text = self.text(path, restricted, limit)
            return parse_document(text) if text.strip() else None
        except UsageError as error:
            self.skip(path, str(error))
            return None

    def table(
        self, path: Path, text: str, parse: Callable[[str], Any] = json.loads
    ) -> dict[str, Any]:
        """Parse the text of a JSON or TOML file. A malformed file counts as empty."""
        try:
            table = parse(text) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            self.skip(path, f"it is malformed: {error}")
            return {}
        if not isinstance(table, dict):
            self.skip(path, "it should hold one JSON object")
            return {}
        return table

    def find(self, folder: Path, suffix: str, restricted: bool) -> list[Path]:
        """Return the files in and below `folder` whose names end with `suffix`."""
        return [
            parent / name
            for parent, names in islice(self._walk(folder, restricted, set()), MAX_FOLDERS)
            for name in names
            if name.endswith(suffix)
        ]

    def _walk(
        self, folder: Path, restricted: bool, seen: set[str]
    ) -> Iterator[tuple[Path, list[str]]]:
        """Yield each folder with its files' names, following links. A skill is not searched."""
        real = os.path.realpath(folder)
        if real in seen or not os.path.isdir(real) or not self._may_read(folder, restricted):
            return
        seen.add(real)
        try:
            names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
        except OSError as error:
            self.skip(folder, str(error.strerror))
            return
        subfolders = [name for name in names if os.path.isdir(folder / name)]
        yield folder, [name for name in names if name not in subfolders]
        for name in () if "SKILL.md" in names else subfolders:
            yield from self._walk(folder / name, restricted, seen)

    def _may_read(self, path: Path, restricted: bool) -> bool:
        if not restricted or self.root == Path.home().resolve():
            return True
        real = Path(os.path.realpath(path))
        if real.is_relative_to(self.root):
            if private := self._is_private(real):
                self.skip(path, "it is private")
            return not private
        if trust.is_trusted_place(self.root, real):
            return True
        self.untrusted[real] = None
        self.skip(path, "it is outside the repository. Run `remind trust` to allow it")
        return False
