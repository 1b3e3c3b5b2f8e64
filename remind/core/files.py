"""Read text files, and replace files so that a failure never leaves one half written."""

import os
import stat
import sys
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import BinaryIO

from remind.core.encoding import DecodedText, decode
from remind.core.errors import UsageError

DEFAULT_SIZE_LIMIT = 1_000_000
CHUNK_SIZE = 1 << 20
PRIVATE_FILE_MODE = 0o600
PRIVATE_FOLDER_MODE = 0o700
TEMPORARY_NAME = ".remind-{}.tmp"
ANY_WRITE_PERMISSION = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def read_text(path: Path, limit: int = DEFAULT_SIZE_LIMIT) -> str:
    """Return the text of a file in any common encoding, with `\\n` line ends."""
    return read_decoded(path, limit).text


def read_decoded(path: Path, limit: int = DEFAULT_SIZE_LIMIT) -> DecodedText:
    """Return a file's text and encoding. Raises UsageError if it is unreadable or too large."""
    try:
        with path.open("rb") as file:
            data = read_up_to(file, limit + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    if len(data) > limit:
        raise UsageError(f"{path}: larger than the limit of {limit:,} bytes")
    return decode(data)


def read_up_to(file: BinaryIO, size: int) -> bytes:
    """Like `file.read(size)`, which allocates `size` bytes however small the file is."""
    chunks = []
    while chunk := file.read(min(size, CHUNK_SIZE)):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


def tail(path: Path | str, size: int) -> str:
    """Return the last `size` bytes of a UTF-8 log, or "" if it is not a readable regular file."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
            return file.read(size).decode(errors="replace")
    return ""


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    """Save a file completely or not at all. Raises UsageError if it cannot be saved.

    Symlinks are followed and missing folders are created. An existing file keeps its mode, unless
    `private` restricts it to its owner. A read-only file is not replaced.
    """
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not _is_writable(target):
            raise UsageError(f"Could not save {target}: the file is read-only.")
        for folder in reversed(target.parents):
            if not folder.exists():
                folder.mkdir(PRIVATE_FOLDER_MODE, exist_ok=True)
        replace_file(target, data, PRIVATE_FILE_MODE if private else None)
    except OSError as error:
        raise UsageError(f"Could not save {target}: {error.strerror}.") from error


def replace_file(path: Path, data: bytes, mode: int | None = None, *, sync: bool = True) -> None:
    """Replace the contents of `path`, or raise OSError and leave the file unchanged.

    This is the low-level half of `write_atomically`: `path` must not be a symlink, and its folder
    must exist. The owner, extended attributes and hard links are kept, and so is the mode unless
    one is given. `sync=False` does not wait for the disk.
    """
    try:
        old = path.stat()
    except FileNotFoundError:
        _rename_into_place(path, data, mode, old=None, sync=sync)
        return
    old_mode = stat.S_IMODE(old.st_mode)
    mode = old_mode if mode is None else mode
    if old.st_nlink == 1:
        # Renaming needs a writable folder, and permission to give the new file the same owner.
        with suppress(PermissionError):
            _rename_into_place(path, data, mode, old, sync)
            return
    _overwrite_in_place(path, data)
    if mode != old_mode:
        path.chmod(mode)


def remove_temporary_files(folder: Path) -> None:
    """Delete what `replace_file` left in `folder` when its process was killed."""
    with suppress(OSError):
        for path in folder.glob(TEMPORARY_NAME.format("[0-9a-f]" * 12)):
            path.unlink()


def _is_writable(path: Path) -> bool:
    # `os.access` is always true for root, so the mode is checked as well.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & ANY_WRITE_PERMISSION)


def _rename_into_place(
    path: Path, data: bytes, mode: int | None, old: os.stat_result | None, sync: bool
) -> None:
    temporary = path.with_name(TEMPORARY_NAME.format(os.urandom(6).hex()))
    descriptor, is_named = _create(temporary, 0o666 if mode is None else PRIVATE_FILE_MODE)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if old:
                os.fchown(descriptor, old.st_uid, old.st_gid)
                _copy_extended_attributes(path, descriptor)
            if mode is not None:
                os.fchmod(descriptor, mode)
            if sync:
                os.fsync(descriptor)  # Some file systems report a full disk only here.
            if not is_named:
                # Python follows the link in /proc only if it is given a descriptor as well.
                os.link(f"/proc/self/fd/{descriptor}", temporary, src_dir_fd=descriptor)
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def _create(path: Path, mode: int) -> tuple[int, bool]:
    """Open a new file for `path`. Return its descriptor, and whether it has that name yet.

    Where possible the file has no name, so that nothing is left if the process is killed.
    """
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):  # Not every file system supports it.
            return os.open(path.parent, os.O_WRONLY | os.O_TMPFILE, mode), False
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), True


def _copy_extended_attributes(source: Path, descriptor: int) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(source):
                os.setxattr(descriptor, name, os.getxattr(source, name))


def _overwrite_in_place(path: Path, data: bytes) -> None:
    """Extend the file first, so that a full disk is reported before any old byte is replaced."""
    with path.open("r+b", buffering=0) as file:
        old = file.readall()
        try:
            _write_at(file, len(old), data[len(old) :])
            _write_at(file, 0, data[: len(old)])
        except BaseException:
            file.truncate(len(old))
            _write_at(file, 0, old)
            raise
        file.truncate(len(data))


def _write_at(file: FileIO, offset: int, data: bytes) -> None:
    file.seek(offset)
    while data:
        data = data[file.write(data) :]
    os.fsync(file.fileno())
