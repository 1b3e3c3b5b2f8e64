"""Taking a change between two snapshots out of the working tree: all of it, or nothing."""

import os
import stat
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from remind.core.errors import RemindError
from remind.core.git import git
from remind.sandbox.files.contents import MAX_BYTES, load, save

MAX_NAMED = 5


class Content(NamedTuple):
    """What lies at a path: a file and its bytes, a symlink and its target, or a folder."""

    mode: int
    data: bytes = b""


class Difference(NamedTuple):
    path: str
    before: Content | None
    after: Content | None


class Conflict(Exception):
    """A later change stands in the way."""


def revert(root: Path, differences: Sequence[Difference], shadow: Path) -> tuple[str, ...]:
    """Put back what was there before, keeping later edits. Returns the files that it changed.

    `differences` has each folder ahead of what lies in it.
    """
    moves, conflicts = [], []
    for path, before, after in differences:
        now = _look(root / path)
        try:
            if (wanted := _wanted(before, after, now, shadow)) != now:
                moves.append((path, now, wanted))
        except Conflict:
            conflicts.append(path)
    if conflicts:
        more = f" and {len(conflicts) - MAX_NAMED} more" * (len(conflicts) > MAX_NAMED)
        names = ", ".join(conflicts[:MAX_NAMED]) + more
        raise RemindError(f"Later changes to {names} are in the way, so nothing was changed.")
    with ExitStack() as rollback:

        def move(name: str, now: Content | None, wanted: Content | None) -> None:
            _put(root / name, now, wanted)
            rollback.callback(_put, root / name, wanted, now)

        try:
            for name, now, wanted in reversed(moves):
                if _is_folder(now) and wanted is None and any((root / name).iterdir()):
                    continue  # It holds what is ignored, or was added later.
                if now and not _both_files(now, wanted):
                    move(name, now, None)
            for name, now, wanted in moves:
                if wanted:
                    for parent in reversed(Path(name).parents[:-1]):
                        if not os.path.lexists(root / parent):
                            move(str(parent), None, Content(stat.S_IFDIR | 0o755))
                    move(name, now if _both_files(now, wanted) else None, wanted)
        except OSError as error:
            raise RemindError(f"{name}: {error.strerror}, so nothing was changed.") from error
        rollback.pop_all()
    return tuple(name for name, *states in moves if any(s and not _is_folder(s) for s in states))


def _is_folder(state: Content | None) -> bool:
    return state is not None and stat.S_ISDIR(state.mode)


def _both_files(one: Content | None, other: Content | None) -> bool:
    return all(state and stat.S_ISREG(state.mode) for state in (one, other))


def _direct(path: Path) -> bool:
    """Whether no symlink leads `path` elsewhere, perhaps out of the repository."""
    return os.path.realpath(path.parent) == str(path.parent)


def _look(path: Path) -> Content | None:
    if not (_direct(path) and os.path.lexists(path)):
        return None
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return Content(stat.S_IFLNK, os.fsencode(os.readlink(path)))
    return Content(mode, load(path) if stat.S_ISREG(mode) else b"")


def _wanted(
    before: Content | None, after: Content | None, now: Content | None, shadow: Path
) -> Content | None:
    if now == before or (_is_folder(now) and _is_folder(before)):
        return now
    if now == after or (_is_folder(now) and _is_folder(after)):
        return before
    if not (before and after and now and _both_files(before, after) and _both_files(after, now)):
        raise Conflict
    if len(now.data) > MAX_BYTES:
        raise Conflict
    mode = before.mode if now.mode == after.mode else now.mode
    if before.data in (after.data, now.data):
        return Content(mode, now.data)
    if now.data == after.data:
        return Content(mode, before.data)
    with tempfile.TemporaryDirectory() as scratch:
        sides = {"now": now, "after": after, "before": before}
        for name, state in sides.items():
            Path(scratch, name).write_bytes(state.data)
        paths = [os.path.join(scratch, name) for name in sides]
        status, merged = git(shadow, "merge-file", "--stdout", *paths, good=range(256))
    if status:
        raise Conflict
    return Content(mode, merged)


def _put(path: Path, now: Content | None, wanted: Content | None) -> None:
    """Create, remove or rewrite one entry."""
    if not _direct(path):
        raise NotADirectoryError(0, "a symlink has replaced a folder above it")
    if wanted is None:
        (path.rmdir if _is_folder(now) else path.unlink)()
    elif stat.S_ISDIR(wanted.mode):
        path.mkdir()
        path.chmod(stat.S_IMODE(wanted.mode) | stat.S_IRWXU)
    elif stat.S_ISLNK(wanted.mode):
        path.symlink_to(os.fsdecode(wanted.data))
    else:
        save(path, wanted.data, stat.S_IMODE(wanted.mode))
