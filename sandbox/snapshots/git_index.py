"""Take unchanged files from the repository's own objects, so a first snapshot need not read them.

The objects are hard-linked into the store, so they remain when the repository is pruned or deleted.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.core.paths import git_dirs
from remind.sandbox.snapshots.object_store import ObjectStore
from remind.sandbox.snapshots.stamps import StatCache, StatSignature, stamp_of

# These attributes can make a blob differ from its file at the same size. Line ends cannot.
UNCONVERTED_FILES = ":(attr:!filter !ident !working-tree-encoding)"
INDEX_ENTRY = re.compile(
    r"100... (.{40}) 0\t([^\0]+)\0"
    r"  ctime: ([^:]+):(.+)\n  mtime: ([^:]+):(.+)\n.*\n.*\n  size: (\d+)\t"
)
NANOSECONDS = 1_000_000_000


def import_unchanged(
    root: Path, store: ObjectStore, files: Mapping[str, StatSignature]
) -> StatCache:
    """Put into `store` the blobs of those `files` that git's index shows to be unchanged.

    Return their ids. A file that is left out, as after any error, must be read.
    """
    git_dir, common = git_dirs(root)
    try:
        blobs = _unchanged_blobs(root, git_dir, files)
        store.link_objects(common / "objects", blobs.values(), sum(each[1] for each in blobs))
        sizes = store.sizes(blobs.values())
    except (OSError, RemindError):
        return {}
    return {signature: blob for signature, blob in blobs.items() if sizes.get(blob) == signature[1]}


def modified_files(folder: Path, pathspecs: Sequence[str]) -> list[Path]:
    """Return the tracked files whose size or time differs from the index. Raises RemindError.

    `git diff` would be exact, but may run the filter programs that a repository names.
    """
    listing = run_git(folder, "ls-files", "--stage", "--debug", "-z", "--", *pathspecs).stdout
    modified = []
    for _, path, _, _, mtime, _, size in INDEX_ENTRY.findall(os.fsdecode(listing)):
        _, size_now, _, mtime_now, _ = stamp_of(folder / path)
        if (size_now, mtime_now // NANOSECONDS) != (int(size), int(mtime)):
            modified.append(folder / path)
    return modified


def _unchanged_blobs(root: Path, git_dir: Path, files: Mapping[str, StatSignature]) -> StatCache:
    index_written = stamp_of(git_dir / "index")[3]
    arguments = ("ls-files", "--stage", "--debug", "-z", UNCONVERTED_FILES)
    listing = run_git(root, *arguments, git_dir=git_dir, work_tree=root, user_config=True).stdout
    blobs = {}
    for row in INDEX_ENTRY.findall(os.fsdecode(listing)):
        blob, path, ctime, ctime_ns, mtime, mtime_ns, size = row
        if signature := files.get(path):
            modified = int(mtime) * NANOSECONDS + int(mtime_ns)
            changed = int(ctime) * NANOSECONDS + int(ctime_ns)
            # A file that is as new as the index may have been written again in the same instant.
            is_reliable = changed < index_written
            if is_reliable and (signature[1], *signature[3:]) == (int(size), modified, changed):
                blobs[signature] = blob
    return blobs
