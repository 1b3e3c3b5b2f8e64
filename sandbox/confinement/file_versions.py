"""Read and restore files in folders that untrusted commands write to, never following a link."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MAX_FILE_BYTES = 1_000_000
MAX_LINKS = 40
TIMESTAMP_LAG = 10_000_000  # Nanoseconds by which a file's timestamp may trail the clock.


class Version(NamedTuple):
    """The state of a file or a symbolic link."""

    mode: int
    content: bytes | None  # A link's target. None for a large, special or unreadable file.
    changed_at: int  # Nanoseconds.

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    def same_as(self, other: "Version") -> bool:
        if self.content is None:
            return self == other
        return (self.mode, self.content) == (other.mode, other.content)


def read_version(path: Path) -> Version | None:
    """Return the present state of `path`, or None if it does not exist."""
    try:
        status = path.lstat()
    except OSError:
        return None
    content = None
    try:
        if stat.S_ISLNK(status.st_mode):
            content = os.readlink(os.fsencode(path))
        elif stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
            with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                content = file.read(MAX_FILE_BYTES)
    except FileNotFoundError:
        return None
    except OSError:
        pass
    return Version(status.st_mode, content, status.st_ctime_ns)


def restore_version(path: Path, version: Version | None) -> None:
    """Replace `path` with `version`. Delete it if there is none, or its content is unknown."""
    if version is None or version.content is None:
        path.unlink(missing_ok=True)
        return
    temporary = path.with_name(f".remind-{os.urandom(6).hex()}.tmp")
    if version.is_link:
        os.symlink(version.content, temporary)
    else:
        with temporary.open("xb") as file:
            file.write(version.content)
            os.fchmod(file.fileno(), stat.S_IMODE(version.mode))
    try:
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def resolution_steps(path: Path) -> Iterator[Path]:
    """Yield each symbolic link that resolving `path` passes, and lastly the real path."""
    for _ in range(MAX_LINKS):
        if (link := first_link(path)) is None:
            yield Path(os.path.normpath(path))
            return
        yield Path(os.path.normpath(link))
        with suppress(OSError):  # It was replaced just now, so look again.
            path = link.parent / os.readlink(link) / path.relative_to(link)


def first_link(path: Path) -> Path | None:
    """Return the outermost symbolic link among `path` and its parents."""
    prefix = ""
    for name in path.parts[1:]:
        prefix += os.sep + name
        if os.path.islink(prefix):
            return Path(prefix)
    return None
