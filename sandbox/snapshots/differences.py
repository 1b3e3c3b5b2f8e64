"""The old and new state of a path, and how to name and show such differences."""

import os
import stat
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from remind.core.text import plural
from remind.sandbox.files.diffs import unified_diff

# The limits of `short_diff`.
MAX_DIFF_FILES = 20
MAX_DIFFED_BYTES = 1_000_000
MAX_DIFF_CHARACTERS = 8_000  # For each file.


class Content(NamedTuple):
    """The state of a path: a file and its bytes, a symlink and its target, or a folder."""

    mode: int
    data: bytes = b""


class Difference(NamedTuple):
    """The old and new state of one path. None means that the path does not exist."""

    path: str
    before: Content | None
    after: Content | None

    @property
    def affects_file(self) -> bool:
        return any(side and not is_folder(side) for side in (self.before, self.after))

    def unified_diff(self, message: str = "") -> str:
        """Return the diff, with `message` instead of its hunks if one is given."""
        old, new = (None if is_folder(side) else side for side in (self.before, self.after))
        if old and new and old.data == new.data:
            message = f"Mode {old.mode:o} is now {new.mode:o}"
        old_data, new_data = old.data if old else None, new.data if new else None
        return unified_diff(self.path, old_data, new_data, message)


def is_folder(state: Content | None) -> bool:
    return state is not None and stat.S_ISDIR(state.mode)


def file_names(entries: Iterable[tuple[str, bool]]) -> tuple[str, ...]:
    """Return the files, and as `name/` each folder with nothing listed in it.

    Each entry is a path, and whether it is a file.
    """
    is_file_by_path = dict(entries)
    parents = set(map(os.path.dirname, is_file_by_path))
    return tuple(
        path if is_file else f"{path}/"
        for path, is_file in sorted(is_file_by_path.items())
        if is_file or path not in parents
    )


def short_diff(differences: Sequence[Difference], total: int) -> str:
    """Return a diff of the first files, out of `total`, that is small enough to log and display."""
    files = [difference for difference in differences if difference.affects_file][:MAX_DIFF_FILES]
    diffs = []
    for file in files:
        size = sum(len(side.data) for side in (file.before, file.after) if side)
        if size > MAX_DIFFED_BYTES or len(diff := file.unified_diff()) > MAX_DIFF_CHARACTERS:
            diff = file.unified_diff("The change is too long to show")
        diffs.append(diff)
    if len(differences) >= MAX_DIFF_FILES and total > len(files):
        diffs.append(f"… and {plural(total - len(files), 'more file')}\n")
    return "".join(diffs)
