"""Capture a command's output in bounded memory, and stream it at a limited rate."""

import codecs
import re
import time
from collections.abc import Callable

from remind.core.text import printable

HEAD_BYTES = 10_000
TAIL_BYTES = 20_000  # Larger than the head, because errors are usually at the end.
UPDATE_INTERVAL = 0.05  # Seconds between two live updates.
MAX_UPDATE_BYTES = 8_000  # Per live update.
INCOMPLETE_SEQUENCE = re.compile(
    r"(?:\r+|\x1b(?:\[[0-?]{0,40}|\][^\x07\x1b\n]{0,400}\x1b?|[()])?)\Z"
)


def clean_output(text: str) -> str:
    """Remove escape sequences, and keep only the last frame of a line redrawn with CR."""
    if "\r" not in text:
        return printable(text)
    return "\n".join(
        next(filter(None, map(printable, reversed(line.split("\r")))), "")
        for line in text.split("\n")
    )


def append_notices(output: str, *notices: str) -> str:
    """Return `output` followed by each non-empty notice on its own line, in brackets."""
    lines = "\n".join(f"[{text}]" for text in notices if text)
    if lines and output and not output.endswith("\n"):
        output += "\n"
    return output + lines


class BoundedOutput:
    """Keeps the start and the end of a stream of any length."""

    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0

    def write(self, data: bytes) -> None:
        head_space = HEAD_BYTES - len(self._head)
        self._head += data[:head_space]
        self._tail = (self._tail + data[max(head_space, len(data) - TAIL_BYTES) :])[-TAIL_BYTES:]
        self._size += len(data)

    def text(self) -> str:
        head, tail, size = self._head, self._tail, self._size
        if size > HEAD_BYTES + TAIL_BYTES:
            # Cut at line boundaries, unless that would discard more than 500 bytes.
            head = head[: head.rfind(b"\n", HEAD_BYTES - 500) + 1 or None]
            tail = tail[tail.find(b"\n", 0, 500) + 1 :]
            gap = f"\n[… {size - len(head) - len(tail):,} bytes omitted …]\n"
            head = head.removesuffix(b"\n") + gap.encode()
        return clean_output((head + tail).decode("utf-8", "replace"))


class LiveOutput:
    """Passes cleaned text to `on_output`. If output arrives too fast, older text is skipped."""

    def __init__(self, on_output: Callable[[str], None]) -> None:
        self._on_output = on_output
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._pending = b""
        self._incomplete = ""  # The start of an escape sequence or of a line end.
        self._skipped = False
        self._next_update = 0.0

    def write(self, data: bytes) -> None:
        """Add output. Also call this regularly with no data, so that pending text is flushed."""
        self._skipped |= len(self._pending) + len(data) > MAX_UPDATE_BYTES
        self._pending = (self._pending + data[-MAX_UPDATE_BYTES:])[-MAX_UPDATE_BYTES:]
        if self._pending and time.monotonic() >= self._next_update:
            self.flush()

    def flush(self) -> None:
        text = self._incomplete + self._decoder.decode(self._pending)
        if self._skipped:
            text = "\n[…]\n" + text[text.find("\n", 0, 500) + 1 :]
        unfinished = INCOMPLETE_SEQUENCE.search(text, max(len(text) - 500, 0))
        self._incomplete = unfinished[0] if unfinished else ""
        self._pending, self._skipped = b"", False
        self._next_update = time.monotonic() + UPDATE_INTERVAL
        if text := clean_output(text.removesuffix(self._incomplete)):
            self._on_output(text)
