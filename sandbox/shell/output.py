"""Capture a command's output in bounded memory, and stream it at a limited rate."""

import codecs
import re
import time
from collections.abc import Callable
from typing import BinaryIO

from remind.core.text import printable

HEAD_BYTES = 10_000
TAIL_BYTES = 20_000  # Larger than the head, because errors are usually at the end.
MAX_LOG_BYTES = 20_000_000
REDRAWABLE_CHARACTERS = 8_000  # How much of the latest output a program can still overwrite.
MAX_LINE = 100_000  # Characters. A longer line is not held back until its end.
CURSOR_UP = re.compile(r"\x1b\[(\d{0,3})[AF]")
LINE_START = re.compile(r"\x1b\[[01]?G")
ERASED_CHARACTER = re.compile(r"[^\x08\n]\x08")
# Node 22 prints this in every process, only because the sandbox points it at the proxy.
NODE_PROXY_WARNING = re.compile(
    r"^(?:\x1b\[[\d;?]*[A-Za-z])*\(node:\d+\) \[UNDICI-EHPA\] .*\n"
    r"(\(Use `.* --trace-warnings .*\n)?",
    re.MULTILINE,
)
UPDATE_INTERVAL = 0.05  # Seconds between two live updates.
MAX_UPDATE_BYTES = 8_000  # Per live update.
INCOMPLETE_SEQUENCE = re.compile(
    r"(?:\r+|\x1b(?:\[[0-?]{0,40}|\][^\x07\x1b\n]{0,400}\x1b?|[()])?)\Z"
)

# Creates a file for output that is too long. Returns it, and its path as the shell sees it.
CreateLog = Callable[[], tuple[BinaryIO, str]]


def clean_output(text: str) -> str:
    """Remove escape sequences, and keep only the last frame of a line redrawn with CR."""
    if "UNDICI-EHPA" in text:
        text = NODE_PROXY_WARNING.sub("", text)
    if text.replace("\n", "").isprintable():
        return text
    text = LINE_START.sub("\r", text)
    for _ in range(100):  # Each pass applies one backspace of every run of them.
        if "\b" not in text:
            break
        text = ERASED_CHARACTER.sub("", text)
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
    """Keeps the start and the end of what a terminal would show for a stream of any length.

    If that leaves something out, the whole text is saved in a file from `create_log`.
    """

    def __init__(self, create_log: CreateLog | None = None) -> None:
        self._create_log = create_log
        self._log: BinaryIO | None = None
        self._log_name = ""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._screen = ""  # The latest lines, which may yet be redrawn.
        self._unrendered = bytearray()
        self._head = b""
        self._tail = b""
        self._size = 0

    def write(self, data: bytes) -> None:
        if self._size > MAX_LOG_BYTES:
            # Only the end can still be shown, so the rest is counted without being rendered.
            self._unrendered += data
            excess = max(len(self._unrendered) - 2 * TAIL_BYTES, 0)
            del self._unrendered[:excess]
            self._size += excess
        elif data:
            self._render(data)

    def _render(self, data: bytes) -> None:
        received = LINE_START.sub("\r", self._screen + self._decoder.decode(data))
        screen, *redraws = CURSOR_UP.split(received)
        for rows, text in zip(redraws[::2], redraws[1::2], strict=True):
            screen = _without_last_lines(screen, int(rows or 1)) + text
        lines, newline, last_line = screen.rpartition("\n")
        if len(last_line) > REDRAWABLE_CHARACTERS:
            # Drop the overwritten frames, except for one in case the newest is empty.
            last_line = "\r".join(last_line.rsplit("\r", 3)[-3:])
        screen = lines + newline + last_line
        excess = max(len(screen) - REDRAWABLE_CHARACTERS, 0)
        cut = excess if len(last_line) > MAX_LINE else screen.rfind("\n", 0, excess) + 1
        self._keep(screen[:cut])
        self._screen = screen[cut:]

    def finish(self) -> str:
        """Return the text that was kept. Nothing more may be written."""
        self._render(bytes(self._unrendered))
        self._keep(self._screen + self._decoder.decode(b"", final=True))
        self._screen = ""
        if self._log:
            self._log.close()
        head, tail, size = self._head, self._tail, self._size
        if size > HEAD_BYTES + TAIL_BYTES:
            # Cut at line boundaries, unless that would discard more than 500 bytes.
            head = head[: head.rfind(b"\n", HEAD_BYTES - 500) + 1 or None]
            tail = tail[tail.find(b"\n", 0, 500) + 1 :]
            gap = f"{size - len(head) - len(tail):,} bytes omitted"
            if self._log_name:
                part = "whole output" if size <= MAX_LOG_BYTES else "start of the output"
                gap += f"; the {part} is in {self._log_name}"
            head = head.removesuffix(b"\n") + f"\n[… {gap} …]\n".encode()
        return (head + tail).decode("utf-8", "replace")

    def _keep(self, text: str) -> None:
        data = clean_output(text).encode()
        if self._size + len(data) > HEAD_BYTES + TAIL_BYTES and self._size <= MAX_LOG_BYTES:
            self._save(data)
        head_space = HEAD_BYTES - len(self._head)
        self._head += data[:head_space]
        self._tail = (self._tail + data[max(head_space, len(data) - TAIL_BYTES) :])[-TAIL_BYTES:]
        self._size += len(data)

    def _save(self, data: bytes) -> None:
        create_log, self._create_log = self._create_log, None
        try:
            if create_log:
                self._log, self._log_name = create_log()
                data = self._head + self._tail + data
            if self._log:
                self._log.write(data)
        except OSError:  # A full disk must not fail the command.
            self._log_name = ""


def _without_last_lines(text: str, count: int) -> str:
    """Return what is above the cursor after it moves up `count` lines from the end of `text`."""
    end = len(text)
    for _ in range(count + 1):
        end = text.rfind("\n", 0, max(end, 0))
    return text[: end + 1]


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
