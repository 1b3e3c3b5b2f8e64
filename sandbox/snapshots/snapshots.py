"""Snapshots of the working tree, for `/diff`, `/undo` and `/redo`."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from remind.core.errors import RemindError
from remind.sandbox.files.diffs import unified
from remind.sandbox.snapshots.reverts import Content, Difference, revert
from remind.sandbox.snapshots.shadow import KEEP_DAYS, LEFT_OUT, Entry, Shadow
from remind.sandbox.snapshots.worktree import TooLarge, Worktree

Row = tuple[str, Entry | None, Entry | None]


class Snapshots:
    """For one thread at a time; other processes may share `directory`. Faults are RemindError."""

    def __init__(self, root: Path, directory: Path) -> None:
        self._root = Path(os.path.realpath(root))
        self._shadow = Shadow(directory.absolute())
        self._worktree: Worktree | None = None
        self._latest = self._too_large = ""

    def take(self, paths: Sequence[Path] | None = None) -> str:
        """The id of the tree as it is now. With `paths`, only those files can have changed.

        Ids also differ when an ignored file comes or goes, so ask `changed` what really did.
        """
        if self._too_large:
            raise TooLarge(self._too_large)
        worktree, self._worktree = self._worktree, None
        try:
            with _reported():
                # Once its snapshot is dropped, the objects that `worktree` relies on may be gone.
                if not (worktree and self._shadow.renew(self._latest)):
                    self._shadow.open()
                    worktree, self._latest = Worktree(self._root, self._shadow), ""
                tree = worktree.copy(None if paths is None else self._folders_above(paths))
                if tree != self._latest:
                    self._shadow.keep(tree)
        except TooLarge as error:
            self._too_large = str(error)
            raise
        self._worktree, self._latest = worktree, tree
        return tree

    def changed(self, before: str, after: str) -> tuple[str, ...]:
        """The files that differ, from the root. One that either side left out does not count."""
        with _reported():
            rows = self._rows(before, after)
        return tuple(path for path, *sides in rows if any(e and not e.is_folder for e in sides))

    def diff(self, before: str, after: str, paths: Sequence[str] = ()) -> str:
        """A unified diff of all files, or of those in `paths`."""
        wanted = set(paths)
        with _reported():
            rows = [row for row in self._rows(before, after) if not wanted or row[0] in wanted]
            return "".join(map(_describe, self._load(rows)))

    def revert(self, before: str, after: str) -> tuple[str, ...]:
        """Take a change out of the tree, keeping later edits; or raise and change nothing."""
        with _reported():
            return revert(self._root, self._load(self._rows(before, after)), self._shadow.directory)

    def close(self) -> None:
        self._worktree = None

    def _folders_above(self, paths: Sequence[Path]) -> set[str]:
        files = [Path(os.path.realpath(self._root / path)) for path in paths]
        inside = (file.relative_to(self._root) for file in files if file.is_relative_to(self._root))
        return {f"{folder}/" for file in inside for folder in file.parents}

    def _rows(self, before: str, after: str) -> list[Row]:
        if before == after:
            return []
        if not self._worktree:
            self._shadow.open()
        if not (self._shadow.renew(before) and self._shadow.renew(after)):
            raise RemindError(f"That snapshot is gone: they are kept for {KEEP_DAYS} days at most.")
        return list(self._compare("", Entry(stat.S_IFDIR, before), Entry(stat.S_IFDIR, after)))

    def _compare(self, folder: str, *sides: Entry | None) -> Iterator[Row]:
        old, new = (self._shadow.entries(e.id) if e and e.is_folder else {} for e in sides)
        for name in sorted(name for name in {*old, *new} if old.get(name) != new.get(name)):
            before, after = old.get(name), new.get(name)
            if LEFT_OUT in (before, after):
                continue
            if not (before and after and before.is_folder and after.is_folder):
                yield folder + name, before, after
            yield from self._compare(f"{folder}{name}/", before, after)

    def _load(self, rows: list[Row]) -> list[Difference]:
        blobs = self._shadow.read(
            e.id for _, *sides in rows for e in sides if e and not e.is_folder
        )

        def state(entry: Entry | None) -> Content | None:
            return entry and Content(entry.mode, blobs.get(entry.id, b""))

        return [Difference(path, state(before), state(after)) for path, before, after in rows]


def _describe(difference: Difference) -> str:
    path, *sides = difference
    old, new = (None if side is None or stat.S_ISDIR(side.mode) else side for side in sides)
    if old and new and old.data == new.data:
        return unified(path, old.data, new.data, f"Mode {old.mode:o} is now {new.mode:o}")
    return unified(path, old.data if old else None, new.data if new else None)


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RemindError(f"{error.filename or 'snapshots'}: {error.strerror}") from error
