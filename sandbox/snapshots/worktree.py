"""Copy the working tree into the snapshot store, reading only what has changed.

An unchanged tree costs one `lstat` per entry. Git is started only to check whether new names are
ignored.
"""

import os
import stat
import time
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from remind.core.errors import RemindError
from remind.core.paths import data_dir
from remind.sandbox.files.contents import read_bytes
from remind.sandbox.snapshots.git_index import import_unchanged
from remind.sandbox.snapshots.ignore_rules import IgnoreRules
from remind.sandbox.snapshots.object_store import EXCLUDED_ENTRY, ObjectStore, TreeEntry
from remind.sandbox.snapshots.stamps import (
    MISSING_FILE_STAMP,
    StatCache,
    StatSignature,
    load_stat_cache,
    reliable_signature,
    save_stat_cache,
    stamp_of,
)
from remind.sandbox.snapshots.uncopied import MAX_FILE_BYTES, Reason, fingerprint, is_uncopied

MAX_DEPTH = 100
# The maximum number of entries and of bytes. A large folder without git is seldom a project.
REPOSITORY_LIMITS = (500_000, 4_000_000_000)
FOLDER_LIMITS = (20_000, 500_000_000)
# The saved stat cache and git's index are used only when more files than this need reading.
STAT_CACHE_THRESHOLD = 1000
SKIPPED_NAMES = {"__pycache__"}


class TooLarge(RemindError):
    """The folder exceeds the size limits for a snapshot."""


class ScanInterrupted(Exception):
    """The caller set `stop` before the snapshot was complete."""


@dataclass
class FolderState:
    """A folder as last scanned. Stat signatures too recent to be reliable are not kept."""

    path: str  # Relative to the root, with a trailing slash; empty for the root.
    signature: StatSignature | None = None
    rules: StatSignature | None = MISSING_FILE_STAMP  # The stat signature of its .gitignore.
    is_folder_by_name: dict[str, bool] = field(default_factory=dict)
    ignored: set[str] = field(default_factory=set)
    signatures: dict[str, StatSignature] = field(default_factory=dict)
    folders: dict[str, "FolderState"] = field(default_factory=dict)
    entries: dict[str, TreeEntry] = field(default_factory=dict)
    tree: str = ""  # Empty while `entries` has changes that are not stored.

    def put(self, name: str, entry: TreeEntry) -> None:
        if self.entries.get(name) != entry:
            self.entries[name], self.tree = entry, ""

    def drop(self, name: str) -> None:
        for table in (self.is_folder_by_name, self.signatures, self.folders, self.entries):
            table.pop(name, None)
        self.ignored.discard(name)
        self.tree = ""


ChangedFile = tuple[FolderState, str, StatSignature]
Level = list[tuple[FolderState, bool]]  # Folders, and whether their ignore rules have changed.


