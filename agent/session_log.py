"""A session's log on disk: a header that names the format, then one event on each line."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from remind.agent.codec import decode, encode
from remind.agent.events import Event, MessageSent, SessionStarted, UserRan
from remind.core.errors import RemindError, UsageError
from remind.core.formats import check_version
from remind.core.paths import known_paths, state_dir
from remind.core.text import one_line

SESSIONS_FOLDER = "sessions"  # In a state folder.
VERSION = 2
LOG_HEADER = json.dumps({"format": "remind-session", "version": VERSION}).encode() + b"\n"
VERSION_1_HEADER = b'{"format": "remind-session", "version": 1}\n'


class Log:
    """The only writer of a log, which it locks. The file is created at the first event."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: int | None = None
        self._unwritten = LOG_HEADER

    def resume(self) -> list[Event]:
        """Lock an existing log, and return its events."""
        events = [event for _, event in read(self.path)]
        file = self._open()
        size = os.fstat(file).st_size
        if size:  # A crash may have truncated the last line. Start the next on a new line.
            self._unwritten = b"" if os.pread(file, 1, size - 1) == b"\n" else b"\n"
        if os.pread(file, len(VERSION_1_HEADER), 0) == VERSION_1_HEADER:
            # Version 2 only adds events. An older release would skip them, so it must refuse.
            with self.path.open("r+b") as start:
                start.write(LOG_HEADER)
        return events

    def append(self, event: Event, at: float) -> None:
        """Write an event. After an OSError, it stays buffered and is written with the next one."""
        self._unwritten += encode(event, at).encode() + b"\n"
        self.flush()

    def flush(self) -> None:
        if self._file is not None and not os.fstat(self._file).st_nlink:
            # The log has been deleted. Its contents can still be read, and are saved again.
            with open(self._file, "rb", closefd=False) as deleted:
                deleted.seek(0)
                self._unwritten = deleted.read() + self._unwritten
            self.close()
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
                raise RemindError(
                    f"Session {self.path.stem} is open in another remind process. "
                    "Quit that process, or start a new session."
                ) from None
        return self._file


def read(path: Path, limit: int | None = None) -> list[tuple[float, Event]]:
    """Return the events in the first `limit` lines, with their times. Skip invalid lines."""
    events = []
    with path.open("rb") as file:
        _check_header(path, file.readline(1_000))
        for line in islice(file, limit):
            with suppress(ValueError):
                events.append(decode(line))
    return events


def _check_header(path: Path, line: bytes) -> None:
    if not line:  # The process was killed between creating the file and writing to it.
        return
    try:
        version = json.loads(line)["version"]
    except (ValueError, KeyError, TypeError):
        raise RemindError(
            f"{path} is not a session log. To list the sessions, run: remind sessions"
        ) from None
    try:
        check_version(version, VERSION, path)
    except UsageError as error:  # An unreadable log exits with status 1, not 2.
        raise RemindError(str(error)) from None


@dataclass(frozen=True)
class Summary:
    """A row in the list of sessions. The times are Unix times."""

    id: str
    started: float
    updated: float
    title: str
    turns: int


def log_dir(root: Path) -> Path:
    return state_dir(root) / SESSIONS_FOLDER


def find(folder: Path, session: str) -> Path:
    """Return the log of the session whose id is, or begins with, `session`."""
    logs = [log for log in folder.glob("*.jsonl") if log.stem.startswith(session)]
    if len(logs) != 1:
        count = "More than one" if logs else "No"
        raise UsageError(f"{count} session here matches {session!r}. See: remind sessions")
    return logs[0]


def sessions(root: Path) -> list[Summary]:
    """Return the sessions of this working tree, the most recently used first."""
    return list(_summaries(root))


def latest(root: Path) -> Summary | None:
    """Return the most recently used session of this working tree. Older logs are not read."""
    return next(_summaries(root), None)


def _summaries(root: Path) -> Iterator[Summary]:
    logs = sorted(log_dir(root).glob("*.jsonl"), key=os.path.getmtime, reverse=True)
    roots = known_paths(root)
    return filter(None, (_summarise(log, roots) for log in logs))


def _summarise(path: Path, roots: set[str]) -> Summary | None:
    updated = path.stat().st_mtime
    try:
        head = read(path, limit=20)
    except RemindError as error:
        return Summary(path.stem, updated, updated, str(error).replace(str(path), "This"), 0)
    events = [event for _, event in head]
    if any(isinstance(event, SessionStarted) and event.root not in roots for event in events):
        return None
    titles = [event.text for event in events if isinstance(event, MessageSent)]
    titles += [str(event.action) for event in events if isinstance(event, UserRan)]
    if not titles:
        return None
    with path.open("rb") as file:
        turns = sum(line.startswith(b'{"type": "user_spoke"') for line in file)
    return Summary(path.stem, head[0][0], updated, one_line(titles[0], 200), turns)
