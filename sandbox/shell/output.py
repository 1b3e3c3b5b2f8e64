"""A command's output: kept in flat memory, cleaned, and passed on at a screen's pace."""

import codecs
import re
import time
from collections.abc import Callable

from remind.core.text import printable

HEAD = 10_000
TAIL = 20_000  # Endings hold the errors.
PACE = 0.05  # Seconds between two live updates.
UPDATE = 8_000  # The most bytes in one of them.
UNFINISHED = re.compile(r"(?:\r+|\x1b(?:\[[0-?]{0,40}|\][^\x07\x1b\n]{0,400}\x1b?|[()])?)\Z")


def clean(text: str) -> str:
    """What a terminal would leave on its screen: no escapes, and a progress bar's last frame."""
    if "\r" not in text:
        return printable(text)
    return "\n".join(
        next(filter(None, map(printable, reversed(line.split("\r")))), "")
        for line in text.split("\n")
    )


def remark(output: str, *remarks: str) -> str:
    """`output`, then each remark of our own on a bracketed line."""
    lines = "\n".join(f"[{text}]" for text in remarks if text)
    return f"{output}\n{lines}" if lines and output[-1:] not in "\n" else output + lines


class Capture:
    """The head and the tail of a stream of any length."""

    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0

    def write(self, data: bytes) -> None:
        room = HEAD - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[max(room, len(data) - TAIL) :])[-TAIL:]
        self._size += len(data)

    def text(self) -> str:
        head, tail, size = self._head, self._tail, self._size
        if size > HEAD + TAIL:
            # Whole lines read better, unless they cost much of what was kept.
            head = head[: head.rfind(b"\n", HEAD - 500) + 1 or None]
            tail = tail[tail.find(b"\n", 0, 500) + 1 :]
            gap = f"\n[… {size - len(head) - len(tail):,} bytes left out …]\n"
            head = head.removesuffix(b"\n") + gap.encode()
        return clean((head + tail).decode("utf-8", "replace"))


class Live:
    """Hands a stream to `show` as clean text; in a flood, only the newest part of it."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._waiting = b""
        self._held = ""  # The start of an escape sequence or of a line end.
        self._skipped = False
        self._due = 0.0

    def write(self, data: bytes) -> None:
        """Take more of the stream. Call it with nothing, too, as time passes."""
        self._skipped |= len(self._waiting) + len(data) > UPDATE
        self._waiting = (self._waiting + data[-UPDATE:])[-UPDATE:]
        if self._waiting and time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        text = self._held + self._decoder.decode(self._waiting)
        if self._skipped:
            text = "\n[…]\n" + text[text.find("\n", 0, 500) + 1 :]
        unfinished = UNFINISHED.search(text, max(len(text) - 500, 0))
        self._held = unfinished[0] if unfinished else ""
        self._waiting, self._skipped = b"", False
        self._due = time.monotonic() + PACE
        if text := clean(text.removesuffix(self._held)):
            self._show(text)
