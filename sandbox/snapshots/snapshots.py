"""Snapshots of the working tree, for `/diff`, `/undo` and `/redo`."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from remind.core.errors import RemindError
from remind.sandbox.files.diffs import unified_diff
from remind.sandbox.snapshots.object_store import EXCLUDED_ENTRY, KEEP_DAYS, ObjectStore, TreeEntry
from remind.sandbox.snapshots.revert import Content, Difference, revert
from remind.sandbox.snapshots.worktree import TooLarge, Worktree

ChangedEntry = tuple[str, TreeEntry | None, TreeEntry | None]


class Snapshots:
    """Takes, compares and reverts snapshots of `root`, which are stored in `directory`.

    Not thread-safe, but other processes may share `directory`. Methods raise RemindError.
    """

    def __init__(self, root: Path, directory: Path) -> None:
        self._root = Path(os.path.realpath(root))
        self._store = ObjectStore(directory.absolute())
        self._worktree: Worktree | None = None
        self._latest = self._too_large = ""

    def take(self, paths: Sequence[Path] | None = None) -> str:
        """Take a snapshot and return its id. Pass `paths` if no other file can have changed.

        The id also changes when an ignored file is added or removed, so use `changed` to compare.
        """
        if self._too_large:
            raise TooLarge(self._too_large)
        worktree, self._worktree = self._worktree, None
        try:
            with _translate_os_errors():
                # If the latest snapshot has expired, the objects that `worktree` cached may be
                # gone.
                if not (worktree and self._store.renew(self._latest)):
                    self._store.open()
                    worktree, self._latest = Worktree(self._root, self._store), ""
                tree = worktree.copy(None if paths is None else self._folders_above(paths))
                if tree != self._latest:
                    self._store.add_snapshot(tree)
        except TooLarge as error:
            self._too_large = str(error)
            raise
        self._worktree, self._latest = worktree, tree
        return tree

    def changed(self, before: str, after: str) -> tuple[str, ...]:
        """Return the relative paths of files that differ and that neither snapshot excludes."""
        with _translate_os_errors():
            entries = self._changed_entries(before, after)
        return tuple(
            path for path, *sides in entries if any(side and not side.is_folder for side in sides)
        )

    def diff(self, before: str, after: str, paths: Sequence[str] = ()) -> str:
        """Return a unified diff of all files, or only of those in `paths`."""
        wanted = set(paths)
        with _translate_os_errors():
            entries = self._changed_entries(before, after)
            if wanted:
                entries = [(path, old, new) for path, old, new in entries if path in wanted]
            return "".join(map(_format_diff, self._load(entries)))

    def revert(self, before: str, after: str) -> tuple[str, ...]:
        """Undo the change from `before` to `after` and return the files that were restored.

        Later edits are kept. If they conflict, this raises RemindError and changes nothing.
        """
        with _translate_os_errors():
            return revert(
                self._root, self._load(self._changed_entries(before, after)), self._store.directory
            )

    def close(self) -> None:
        self._worktree = None

    def _folders_above(self, paths: Sequence[Path]) -> set[str]:
        files = [Path(os.path.realpath(self._root / path)) for path in paths]
        inside = (file.relative_to(self._root) for file in files if file.is_relative_to(self._root))
        return {f"{folder}/" for file in inside for folder in file.parents}

    def _changed_entries(self, before: str, after: str) -> list[ChangedEntry]:
        if before == after:
            return []
        if not self._worktree:
            self._store.open()
        if not (self._store.renew(before) and self._store.renew(after)):
            raise RemindError(f"That snapshot has expired. The limit is {KEEP_DAYS} days.")
        return list(
            self._compare("", TreeEntry(stat.S_IFDIR, before), TreeEntry(stat.S_IFDIR, after))
        )

    def _compare(self, folder: str, *sides: TreeEntry | None) -> Iterator[ChangedEntry]:
        old, new = (
            self._store.entries(side.id) if side and side.is_folder else {} for side in sides
        )
        for name in sorted(name for name in {*old, *new} if old.get(name) != new.get(name)):
            before, after = old.get(name), new.get(name)
            if EXCLUDED_ENTRY in (before, after):
                continue
            if not (before and after and before.is_folder and after.is_folder):
                yield folder + name, before, after
            yield from self._compare(f"{folder}{name}/", before, after)

    def _load(self, entries: list[ChangedEntry]) -> list[Difference]:
        blobs = self._store.read(
            side.id for _, *sides in entries for side in sides if side and not side.is_folder
        )

        def state(entry: TreeEntry | None) -> Content | None:
            return entry and Content(entry.mode, blobs.get(entry.id, b""))

        return [Difference(path, state(before), state(after)) for path, before, after in entries]


def _format_diff(difference: Difference) -> str:
    path, *sides = difference
    old, new = (None if side is None or stat.S_ISDIR(side.mode) else side for side in sides)
    if old and new and old.data == new.data:
        return unified_diff(path, old.data, new.data, f"Mode {old.mode:o} is now {new.mode:o}")
    return unified_diff(path, old.data if old else None, new.data if new else None)


@contextmanager
def _translate_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RemindError(f"{error.filename or 'snapshots'}: {error.strerror}") from error
