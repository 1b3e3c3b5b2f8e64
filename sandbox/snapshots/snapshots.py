"""Snapshots of the working tree, for `/diff`, `/undo`, `/redo`, `/rewind` and `/recover`."""

import os
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from remind.core.errors import RemindError
from remind.sandbox.snapshots import revert
from remind.sandbox.snapshots.differences import Content, Difference, file_names
from remind.sandbox.snapshots.object_store import (
    KEEP_BACKUP_DAYS,
    KEEP_DAYS,
    ObjectStore,
    TreeEntry,
)
from remind.sandbox.snapshots.revert import Plan
from remind.sandbox.snapshots.single_file import copy_single_file
from remind.sandbox.snapshots.uncopied import (
    REASON_BY_DIGIT,
    Reason,
    UncopiedChange,
    describe,
    is_uncopied,
)
from remind.sandbox.snapshots.worktree import TooLarge, Worktree

ChangedEntry = tuple[str, TreeEntry | None, TreeEntry | None]


class Span(NamedTuple):
    """The change from one snapshot to another."""

    before: str
    after: str
    path: str = ""  # If given, only this file and the folders above it count.

    def reversed(self) -> "Span":
        return Span(self.after, self.before, self.path)


class Comparison(NamedTuple):
    paths: tuple[str, ...]  # What changed and can be reverted.
    created: tuple[str, ...]  # The files and folders among that which are new.
    uncopied: tuple[UncopiedChange, ...]


