"""Recognise a folder that has been renamed or moved within its file system.

A folder is identified by its inode number and its creation time. A move keeps both, and a copy or
a fresh clone does not. The number alone is not enough, because a new folder can reuse it.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from remind.core.files import PRIVATE_FILE_MODE, PRIVATE_FOLDER_MODE, replace_file

AT_FDCWD = -100
STATX_BTIME = 0x800
STATX_LAYOUT = "=80xqI164x"  # A `struct statx`, of which only `stx_btime` is read.


class Location(NamedTuple):
    """Where a folder was last seen. The times are in nanoseconds."""

    path: Path
    created: int  # Zero if the file system does not record it.
    changed: int  # While this is the same, the creation time need not be read again.


class Locations:
    """The last known location of each folder, in one small file named after its inode number."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def update(self, folder: Path) -> Path | None:
        """Record where `folder` is. Return its former path if it has moved. May raise OSError."""
        info = folder.stat()
        known = self._read(info.st_ino)
        if known and (known.path, known.changed) == (folder, info.st_ctime_ns):
            return None
        created = _creation_time(folder)
        former = known.path if known and created and known.created == created else folder
        has_moved = former != folder and not self._is_in_use(former, info.st_ino)
        for directory in (self._directory.parent, self._directory):
            directory.mkdir(PRIVATE_FOLDER_MODE, parents=True, exist_ok=True)
        record = b"%d %d %s" % (created, info.st_ctime_ns, os.fsencode(folder))
        replace_file(self._directory / str(info.st_ino), record, PRIVATE_FILE_MODE, sync=False)
        return former if has_moved else None

    def _is_in_use(self, path: Path, inode: int) -> bool:
        """Return whether `path` is another mount of the folder, or a folder opened there since."""
        with suppress(OSError):
            # A link left behind, or a name that now differs in case, is not a folder at `path`.
            if path.resolve() == path and path.name in os.listdir(path.parent):
                there = path.stat().st_ino
                known = self._read(there)
                return there == inode or (known is not None and known.path == path)
        return False

    def _read(self, inode: int) -> Location | None:
        try:
            created, changed, path = (self._directory / str(inode)).read_bytes().split(b" ", 2)
            return Location(Path(os.fsdecode(path)), int(created), int(changed))
        except (FileNotFoundError, ValueError):
            return None


def _creation_time(path: Path) -> int:
    if sys.platform != "linux":
        return int(getattr(path.stat(), "st_birthtime", 0) * 10**9)
    # Python's `os.stat` has no creation time on Linux. Most calls of a hook never get here.
    import ctypes
    import struct

    result = ctypes.create_string_buffer(struct.calcsize(STATX_LAYOUT))
    if statx := getattr(ctypes.CDLL(None), "statx", None):
        statx(AT_FDCWD, os.fsencode(path), 0, STATX_BTIME, result)
    seconds, nanoseconds = struct.unpack(STATX_LAYOUT, result.raw)
    return int(seconds * 10**9 + nanoseconds)