class Worktree:
    """An incremental scanner. Discard it after an error: its cache may name unstored objects."""

    def __init__(self, root: Path, store: ObjectStore) -> None:
        self._root, self._store = os.path.join(root, ""), store
        self._ignores = IgnoreRules(root, store.directory)
        own = (os.path.realpath(folder) for folder in (store.directory, data_dir()))
        self._own_folders = {folder.removeprefix(self._root) for folder in own}
        limits = REPOSITORY_LIMITS if self._ignores.in_git else FOLDER_LIMITS
        self._max_entries, self._max_bytes = limits
        self._root_folder = FolderState("")
        self._rules: StatSignature | None = None
        self._started = self._entries_left = 0
        self._stop = Event()

    def copy(self, stop: Event) -> str:
        """Store the tree and return its id."""
        self._started, self._entries_left = time.time_ns(), self._max_entries
        self._stop = stop
        visited, changed_files = self._scan()
        if sum(signature[1] for _, _, signature in changed_files) > self._max_bytes:
            raise TooLarge(self._too_large_message(f"{self._max_bytes // 1_000_000:,} MB"))
        saved = load_stat_cache(self._store) if len(changed_files) > STAT_CACHE_THRESHOLD else {}
        unknown = {
            folder.path + name: signature
            for folder, name, signature in changed_files
            if signature not in saved
        }
        stat_cache = saved
        if self._ignores.in_git and len(unknown) > STAT_CACHE_THRESHOLD:
            stat_cache = saved | import_unchanged(Path(self._root), self._store, unknown)
        for folder, name, signature in changed_files:
            self._copy_file(folder, name, signature, stat_cache)
        for folder in reversed(visited):
            self._check_stop()
            for name, child in folder.folders.items():
                folder.put(name, TreeEntry(folder.entries[name].mode, child.tree))
            folder.tree = folder.tree or self._store.add_tree(folder.entries)
        if len(unknown) > STAT_CACHE_THRESHOLD:
            stat_cache = {
                signature: each.entries[name].id
                for each in visited
                for name, signature in each.signatures.items()
            }
            save_stat_cache(self._store, self._root_folder.tree, stat_cache)
        return self._root_folder.tree

    def has_copy(self, path: str) -> bool:
        """Return whether the last `copy` stored a regular file at `path`."""
        *parents, name = path.split("/")
        folder = self._root_folder
        for parent in parents:
            if not (child := folder.folders.get(parent)):
                return False
            folder = child
        entry = folder.entries.get(name)
        return entry is not None and stat.S_ISREG(entry.mode) and not is_uncopied(entry)

    def _check_stop(self) -> None:
        if self._stop.is_set():
            raise ScanInterrupted

    def _scan(self) -> tuple[list[FolderState], list[ChangedFile]]:
        """Return the folders visited, parents first, and the files that need copying.

        The scan is breadth-first, so that one git call checks all the new names at each depth.
        """
        os.stat(self._root)  # A missing root is an error, not an empty tree.
        rules = stamp_of(self._ignores.exclude_file)
        level = [(self._root_folder, rules != self._rules)]
        self._rules = rules
        visited: list[FolderState] = []
        changed_files: list[ChangedFile] = []
        while level:
            level = self._refresh_names(level)
            for folder, _ in level:
                self._check_stop()
                self._fingerprint_ignored(folder)
                visited.append(folder)
                changed_files += self._find_changed_files(folder)
            level = [
                (child, rules_changed)
                for folder, rules_changed in level
                for child in folder.folders.values()
            ]
        return visited, changed_files

    def _refresh_names(self, level: Level) -> Level:
        """Update each folder's names, and which of them are ignored."""
        listed, unchecked = [], {}
        for folder, rules_changed in level:
            self._check_stop()
            location = self._root + folder.path
            signature, before = stamp_of(location), folder.is_folder_by_name
            if signature != folder.signature:
                is_folder_by_name = self._list_folder(location)
                for name, _ in before.items() - is_folder_by_name.items():
                    folder.drop(name)
                folder.is_folder_by_name, folder.signature = (
                    is_folder_by_name,
                    reliable_signature(signature, self._started),
                )
            rules = (
                stamp_of(location + ".gitignore")
                if ".gitignore" in folder.is_folder_by_name
                else MISSING_FILE_STAMP
            )
            rules_changed |= rules != folder.rules
            folder.rules = reliable_signature(rules, self._started)
            names = folder.is_folder_by_name.keys() - (() if rules_changed else before.keys())
            folder.ignored = (folder.ignored - names) | (names & {".git"})
            unchecked.update({folder.path + name: (folder, name) for name in names - {".git"}})
            listed.append((folder, rules_changed))
        ignored = self._ignores.select_ignored(unchecked) | (self._own_folders & unchecked.keys())
        for path in ignored:
            folder, name = unchecked[path]
            folder.ignored.add(name)
        return listed

    def _fingerprint_ignored(self, folder: FolderState) -> None:
        for name in folder.ignored:
            self._exclude(folder, name, "git" if name == ".git" else "ignored")

    def _list_folder(self, location: str) -> dict[str, bool]:
        is_folder_by_name = {}
        try:
            with os.scandir(location) as entries:
                for entry in entries:
                    self._entries_left -= 1
                    if self._entries_left < 0:
                        raise TooLarge(self._too_large_message(f"{self._max_entries:,} files"))
                    if entry.name not in SKIPPED_NAMES:
                        is_folder_by_name[entry.name] = entry.is_dir(follow_symlinks=False)
        except (FileNotFoundError, NotADirectoryError):
            pass  # The folder was removed during the scan.
        return is_folder_by_name

    def _find_changed_files(self, folder: FolderState) -> list[ChangedFile]:
        """Update a folder's entries, and return the files that need copying."""
        changed_files, location, signatures = [], self._root + folder.path, folder.signatures
        for name in folder.is_folder_by_name.keys() - folder.ignored:
            signature = stamp_of(location + name)
            if signature == signatures.get(name):
                continue
            mode, size = signature[:2]
            if stat.S_ISDIR(mode) and _can_enter(location + name, folder.path.count("/")):
                child = folder.folders.setdefault(name, FolderState(f"{folder.path}{name}/"))
                folder.put(name, TreeEntry(mode, child.tree))
                signatures[name] = signature
            elif stat.S_ISLNK(mode) or (stat.S_ISREG(mode) and size <= MAX_FILE_BYTES):
                folder.folders.pop(name, None)
                changed_files.append((folder, name, signature))
            else:
                self._exclude(folder, name, "large" if stat.S_ISREG(mode) else "unreadable")
        return changed_files

    def _copy_file(
        self, folder: FolderState, name: str, signature: StatSignature, stat_cache: StatCache
    ) -> None:
        mode = signature[0]
        is_link = stat.S_ISLNK(mode)
        if not (blob := stat_cache.get(signature)):
            self._check_stop()
            path = self._root + folder.path + name
            try:
                data = (
                    os.fsencode(os.readlink(path)) if is_link else read_bytes(path, MAX_FILE_BYTES)
                )
            except OSError:
                self._exclude(folder, name, "unreadable")
                return
            blob = self._store.add_blob(data)
        folder.put(name, TreeEntry(stat.S_IFLNK if is_link else mode, blob))
        if reliable_signature(signature, self._started):
            folder.signatures[name] = signature
        else:
            folder.signatures.pop(name, None)

    def _exclude(self, folder: FolderState, name: str, reason: Reason) -> None:
        folder.signatures.pop(name, None)
        folder.folders.pop(name, None)
        location = self._root + folder.path + name
        is_own = folder.path + name in self._own_folders
        folder.put(name, EXCLUDED_ENTRY if is_own else fingerprint(location, reason))

    def _too_large_message(self, limit: str) -> str:
        advice = (
            "list some in .gitignore" if self._ignores.in_git else "start in a project's folder"
        )
        return f"{self._root} has more than {limit}, too much for a snapshot; {advice}"


def _can_enter(path: str, depth: int) -> bool:
    return depth < MAX_DEPTH and os.access(path, os.R_OK | os.X_OK)
