"""A file's bytes: loading them, seeing them as text without loss, and replacing them safely."""

import errno
import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from remind.core.text import sniff

MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class Text:
    """Decoded bytes. Encoding `text` again gives the same bytes, invalid ones included."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def of(cls, data: bytes) -> "Text | None":
        """None for binary data."""
        mark, encoding = sniff(data)
        if encoding in ("cp1252", "latin-1") and _mostly_utf8(data):
            encoding = "utf-8"
        try:
            text = data[len(mark) :].decode(encoding, _errors(encoding))
        except UnicodeDecodeError:
            return None
        return None if "\0" in text[:8000] else cls(text, encoding, mark)

    @property
    def newline(self) -> str:
        """The commonest line end. A lone CR is one only in a file that has no other."""
        if "\n" not in self.text:
            return "\r" if "\r" in self.text else "\n"
        return "\r\n" if 2 * self.text.count("\r\n") > self.text.count("\n") else "\n"

    @property
    def plain(self) -> str:
        """The text with `\\n` line ends."""
        return self.text.replace("\r" if self.newline == "\r" else "\r\n", "\n")

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding, _errors(self.encoding))


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"


def _mostly_utf8(data: bytes) -> bool:
    """A stray byte does not turn UTF-8 into a code page."""
    wide = re.sub("[\0-\x7f]+", "", data.decode("utf-8", "replace"))
    return 2 * wide.count("\ufffd") <= len(wide)


def load(path: Path | str, limit: int = MAX_BYTES) -> bytes:
    """A regular file's bytes, but at most one past `limit`. Never waits on a pipe or a device."""
    info = os.stat(path)
    if not stat.S_ISREG(info.st_mode):
        kind = "Is a directory" if stat.S_ISDIR(info.st_mode) else "Not a regular file"
        raise OSError(errno.EINVAL, kind, str(path))
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        # Asking for the limit outright would allocate that much for every small file.
        data = file.read(min(info.st_size, limit) + 1) or b""
        return data + file.read(limit + 1 - len(data)) if len(data) > info.st_size else data


def save(path: Path, data: bytes, mode: int | None = None) -> None:
    """Give a file new contents, or raise OSError and leave it as it was.

    `path` is no symlink. Owner, attributes and hard links are kept, as is the mode unless given.
    """
    try:
        old = path.stat()
    except FileNotFoundError:
        _swap(path, data, mode, None)
        return
    if old.st_nlink == 1:
        # In a folder that we cannot write, or for an owner that we cannot give, there is no swap.
        with suppress(PermissionError):
            _swap(path, data, stat.S_IMODE(old.st_mode) if mode is None else mode, old)
            return
    _overwrite(path, data)
    if mode not in (None, stat.S_IMODE(old.st_mode)):
        path.chmod(mode or 0)


def _swap(path: Path, data: bytes, mode: int | None, old: os.stat_result | None) -> None:
    draft = path.with_name(f".remind-{os.urandom(6).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    descriptor = os.open(draft, flags, 0o666 if mode is None else 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if old:
                os.fchown(descriptor, old.st_uid, old.st_gid)
                _copy_attributes(path, descriptor)
            if mode is not None:
                os.fchmod(descriptor, mode)
            os.fsync(descriptor)  # Some file systems report a full disk only now.
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _copy_attributes(source: Path, descriptor: int) -> None:
    if hasattr(os, "listxattr"):
        with suppress(OSError):
            for name in os.listxattr(source):
                os.setxattr(descriptor, name, os.getxattr(source, name))


def _overwrite(path: Path, data: bytes) -> None:
    """Write in place. The file grows first, so a full disk is met before any old byte is gone."""
    with path.open("r+b", buffering=0) as file:
        old = file.readall()

        def put(chunk: bytes, offset: int) -> None:
            file.seek(offset)
            while chunk:
                chunk = chunk[file.write(chunk) :]
            os.fsync(file.fileno())

        try:
            put(data[len(old) :], len(old))
            put(data[: len(old)], 0)
        except BaseException:
            file.truncate(len(old))
            put(old, 0)
            raise
        file.truncate(len(data))
