"""Copying the working tree into the shadow, and only what has changed since the last time.

A tree in which nothing has changed costs one `lstat` an entry, and git is started only to ask
whether new names are ignored.
"""

import os
import stat
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.paths import data_dir
from remind.sandbox.files.contents import load
from remind.sandbox.snapshots.ignores import Ignores
from remind.sandbox.snapshots.shadow import LEFT_OUT, Entry, Shadow
from remind.sandbox.snapshots.stamps import (
    ABSENT,
    Known,
    Stamp,
    load_stamps,
    save_stamps,
    settled,
    stamp_of,
)

MAX_FILE_BYTES = 10_000_000
MAX_DEPTH = 100
# The most entries and bytes to copy. A large folder without git is seldom a project.
REPOSITORY_LIMITS = (500_000, 4_000_000_000)
FOLDER_LIMITS = (20_000, 500_000_000)
WORTH_REMEMBERING = 1000  # Files read.
UNSEEN = {".git", "__pycache__"}


class TooLarge(RemindError):
    """The folder is past the limits for a snapshot."""


@dataclass
class Folder:
    """What was last seen in a folder. A stamp too fresh to rely on is not kept."""

    path: str  # From the root, with a closing slash; empty for the root itself.
    stamp: Stamp | None = None
    rules: Stamp | None = ABSENT  # Of its .gitignore.
    kinds: dict[str, bool] = field(default_factory=dict)  # Every name: whether it is a folder.
    ignored: set[str] = field(default_factory=set)
    stamps: dict[str, Stamp] = field(default_factory=dict)
    folders: dict[str, "Folder"] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    tree: str = ""  # Empty while `entries` has changes that are not stored.

    def put(self, name: str, entry: Entry) -> None:
        if self.entries.get(name) != entry:
            self.entries[name], self.tree = entry, ""

    def drop(self, name: str) -> None:
        for table in (self.kinds, self.stamps, self.folders, self.entries):
            table.pop(name, None)
        self.ignored.discard(name)
        self.tree = ""


Stale = tuple[Folder, str, Stamp]


