"""Merge many transcripts into one sequence of actions, reporting progress along the way."""

import heapq
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO, TypeVar

from remind.core.errors import UsageError
from remind.core.text import plural, printable
from remind.history.reading import read_transcript
from remind.hosts.common.transcript import RecordedAction, RecordedMessage, Transcript

T = TypeVar("T")


class Timeline:
    """The transcripts in `files`. Progress and warnings are written to `log`.

    An unreadable file is reported and skipped. Raises UsageError if no file can be read.
    """

    def __init__(self, files: Iterable[Path], log: TextIO) -> None:
        self._log = log
        self._transcripts: list[Transcript] = []
        errors = []
        for file in self._with_progress("Reading files", [*dict.fromkeys(files)]):
            try:
                self._transcripts.append(read_transcript(file))
            except UsageError as error:
                errors.append(str(error))
        self.skipped_files = len(errors)
        fatal_error = None if self._transcripts else errors.pop()
        warnings = [f"skipped {message}" for message in errors]
        warnings += filter(None, (each.encoding_notice for each in self._transcripts))
        for warning in warnings:
            print(f"remind: {printable(warning)}", file=log)
        if fatal_error:
            raise UsageError(fatal_error)

    def actions(self) -> Iterator[tuple[int, RecordedAction]]:
        """Yield each action in time order, with the index of its transcript.

        A forked session copies its parent's actions. Those are yielded only once.
        """
        first_seen_in: dict[tuple[str, float], int] = {}
        indexed = [
            [(n, recorded) for recorded in each.actions] for n, each in enumerate(self._transcripts)
        ]
        merged = [*heapq.merge(*indexed, key=lambda pair: pair[1].at)]
        for index, recorded in self._with_progress("Processing actions", merged):
            identity = recorded.call_id, recorded.at
            if not recorded.call_id or first_seen_in.setdefault(identity, index) == index:
                yield index, recorded

    def messages(self) -> list[RecordedMessage]:
        """Return the user's messages of every transcript."""
        return [message for each in self._transcripts for message in each.messages]

    def summary(self) -> str:
        """Return one line that says how much was read and how much was skipped."""
        action_count = plural(sum(len(each.actions) for each in self._transcripts), "action")
        invalid = sum(each.invalid_lines for each in self._transcripts)
        unknown = sum(each.unknown_records for each in self._transcripts)
        read = f"Read {action_count} in {plural(len(self._transcripts), 'transcript')}."
        skipped = f"{plural(invalid, 'invalid line')} and {plural(unknown, 'unknown record')}"
        return f"{read} Skipped {skipped}." if invalid or unknown else read

    def _with_progress(self, label: str, items: Sequence[T]) -> Iterator[T]:
        """Yield `items`. A terminal gets one updating line, and a file a line every few seconds."""
        end, interval = ("\r", 0.1) if self._log.isatty() else ("\n", 5)
        last_shown = 0.0 if self._log.isatty() else time.monotonic()
        for done, item in enumerate(items):
            if time.monotonic() - last_shown > interval:
                print(f"{label}: {done:,} of {len(items):,}", end=end, file=self._log, flush=True)
                last_shown = time.monotonic()
            yield item
        print(f"{label}: {len(items):,} of {len(items):,}", file=self._log)
