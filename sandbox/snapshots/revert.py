"""Revert the change between two snapshots in the working tree, completely or not at all."""

import os
import stat
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from remind.core.errors import RemindError
from remind.core.files import replace_file
from remind.core.git import run_git
from remind.sandbox.files.contents import MAX_BYTES, read_bytes

MAX_LISTED_CONFLICTS = 5


class Content(NamedTuple):
    """The state of a path: a file and its bytes, a symlink and its target, or a folder."""

    mode: int
    data: bytes = b""


NEW_FOLDER = Content(stat.S_IFDIR | 0o755)


class Difference(NamedTuple):
    """The old and new state of one path. None means that the path does not exist."""

    path: str
    before: Content | None
    after: Content | None

    @property
    def affects_file(self) -> bool:
        return any(side and not _is_folder(side) for side in (self.before, self.after))


class Conflict(Exception):
    """A later edit overlaps the change that is being reverted."""


def revert(root: Path, differences: Sequence[Difference], git_dir: Path) -> tuple[str, ...]:
    """Restore each path's `before` state, keeping later edits. Return the files changed.

    `differences` must list each folder before its contents. `git_dir` is the snapshot store.
    """
    updates = _plan(root, differences, git_dir)
    _apply(root, updates)
    return tuple(update.path for update in updates if update.affects_file)


def _plan(root: Path, differences: Sequence[Difference], git_dir: Path) -> list[Difference]:
    """Return the updates from the current state to the reverted one, or raise on a conflict."""
    updates, conflicts = [], []
    for path, before, after in differences:
        current = _read_entry(root / path)
        try:
            if (wanted := _reverted_content(before, after, current, git_dir)) != current:
                updates.append(Difference(path, current, wanted))
        except Conflict:
            conflicts.append(path)
    if conflicts:
        names = ", ".join(conflicts[:MAX_LISTED_CONFLICTS])
        if len(conflicts) > MAX_LISTED_CONFLICTS:
            names += f" and {len(conflicts) - MAX_LISTED_CONFLICTS} more"
        raise RemindError(f"Later edits to {names} conflict with this, so nothing was changed.")
    return updates


def _apply(root: Path, updates: list[Difference]) -> None:
    """Apply every update, or roll back those already applied and raise RemindError."""
    with ExitStack() as rollback:
        try:
            for name, current, wanted in reversed(updates):
                if _must_remove(root / name, current, wanted):
                    _write_entry(root / name, current, wanted=None)
                    rollback.callback(_write_entry, root / name, None, current)
            for name, current, wanted in updates:
                if wanted:
                    _create_parents(root, name, rollback)
                    existing = current if _both_files(current, wanted) else None
                    _write_entry(root / name, existing, wanted)
                    rollback.callback(_write_entry, root / name, wanted, existing)
        except OSError as error:
            raise RemindError(f"{name}: {error.strerror}, so nothing was changed.") from error
        rollback.pop_all()


def _must_remove(path: Path, current: Content | None, wanted: Content | None) -> bool:
    if _is_folder(current) and wanted is None and any(path.iterdir()):
        return False  # The folder contains files that are ignored or were added later.
    return current is not None and not _both_files(current, wanted)


def _create_parents(root: Path, name: str, rollback: ExitStack) -> None:
    for parent in reversed(Path(name).parents[:-1]):
        if not os.path.lexists(root / parent):
            _write_entry(root / parent, current=None, wanted=NEW_FOLDER)
            rollback.callback(_write_entry, root / parent, NEW_FOLDER, None)


def _is_folder(state: Content | None) -> bool:
    return state is not None and stat.S_ISDIR(state.mode)


def _both_files(one: Content | None, other: Content | None) -> bool:
    return all(state and stat.S_ISREG(state.mode) for state in (one, other))


def _has_no_symlink_parent(path: Path) -> bool:
    """Return whether no folder above `path` is a symlink, which could leave the repository."""
    return os.path.realpath(path.parent) == str(path.parent)


def _read_entry(path: Path) -> Content | None:
    if not (_has_no_symlink_parent(path) and os.path.lexists(path)):
        return None
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return Content(stat.S_IFLNK, os.fsencode(os.readlink(path)))
    return Content(mode, read_bytes(path) if stat.S_ISREG(mode) else b"")


def _reverted_content(
    before: Content | None, after: Content | None, current: Content | None, git_dir: Path
) -> Content | None:
    """Return `current` with the change from `before` to `after` undone, or raise Conflict."""
    if current == before or (_is_folder(current) and _is_folder(before)):
        return current
    if current == after or (_is_folder(current) and _is_folder(after)):
        return before
    if not (
        before and after and current and _both_files(before, after) and _both_files(after, current)
    ):
        raise Conflict
    if len(current.data) > MAX_BYTES:
        raise Conflict
    mode = before.mode if current.mode == after.mode else current.mode
    if before.data in (after.data, current.data):
        return Content(mode, current.data)
    if current.data == after.data:
        return Content(mode, before.data)
    return Content(mode, _merge(current.data, after.data, before.data, git_dir))


def _merge(ours: bytes, base: bytes, theirs: bytes, git_dir: Path) -> bytes:
    """Return the three-way merge of the contents, or raise Conflict."""
    versions = {"ours": ours, "base": base, "theirs": theirs}
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in versions.items():
            Path(scratch, name).write_bytes(data)
        paths = [os.path.join(scratch, name) for name in versions]
        result = run_git(git_dir, "merge-file", "--stdout", *paths, git_dir=git_dir, ok=range(256))
    if result.returncode:
        raise Conflict
    return result.stdout


def _write_entry(path: Path, current: Content | None, wanted: Content | None) -> None:
    """Create, remove or rewrite one entry."""
    if not _has_no_symlink_parent(path):
        raise NotADirectoryError(0, "a symlink has replaced a folder above it")
    if wanted is None:
        (path.rmdir if _is_folder(current) else path.unlink)()
    elif stat.S_ISDIR(wanted.mode):
        path.mkdir()
        path.chmod(stat.S_IMODE(wanted.mode) | stat.S_IRWXU)
    elif stat.S_ISLNK(wanted.mode):
        path.symlink_to(os.fsdecode(wanted.data))
    else:
        replace_file(path, wanted.data, stat.S_IMODE(wanted.mode))