class Worktree:
    """After any fault, discard it: what it remembers may not have been stored."""

    def __init__(self, root: Path, shadow: Shadow) -> None:
        self._root, self._shadow = os.path.join(root, ""), shadow
        self._ignores = Ignores(root, shadow.directory)
        self._ours = {os.path.realpath(folder) for folder in (shadow.directory, data_dir())}
        self._limits = REPOSITORY_LIMITS if self._ignores.in_git else FOLDER_LIMITS
        self._top = Folder("")
        self._rules: Stamp | None = None
        self._started = self._room = 0

    def copy(self, only: Collection[str] | None = None) -> str:
        """Store the tree and return its id. With `only`, no other known folder is looked at."""
        self._started, self._room = time.time_ns(), self._limits[0]
        seen, stale = self._survey(only)
        if sum(stamp[1] for _, _, stamp in stale) > self._limits[1]:
            raise TooLarge(self._too_large(f"{self._limits[1] // 1_000_000:,} MB"))
        known = load_stamps(self._shadow) if len(stale) > WORTH_REMEMBERING else {}
        for folder, name, stamp in stale:
            self._copy_file(folder, name, stamp, known)
        for folder in reversed(seen):
            for name, child in folder.folders.items():
                folder.put(name, Entry(folder.entries[name].mode, child.tree))
            folder.tree = folder.tree or self._shadow.add_tree(folder.entries)
        if sum(stamp not in known for _, _, stamp in stale) > WORTH_REMEMBERING:
            known = {s: each.entries[name].id for each in seen for name, s in each.stamps.items()}
            save_stamps(self._shadow, self._top.tree, known)
        return self._top.tree

    def _survey(self, only: Collection[str] | None) -> tuple[list[Folder], list[Stale]]:
        """The folders looked at, each ahead of those in it, and the files to copy.

        It goes level by level, so that git is asked about all new names of a level at once.
        """
        os.stat(self._root)  # A root that is gone is a fault, not an empty tree.
        rules = stamp_of(self._ignores.rules)
        level = [(self._top, rules != self._rules)]
        self._rules = rules
        seen: list[Folder] = []
        stale: list[Stale] = []
        while level:
            level = self._list(level)
            for folder, _ in level:
                seen.append(folder)
                stale += self._compare(folder)
            level = [
                (child, new_rules)
                for folder, new_rules in level
                for child in folder.folders.values()
                if only is None or new_rules or not child.tree or child.path in only
            ]
        return seen, stale

    def _list(self, level: list[tuple[Folder, bool]]) -> list[tuple[Folder, bool]]:
        """Bring these folders' names up to date. The flag says that ignore rules have changed."""
        listed, unjudged = [], {}
        for folder, new_rules in level:
            place = self._root + folder.path
            stamp, before = stamp_of(place), folder.kinds
            if stamp != folder.stamp:
                kinds = self._names(place)
                for name, _ in before.items() - kinds.items():
                    folder.drop(name)
                folder.kinds, folder.stamp = kinds, settled(stamp, self._started)
            rules = stamp_of(place + ".gitignore") if ".gitignore" in folder.kinds else ABSENT
            new_rules |= rules != folder.rules
            folder.rules = settled(rules, self._started)
            for name in folder.kinds.keys() - (() if new_rules else before.keys()):
                unjudged[folder.path + name] = folder, name
            listed.append((folder, new_rules))
        ignored = self._ignores.among(unjudged)
        for path, (folder, name) in unjudged.items():
            if path in ignored or self._root + path in self._ours:
                folder.ignored.add(name)
                self._leave_out(folder, name)
            else:
                folder.ignored.discard(name)
        return listed

    def _names(self, place: str) -> dict[str, bool]:
        kinds = {}
        try:
            with os.scandir(place) as entries:
                for entry in entries:
                    self._room -= 1
                    if self._room < 0:
                        raise TooLarge(self._too_large(f"{self._limits[0]:,} files"))
                    if entry.name not in UNSEEN:
                        kinds[entry.name] = entry.is_dir(follow_symlinks=False)
        except (FileNotFoundError, NotADirectoryError):
            pass  # It was removed under our feet.
        return kinds

    def _compare(self, folder: Folder) -> list[Stale]:
        """Note what has changed among a folder's entries, and return the files to copy."""
        stale, place, stamps = [], self._root + folder.path, folder.stamps
        for name in folder.kinds.keys() - folder.ignored:
            stamp = stamp_of(place + name)
            if stamp == stamps.get(name):
                continue
            mode, size = stamp[:2]
            if stat.S_ISDIR(mode) and _can_enter(place + name, folder.path.count("/")):
                child = folder.folders.setdefault(name, Folder(f"{folder.path}{name}/"))
                folder.put(name, Entry(mode, child.tree))
                stamps[name] = stamp
            elif stat.S_ISLNK(mode) or (stat.S_ISREG(mode) and size <= MAX_FILE_BYTES):
                folder.folders.pop(name, None)
                stale.append((folder, name, stamp))
            else:
                self._leave_out(folder, name)
        return stale

    def _copy_file(self, folder: Folder, name: str, stamp: Stamp, known: Known) -> None:
        path, mode = self._root + folder.path + name, stamp[0]
        is_link = stat.S_ISLNK(mode)
        if not (blob := known.get(stamp)):
            try:
                data = os.fsencode(os.readlink(path)) if is_link else load(path, MAX_FILE_BYTES)
            except OSError:
                self._leave_out(folder, name)
                return
            blob = self._shadow.add_blob(data)
        folder.put(name, Entry(stat.S_IFLNK if is_link else mode, blob))
        if settled(stamp, self._started):
            folder.stamps[name] = stamp
        else:
            folder.stamps.pop(name, None)

    def _leave_out(self, folder: Folder, name: str) -> None:
        folder.stamps.pop(name, None)
        folder.folders.pop(name, None)
        folder.put(name, LEFT_OUT)

    def _too_large(self, limit: str) -> str:
        advice = (
            "list some in .gitignore" if self._ignores.in_git else "start in a project's folder"
        )
        return f"{self._root} holds more than {limit}, too much to copy; {advice}"


def _can_enter(path: str, depth: int) -> bool:
    return depth < MAX_DEPTH and os.access(path, os.R_OK | os.X_OK)
