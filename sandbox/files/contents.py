"""Read a file's bytes, and decode them so that an edit can write them back without loss."""

import codecs
import errno
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from remind.core.encoding import DecodedText, decode

MAX_BYTES = 20_000_000
BINARY_CHECK_LENGTH = 8000  # As in git, a NUL this near the start marks a file as binary.
KEEP_INVALID_BYTES = "surrogateescape"
DECLARATION_SEARCH_LENGTH = 1024
# What precedes the encoding's name in Python or Ruby, XML, HTML and CSS.
ENCODING_DECLARATION = re.compile(
    rb"""(?: (?:\#.*\n|\r?\n)? [ \t]*\#.*?coding[:=][ \t]*
           | <\?xml[^>]*\sencoding\s*=\s*["']
           | \s*<(?s:.*?)(?i:<meta[^>]*charset)\s*=\s*["']?
           | @charset[ ]"
         )([-\w.]+)""",
    re.VERBOSE,
)


def read_bytes(path: Path | str, limit: int = MAX_BYTES) -> bytes:
    """Return up to `limit + 1` bytes of a regular file. Raises OSError for a pipe or a device."""
    info = os.stat(path)
    if not stat.S_ISREG(info.st_mode):
        kind = "Is a directory" if stat.S_ISDIR(info.st_mode) else "Not a regular file"
        raise OSError(errno.EINVAL, kind, str(path))
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        # Reading `limit` bytes at once would allocate that much memory for every small file.
        data = file.read(min(info.st_size, limit) + 1) or b""
        if len(data) > info.st_size:  # The file has grown, or reports no size, as in /proc.
            data += file.read(limit + 1 - len(data))
        return data


def decode_text(data: bytes) -> DecodedText | None:
    """Decode `data`, keeping invalid bytes as surrogates. Return None if it is binary."""
    try:
        file = _decode_as_declared(data) or decode(data, KEEP_INVALID_BYTES)
    except UnicodeDecodeError:
        return None
    return None if "\0" in file.verbatim[:BINARY_CHECK_LENGTH] else file


def declared_encoding(data: bytes) -> str | None:
    """Return the codec that the start of a file names, if that codec is ASCII-compatible."""
    if found := ENCODING_DECLARATION.match(data, endpos=DECLARATION_SEARCH_LENGTH):
        name = found[1].decode()
        with suppress(LookupError, UnicodeError):
            if name.encode(name) == found[1]:
                return codecs.lookup(name).name
    return None


def _decode_as_declared(data: bytes) -> DecodedText | None:
    """Return None without a declaration, or if the contents contradict it."""
    if declared := declared_encoding(data):
        # A file that was converted to UTF-8 often keeps its old declaration.
        for encoding in (declared,) if data.isascii() else ("utf-8", declared):
            with suppress(UnicodeDecodeError):
                return DecodedText(data, encoding, data.decode(encoding))
    return None


def normalized_text(file: DecodedText) -> str:
    """Return the text with `\\n` line ends.

    Unlike `file.text`, this keeps a lone CR among other line ends, so that line numbers agree with
    those of grep and git.
    """
    return file.verbatim.replace("\r" if file.newline == "\r" else "\r\n", "\n")
