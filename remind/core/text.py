"""Make untrusted text safe and short enough to display, and format counts and times."""

import re
import time

ESCAPE_SEQUENCES = (
    r"(?:\x1b\]|\x9d)[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)?|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
)
CONTROL_CHARACTERS = r"\x1b[()][0-9A-B]|[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON and file names can carry but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def printable(text: str) -> str:
    """Drop escape sequences and control characters, so that a terminal shows `text` as text."""
    return re.sub(f"{ESCAPE_SEQUENCES}|{CONTROL_CHARACTERS}", "", encodable(text))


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