class Snapshots:
    """Takes, compares and reverts snapshots of `root`, which are stored in `directory`.

    Not thread-safe, but other processes may share `directory`. Methods raise RemindError.
    """

    def __init__(self, root: Path, directory: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self._store = ObjectStore(directory.absolute())
        self._worktree: Worktree | None = None
        self._latest = self._too_large = ""

    def take(self, path: str = "", stop: Event | None = None) -> str:
        """Take a snapshot and return its id. Raises ScanInterrupted once `stop` is set.

        With a `path`, which is relative to the root, the snapshot holds only that file.
        """
        if path:
            with _translate_os_errors():
                self._store.open()
                self._store.add_snapshot(tree := copy_single_file(self.root, path, self._store))
            return tree
        if self._too_large:
            raise TooLarge(self._too_large)
        worktree, self._worktree = self._worktree, None
        try:
            with _translate_os_errors():
                # If the latest snapshot has expired, the objects that `worktree` cached may be
                # gone.
                if not (worktree and self._store.renew(self._latest)):
                    self._store.open()
                    worktree, self._latest = Worktree(self.root, self._store), ""
                tree = worktree.copy(stop or Event())
                if tree != self._latest:
                    self._store.add_snapshot(tree)
        except TooLarge as error:
            self._too_large = str(error)
            raise
        self._worktree, self._latest = worktree, tree
        return tree

    def has_copy(self, path: str) -> bool:
        """Return whether the latest snapshot of the whole tree holds a regular file at `path`."""
        worktree = self._worktree
        return worktree is not None and worktree.has_copy(path)

    def compare(self, span: Span) -> Comparison:
        copied, uncopied = self._changed_entries(span)
        return Comparison(
            file_names((path, _is_file(old) or _is_file(new)) for path, old, new in copied),
            tuple(path for path, old, _ in copied if old is None),
            tuple(filter(None, (describe(*entry) for entry in uncopied))),
        )

    def why_uncopied(self, snapshot: str, path: str) -> Reason | None:
        """Return why a snapshot has no copy of `path`, or None if nothing keeps it from one."""
        entry: TreeEntry | None = TreeEntry(stat.S_IFDIR, snapshot)
        with _translate_os_errors():
            for name in path.split("/"):
                if entry and entry.is_folder:
                    entry = self._store.entries(entry.id).get(name)
        return REASON_BY_DIGIT.get(entry.id[0], "ignored") if entry and is_uncopied(entry) else None

    def differences(self, span: Span, limit: int | None = None) -> list[Difference]:
        """Return the old and new contents of the first `limit` paths that changed."""
        entries = self._changed_entries(span)[0][:limit]
        with _translate_os_errors():
            blobs = self._store.read(
                side.id for _, *sides in entries for side in sides if side and not side.is_folder
            )

        def content(entry: TreeEntry | None) -> Content | None:
            return entry and Content(entry.mode, blobs.get(entry.id, b""))

        return [Difference(path, content(old), content(new)) for path, old, new in entries]

    def net_differences(self, spans: Sequence[Span]) -> list[Difference]:
        """Return one difference for each path, without the changes made between the spans."""
        differences = [each for span in spans for each in self.differences(span)]
        with _translate_os_errors():
            return revert.combine(differences, self._store.directory)

    def plan_revert(self, spans: Sequence[Span], leave: Collection[str] = ()) -> Plan:
        """Plan to revert each span in turn, except at and below the paths to `leave`.

        Later edits are kept. If they conflict, this raises RemindError.
        """
        prefixes = tuple(f"{path}/" for path in leave)
        differences = [
            each
            for span in spans
            for each in self.differences(span)
            if not f"{each.path}/".startswith(prefixes)
        ]
        with _translate_os_errors():
            return revert.plan_revert(self.root, differences, self._store.directory)

    def back_up(self, plan: Plan) -> str:
        """Store the files that `plan` would replace or remove, and return the backup's id."""
        with _translate_os_errors():
            self._store.open()
            # The tree is flat: each name is a whole path, percent-encoded.
            entries = {
                quote(os.fsencode(path), safe=""): TreeEntry(
                    content.mode, self._store.add_blob(content.data)
                )
                for path, content in plan.replaced.items()
            }
            self._store.add_backup(tree := self._store.add_tree(entries))
        return tree

    def plan_recovery(self, backup: str, path: str = "") -> Plan:
        """Plan to put back a backup's files exactly: all of them, or those at or below `path`."""
        with _translate_os_errors():
            if not self._store.has_backup(backup):
                raise RemindError(f"That backup has expired. The limit is {KEEP_BACKUP_DAYS} days.")
            entries = self._store.entries(backup)
            blobs = self._store.read(entry.id for entry in entries.values())
            files = {
                os.fsdecode(unquote_to_bytes(name)): Content(entry.mode, blobs[entry.id])
                for name, entry in entries.items()
            }
            wanted = {name: file for name, file in files.items() if Path(name).is_relative_to(path)}
            return revert.plan_overwrite(self.root, wanted)

    def apply(self, plan: Plan) -> None:
        """Make all of the plan's changes to the working tree, or none."""
        with _translate_os_errors():
            revert.apply(self.root, plan)

    def close(self) -> None:
        self._worktree = None

    def _changed_entries(self, span: Span) -> tuple[list[ChangedEntry], list[ChangedEntry]]:
        """Return the entries that differ: those that are copied, and those that are not."""
        copied: list[ChangedEntry] = []
        uncopied: list[ChangedEntry] = []
        if span.before == span.after:
            return copied, uncopied
        with _translate_os_errors():
            if not self._worktree:
                self._store.open()
            if not (self._store.renew(span.before) and self._store.renew(span.after)):
                raise RemindError(f"That snapshot has expired. The limit is {KEEP_DAYS} days.")
            roots = TreeEntry(stat.S_IFDIR, span.before), TreeEntry(stat.S_IFDIR, span.after)
            for path, old, new in self._compare("", *roots):
                if not span.path or f"{span.path}/".startswith(f"{path}/"):
                    is_copied = not (is_uncopied(old) or is_uncopied(new))
                    (copied if is_copied else uncopied).append((path, old, new))
        return copied, uncopied

    def _compare(self, folder: str, *sides: TreeEntry | None) -> Iterator[ChangedEntry]:
        old, new = (
            self._store.entries(side.id) if side and side.is_folder else {} for side in sides
        )
        for name in sorted(name for name in {*old, *new} if old.get(name) != new.get(name)):
            before, after = old.get(name), new.get(name)
            if not (before and after and before.is_folder and after.is_folder):
                yield folder + name, before, after
            if not (is_uncopied(before) or is_uncopied(after)):
                yield from self._compare(f"{folder}{name}/", before, after)


def _is_file(entry: TreeEntry | None) -> bool:
    return entry is not None and not entry.is_folder


@contextmanager
def _translate_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RemindError(f"{error.filename or 'snapshots'}: {error.strerror}") from error
