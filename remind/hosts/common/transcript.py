"""A transcript file that another agent saved, and what a reader extracts from it."""

import json
import math
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from remind.core.actions import Action, Outcome
from remind.core.encoding import DecodedText
from remind.core.text import one_line
from remind.hosts.common.compression import open_transcript
from remind.hosts.common.results import json_or_none

LINES_FOR_RECOGNITION = 50
CWD_SEARCH_LIMIT = 5_000_000  # Bytes at the start of a transcript.


@dataclass(frozen=True)
class RecordedAction:
    """One action that ran, with its outcome."""

    at: float  # Seconds since the epoch.
    call_id: str  # The agent's id for the tool call; empty if it has none.
    action: Action
    outcome: Outcome
    cwd: str  # Where the action started; empty if unknown.
    new_turn: bool  # Whether the user sent a message since the previous action.


@dataclass(frozen=True)
class RecordedMessage:
    """One message from the user."""

    at: float
    session: str  # As the hooks name it: the host's name, a hyphen and its id. Empty if unknown.
    text: str
    record: str | None  # The same in a fork's copy of the message. None if there is no such id.


@dataclass
class Transcript:
    """One session's actions. A reader sets `at`, `cwd` and `new_turn` for the next action."""

    at: float
    cwd: str = ""
    new_turn: bool = True
    actions: list[RecordedAction] = field(default_factory=list)
    messages: list[RecordedMessage] = field(default_factory=list)
    invalid_lines: int = 0
    unknown_records: int = 0
    encoding_notice: str = ""

    def set_time(self, timestamp: Any) -> None:
        """Set `at` from an ISO or Unix time, but not to the future. Other values are ignored."""
        with suppress(TypeError, ValueError, OverflowError, OSError):
            if isinstance(timestamp, str):
                timestamp = datetime.fromisoformat(timestamp).timestamp()
            if math.isfinite(timestamp) and timestamp > 0:
                self.at = min(timestamp, time.time())

    def add(self, call_id: str, actions: Iterable[Action], outcome: Outcome, cwd: str = "") -> None:
        """Record each action of a tool call, unless the call never ran."""
        if not outcome.ran:
            return
        for action in actions:
            recorded = RecordedAction(
                self.at, call_id, action, outcome, cwd or self.cwd, self.new_turn
            )
            self.actions.append(recorded)
            self.new_turn = False

    def add_message(self, host: str, session_id: Any, text: str, record_id: Any = None) -> None:
        """Record what the user wrote to the agent named `host`. The ids may be missing."""
        session = one_line(f"{host}-{session_id}", 200) if session_id else ""
        record = one_line(f"{self.at} {record_id}", 200) if record_id else None
        self.messages.append(RecordedMessage(self.at, session, text, record))


@dataclass
class TranscriptFile:
    """A file of unknown format, which can be viewed as JSON lines or as one JSON document."""

    path: Path
    content: DecodedText

    @cached_property
    def lines(self) -> list[str]:
        """The lines that are not blank."""
        if self.content.encoding.startswith("utf"):
            lines = self.content.text.split("\n")
        else:
            lines = [self._decode_line(line) for line in self.content.data.splitlines()]
        return [line for line in lines if line.strip()]

    @cached_property
    def first_records(self) -> list[dict[str, Any]]:
        """The JSON objects on the first lines, by which a format can be recognised."""
        records = map(json_or_none, self.lines[:LINES_FOR_RECOGNITION])
        return [record for record in records if isinstance(record, dict)]

    def records(self, transcript: Transcript) -> Iterator[Any]:
        """Yield the JSON value on each line, and count the invalid lines in `transcript`."""
        for line in self.lines:
            if (record := json_or_none(line)) is None:
                transcript.invalid_lines += 1
            else:
                yield record

    def document(self) -> Any:
        """Return the whole file as one JSON value, or None if it is not valid JSON."""
        return json_or_none(self.content.verbatim)

    def _decode_line(self, line: bytes) -> str:
        # One write cut off inside a character makes a whole UTF-8 log look like another encoding.
        try:
            return line.decode()
        except UnicodeDecodeError:
            return line.decode(self.content.encoding, "replace")


def started_in(root: Path, transcript: Path) -> bool:
    """Return whether the first `cwd` in a transcript of JSON lines is inside `root`."""
    with suppress(OSError, ValueError), open_transcript(transcript) as file:
        while file.tell() < CWD_SEARCH_LIMIT and (line := file.readline(CWD_SEARCH_LIMIT)):
            if cwd := re.search(rb'"cwd": ?("(?:[^"\\]|\\.)*")', line):
                return Path(json.loads(cwd[1])).is_relative_to(root)
    return False
