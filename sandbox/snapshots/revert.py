"""Plan changes to the working tree, and apply them completely or not at all."""

import os
import stat
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.files import replace_file
from remind.core.git import run_git
from remind.sandbox.files.contents import MAX_BYTES, read_bytes
from remind.sandbox.snapshots.differences import Content, Difference, file_names, is_folder

MAX_LISTED_CONFLICTS = 5
NEW_FOLDER = Content(stat.S_IFDIR | 0o755)


@dataclass(frozen=True)
class Plan:
    updates: list[Difference]  # From the current state to the wanted one, folders first.
    merged: tuple[str, ...] = ()  # The files that keep later edits, so are not as they once were.

    @property
    def paths(self) -> tuple[str, ...]:
        return file_names((update.path, update.affects_file) for update in self.updates)

    @property
    def replaced(self) -> dict[str, Content]:
        """The files and symlinks that the plan overwrites or removes."""
        return {path: now for path, now, _ in self.updates if now and not is_folder(now)}


class Conflict(Exception):
    """A later edit overlaps the change that is being reverted."""


class DiskReader:
    """Reads paths by their exact names, also where the file system ignores case."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._names_by_folder = {"": set(os.listdir(root))}

    def read(self, path: str) -> Content | None:
        """Return the state of `path`. One that is reached through a symlink does not exist."""
        mode = self._mode(path)
        if stat.S_ISLNK(mode):
            return Content(stat.S_IFLNK, os.fsencode(os.readlink(self._root / path)))
        if stat.S_ISREG(mode):
            return Content(mode, read_bytes(self._root / path))
        return Content(mode) if mode else None

    def names(self, folder: str) -> set[str]:
        if folder not in self._names_by_folder:
            exists = stat.S_ISDIR(self._mode(folder))
            self._names_by_folder[folder] = set(os.listdir(self._root / folder) if exists else ())
        return self._names_by_folder[folder]

    def _mode(self, path: str) -> int:
        folder, name = os.path.split(path)
        return (self._root / path).lstat().st_mode if name in self.names(folder) else 0


def plan_revert(root: Path, differences: Sequence[Difference], git_dir: Path) -> Plan:
    """Plan to revert each difference in turn, keeping later edits. `git_dir` is the store."""
    disk = DiskReader(root)
    current = {path: disk.read(path) for path, _, _ in differences}
    wanted, conflicts = dict(current), set()
    for path, before, after in differences:
        try:
            wanted[path] = _reverted_content(before, after, wanted[path], git_dir)
        except Conflict:
            conflicts.add(path)
    if conflicts:
        names = ", ".join(sorted(conflicts)[:MAX_LISTED_CONFLICTS])
        if len(conflicts) > MAX_LISTED_CONFLICTS:
            names += f" and {len(conflicts) - MAX_LISTED_CONFLICTS} more"
        raise RemindError(
            f"Later edits to {names} conflict with this, so nothing was changed. Revert those "
            "edits and try again, or keep them and ask the agent to edit the files instead."
        )
    _keep_occupied_folders(disk, current, wanted)
    updates = _updates(current, wanted)
    original = {path: before for path, before, _ in differences}
    merged = (it.path for it in updates if it.affects_file and it.after != original[it.path])
    return Plan(updates, tuple(merged))


def plan_overwrite(root: Path, wanted: Mapping[str, Content]) -> Plan:
    """Plan to write these files, whatever is in them now, if that can be backed up."""
    disk = DiskReader(root)
    current = {path: disk.read(path) for path in wanted}
    for path, content in current.items():
        is_file = content and stat.S_IFMT(content.mode) in (stat.S_IFREG, stat.S_IFLNK)
        if content and not (is_file and len(content.data) <= MAX_BYTES):
            raise RemindError(f"{path} is now a folder or too large to back up. Move it first.")
    return Plan(_updates(current, wanted))


def combine(differences: Sequence[Difference], git_dir: Path) -> list[Difference]:
    """Return the net effect on each path of `differences`, which are in order of time.

    Edits made between them are left out, unless they overlap.
    """
    net: dict[str, Difference] = {}
    for path, before, after in reversed(differences):
        if later := net.get(path):
            with suppress(Conflict):
                before = _reverted_content(before, after, later.before, git_dir)
            after = later.after
        net[path] = Difference(path, before, after)
    return [net[path] for path in sorted(net) if net[path].before != net[path].after]


def _keep_occupied_folders(
    disk: DiskReader, current: Mapping[str, Content | None], wanted: dict[str, Content | None]
) -> None:
    """Do not remove a folder that has files that are ignored or were added later."""
    for path in sorted(wanted, reverse=True):
        is_removed = is_folder(current[path]) and wanted[path] is None
        if is_removed and any(wanted.get(f"{path}/{name}", True) for name in disk.names(path)):
            wanted[path] = current[path]


def _updates(
    current: Mapping[str, Content | None], wanted: Mapping[str, Content | None]
) -> list[Difference]:
    updates = (Difference(path, current[path], wanted[path]) for path in sorted(current))
    return [
        update
        for update in updates
        if update.before != update.after and not all(map(is_folder, (update.before, update.after)))
    ]


def apply(root: Path, plan: Plan) -> None:
    """Apply every update, or roll back those already applied and raise RemindError."""
    with ExitStack() as rollback:
        try:
            for name, current, wanted in reversed(plan.updates):
                if current and not _both_files(current, wanted):
                    _write_entry(root / name, current, wanted=None)
                    rollback.callback(_write_entry, root / name, None, current)
            for name, current, wanted in plan.updates:
                if wanted:
                    _create_parents(root, name, rollback)
                    existing = current if _both_files(current, wanted) else None
                    _write_entry(root / name, existing, wanted)
                    rollback.callback(_write_entry, root / name, wanted, existing)
        except OSError as error:
            raise RemindError(f"{name}: {error.strerror}, so nothing was changed.") from error
        rollback.pop_all()


def _create_parents(root: Path, name: str, rollback: ExitStack) -> None:
    for parent in reversed(Path(name).parents[:-1]):
        if not os.path.lexists(root / parent):
            _write_entry(root / parent, current=None, wanted=NEW_FOLDER)
            rollback.callback(_write_entry, root / parent, NEW_FOLDER, None)


def _both_files(one: Content | None, other: Content | None) -> bool:
    return all(state and stat.S_ISREG(state.mode) for state in (one, other))


def _has_no_symlink_parent(path: Path) -> bool:
    """Return whether no folder above `path` is a symlink, which could leave the repository."""
    return os.path.realpath(path.parent) == str(path.parent)


def _reverted_content(
    before: Content | None, after: Content | None, current: Content | None, git_dir: Path
) -> Content | None:
    """Return `current` with the change from `before` to `after` undone, or raise Conflict."""
    if current == before or (is_folder(current) and is_folder(before)):
        return current
    if current == after or (is_folder(current) and is_folder(after)):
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
    if current is None and os.path.lexists(path):
        raise FileExistsError(0, "another file is in its place")
    if wanted is None:
        (path.rmdir if is_folder(current) else path.unlink)()
    elif stat.S_ISDIR(wanted.mode):
        path.mkdir()
        path.chmod(stat.S_IMODE(wanted.mode) | stat.S_IRWXU)
    elif stat.S_ISLNK(wanted.mode):
        path.symlink_to(os.fsdecode(wanted.data))
    else:
        replace_file(path, wanted.data, stat.S_IMODE(wanted.mode))
