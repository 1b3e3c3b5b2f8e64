"""A session's log on disk: a header that names the format, then one event a line."""

import fcntl
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from remind.agent.codec import decode, encode
from remind.agent.events import Event, MessageSent, SessionStarted, UserRan
from remind.core.errors import RemindError, UsageError
from remind.core.paths import state_dir
from remind.core.text import one_line

FOLDER = "sessions"  # In a state folder.
VERSION = 1
HEADER = json.dumps({"format": "remind-session", "version": VERSION}).encode() + b"\n"


class Log:
    """The one writer of a log. The file is made at the first event."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: int | None = None
        self._unwritten = HEADER

    def resume(self) -> list[Event]:
        """Take over an existing log, and return its events."""
        events = [event for _, event in read(self.path)]
        file = self._open()
        size = os.fstat(file).st_size
        if size:  # A crash may have torn the last line: end it, so that the next stands alone.
            self._unwritten = b"" if os.pread(file, 1, size - 1) == b"\n" else b"\n"
        return events

    def append(self, event: Event, at: float) -> None:
        """On an OSError, such as a full disk, the event is kept and goes with the next one."""
        self._unwritten += encode(event, at).encode() + b"\n"
        self.flush()

    def flush(self) -> None:
        while self._unwritten:
            self._unwritten = self._unwritten[os.write(self._open(), self._unwritten) :]

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None

    def _open(self) -> int:
        if self._file is None:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file = os.open(self.path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.close()
                raise RemindError(f"Session {self.path.stem} is open in another remind.") from None
        return self._file


def read(path: Path, limit: int | None = None) -> list[tuple[float, Event]]:
    """A log's events with their times. Torn lines are passed over."""
    events = []
    with path.open("rb") as file:
        _check_header(path, file.readline(1_000))
        for line in islice(file, limit):
            with suppress(ValueError):
                events.append(decode(line))
    return events


def _check_header(path: Path, line: bytes) -> None:
    try:
        newer = bool(line) and json.loads(line)["version"] > VERSION
    except (ValueError, KeyError, TypeError):
        raise RemindError(f"{path} is not a session log.") from None
    if newer:
        raise RemindError(f"{path} was written by a newer remind. Upgrade to open it.")


@dataclass(frozen=True)
class Summary:
    id: str
    started: float
    updated: float
    title: str
    turns: int


def log_dir(root: Path) -> Path:
    return state_dir(root) / FOLDER


def find(folder: Path, session: str) -> Path:
    """The log of the session whose id is, or begins with, `session`."""
    logs = [log for log in folder.glob("*.jsonl") if log.stem.startswith(session)]
    if len(logs) != 1:
        count = "More than one" if logs else "No"
        raise UsageError(f"{count} session here matches {session!r}. See: remind sessions")
    return logs[0]


def sessions(root: Path) -> list[Summary]:
    """The sessions of this working tree, the most recently used first."""
    found = [_summarise(log, root) for log in log_dir(root).glob("*.jsonl")]
    return sorted(filter(None, found), key=lambda summary: -summary.updated)


def _summarise(path: Path, root: Path) -> Summary | None:
    updated = path.stat().st_mtime
    try:
        head = read(path, limit=20)
    except RemindError as error:
        return Summary(path.stem, updated, updated, str(error).replace(str(path), "This"), 0)
    events = [event for _, event in head]
    if any(isinstance(event, SessionStarted) and event.root != str(root) for event in events):
        return None
    titles = [event.text for event in events if isinstance(event, MessageSent)]
    titles += [str(event.action) for event in events if isinstance(event, UserRan)]
    if not titles:
        return None
    with path.open("rb") as file:
        turns = sum(line.startswith(b'{"type": "user_spoke"') for line in file)
    return Summary(path.stem, head[0][0], updated, one_line(titles[0], 200), turns)
