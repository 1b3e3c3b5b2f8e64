"""Detect unchanged files from their stat data, as git's index does, without reading them."""

import json
import os
from pathlib import Path

from remind.sandbox.snapshots.object_store import ObjectStore

StatSignature = tuple[int, int, int, int, int]  # Mode, size, inode, mtime, ctime.
StatCache = dict[StatSignature, str]  # The blob id of the contents for each signature.
MISSING_FILE_STAMP: StatSignature = (0, 0, 0, 0, 0)
CACHE_FILE = "stamps.json"


def stamp_of(path: Path | str) -> StatSignature:
    """Return a value that changes whenever the file does. Symlinks are not followed."""
    try:
        info = os.lstat(path)
    except OSError:
        return MISSING_FILE_STAMP
    return info.st_mode, info.st_size, info.st_ino, info.st_mtime_ns, info.st_ctime_ns


def reliable_signature(signature: StatSignature, now: int) -> StatSignature | None:
    """Return the signature, or None if it is so recent that another write might not alter it.

    `now` is in nanoseconds. A ctime in whole seconds suggests a file system with a coarse clock.
    """
    ctime_ns = signature[4]
    resolution_ns = 20_000_000 if ctime_ns % 1_000_000_000 else 2_000_000_000
    return signature if ctime_ns + resolution_ns < now else None


def save_stat_cache(store: ObjectStore, tree: str, stat_cache: StatCache) -> None:
    """Save the stat cache of snapshot `tree` for later sessions."""
    rows = [(blob_id, *signature) for signature, blob_id in stat_cache.items()]
    store.write(CACHE_FILE, json.dumps([tree, rows]).encode())


def load_stat_cache(store: ObjectStore) -> StatCache:
    """Return the saved stat cache. It is empty if damaged, or if its snapshot has expired."""
    try:
        tree, rows = json.loads((store.directory / CACHE_FILE).read_bytes())
        return {tuple(row[1:]): row[0] for row in rows} if store.renew(tree) else {}
    except (OSError, ValueError, TypeError, LookupError):
        return {}
