"""Copy one file into the snapshot store, so that an edit can be undone even if git ignores it."""

import stat
from pathlib import Path, PurePath

from remind.sandbox.files.contents import MAX_BYTES, read_bytes
from remind.sandbox.snapshots.object_store import ObjectStore, TreeEntry
from remind.sandbox.snapshots.stamps import stamp_of
from remind.sandbox.snapshots.uncopied import fingerprint


def copy_single_file(root: Path, path: str, store: ObjectStore) -> str:
    """Store a tree of only `path` and the folders above it, as far as they exist. Return its id."""
    file = _file_entry(root / path, store)
    entries = {PurePath(path).name: file} if file else {}
    for folder in PurePath(path).parents[:-1]:
        if stat.S_ISDIR(mode := stamp_of(root / folder)[0]):
            entries = {folder.name: TreeEntry(mode, store.add_tree(entries))}
    return store.add_tree(entries)


def _file_entry(file: Path, store: ObjectStore) -> TreeEntry | None:
    mode, size, *_ = stamp_of(file)
    if not stat.S_ISREG(mode):
        return None
    if size > MAX_BYTES:
        return fingerprint(str(file), "large")
    try:
        return TreeEntry(mode, store.add_blob(read_bytes(file)))
    except PermissionError:
        return fingerprint(str(file), "unreadable")
