"""Files that a snapshot does not copy. It holds a fingerprint of each, to notice a change."""

import hashlib
import os
import stat
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from remind.core.paths import git_dirs
from remind.sandbox.snapshots.generated import is_cache, is_generated
from remind.sandbox.snapshots.object_store import EXCLUDED_ENTRY, TreeEntry
from remind.sandbox.snapshots.stamps import stamp_of

MAX_FILE_BYTES = 10_000_000
# A fingerprint covers the entries nearest the top of a folder. A name costs less than a `stat`.
MAX_STAT_ENTRIES = 2_000
MAX_NAMED_ENTRIES = 50_000

Reason = Literal["ignored", "large", "git", "unreadable", "outside", "no_snapshot"]
REASON_TEXTS: dict[Reason, str] = {
    "ignored": "ignored by git",
    "large": f"over {MAX_FILE_BYTES // 1_000_000} MB",
    "git": "git's commits and branches",
    "unreadable": "not a readable file",
    "outside": "outside the repository",
    "no_snapshot": "no snapshot could be taken",
}
# The first digit of a fingerprint gives the reason. The digits are a stored format.
DIGIT_BY_REASON: dict[Reason, str] = {"ignored": "2", "large": "3", "git": "4", "unreadable": "5"}
REASON_BY_DIGIT = {digit: reason for reason, digit in DIGIT_BY_REASON.items()}
GIT_REFS = ("HEAD", "packed-refs", "refs/heads", "refs/tags", "refs/stash", "reftable")


@dataclass(frozen=True)
class UncopiedChange:
    """A change that undo cannot revert. `path` is empty if it is not known what changed."""

    path: str
    # "reclassified": it began or ceased to be ignored, and may also have changed.
    change: Literal["created", "changed", "deleted", "reclassified"]
    reason: Reason

    @property
    def may_lose_data(self) -> bool:
        """Whether contents that no snapshot holds may be gone from the path."""
        if self.reason == "git":
            return self.change == "deleted"
        is_build_output = self.reason == "ignored" and is_generated(os.path.basename(self.path))
        return self.change in ("changed", "deleted") and not is_build_output

    def __str__(self) -> str:
        reason = REASON_TEXTS[self.reason]
        if self.change == "reclassified":
            return f"{self.path} ({reason} before or after the change)"
        return f"{self.path} ({self.change}; {reason})" if self.path else f"any file ({reason})"


def fingerprint(location: str, reason: Reason) -> TreeEntry:
    """Return a tree entry that changes when the file or folder at `location` does."""
    name = os.path.basename(location)
    paths: Iterator[str]
    if reason == "git":
        folders = dict.fromkeys(git_dirs(Path(location).parent))
        paths = (path for each in folders for ref in GIT_REFS for path in _walk(f"{each}/{ref}"))
    elif is_cache(name):
        return EXCLUDED_ENTRY
    else:
        paths = iter([location]) if is_generated(name) else _walk(location)
    digest = hashlib.sha1(usedforsecurity=False)
    for path in islice(paths, MAX_STAT_ENTRIES):
        mode, size, inode, mtime, _ = stamp_of(path)
        # A lock file or a cache changes its folder's time, so that time counts only at the top.
        is_inner_folder = stat.S_ISDIR(mode) and path != location
        state = (path, mode) if is_inner_folder else (path, mode, size, inode, mtime)
        digest.update(repr(state).encode())
    digest.update(os.fsencode("\0".join(islice(paths, MAX_NAMED_ENTRIES - MAX_STAT_ENTRIES))))
    return TreeEntry(EXCLUDED_ENTRY.mode, DIGIT_BY_REASON[reason] + digest.hexdigest()[1:])


def is_uncopied(entry: TreeEntry | None) -> bool:
    return entry is not None and entry.mode == EXCLUDED_ENTRY.mode


def describe(path: str, before: TreeEntry | None, after: TreeEntry | None) -> UncopiedChange | None:
    """Describe a difference in which a side is uncopied. Return None for a cache."""
    entry = before if is_uncopied(before) else after
    if not (entry and (reason := REASON_BY_DIGIT.get(entry.id[0]))):
        return None
    if not (before and after):
        return UncopiedChange(path, "deleted" if before else "created", reason)
    if reason == "ignored" and is_uncopied(before) != is_uncopied(after):
        return UncopiedChange(path, "reclassified", reason)
    return UncopiedChange(path, "changed", reason)


def _walk(top: str) -> Iterator[str]:
    """Yield `top` and the paths below it, breadth-first, without caches."""
    yield top
    folders = deque([top] if stat.S_ISDIR(stamp_of(top)[0]) else [])
    while folders:
        with suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in entries:
                if not is_cache(entry.name):
                    yield entry.path
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
