"""Make untrusted text safe and short enough to display, and format counts and times."""

import codecs
import re
import time
from pathlib import Path

from remind.core.errors import UsageError

# UTF-32's marks begin with UTF-16's, so they come first.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
ESCAPES = r"(?:\x1b\]|\x9d)[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)?|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
CONTROLS = r"\x1b[()][0-9A-B]|[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def sniff(data: bytes) -> tuple[bytes, str]:
    """The byte-order mark that `data` begins with, if any, and the encoding of the rest."""
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return mark, encoding
    head = data[:200]
    for nuls, letters, encoding in (
        (head[1::2], head[::2], "utf-16-le"),
        (head[::2], head[1::2], "utf-16-be"),
    ):
        if len(data) % 2 == 0 and nuls.count(0) > 0.7 * len(nuls) and 0 not in letters:
            return b"", encoding
    for encoding in ("utf-8", "cp1252"):
        try:
            data.decode(encoding)
        except UnicodeDecodeError:
            continue
        return b"", encoding
    return b"", "latin-1"


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, with `\\n` line ends."""
    mark, encoding = sniff(data)
    text = data[len(mark) :].decode(encoding, "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int = 1_000_000) -> str:
    """Read a file that a person wrote, or say in one line why not."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    if len(data) > limit:
        raise UsageError(f"{path}: larger than the limit of {limit:,} bytes")
    return decode(data)


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON and file names can carry but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def printable(text: str) -> str:
    """Drop escape sequences and control characters, so that a terminal shows `text` as text."""
    return re.sub(f"{ESCAPES}|{CONTROLS}", "", encodable(text))


def clip(text: str, limit: int) -> str:
    """Remove the middle of long text. More of the end is kept, because errors appear there."""
    if len(text) <= limit:
        return text
    gap = "\n[…]\n"
    room = max(limit - len(gap), 0)
    head = room // 3
    return text[:head] + gap + text[len(text) - (room - head) :]


def one_line(text: str, limit: int) -> str:
    """Return printable text on one line of at most `limit` characters."""
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ago(moment: float) -> str:
    """Describe how long ago a Unix time was: `just now`, `5m ago`, `3d ago`."""
    seconds = time.time() - moment
    for unit, length in (("d", 86_400), ("h", 3_600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit} ago"
    return "just now"
