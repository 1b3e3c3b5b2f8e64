"""Many transcripts as one history, with word of the progress through it."""

import heapq
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO, TypeVar

from remind.core.errors import UsageError
from remind.core.text import plural, printable
from remind.importers import claude_code
from remind.importers.reading import read
from remind.importers.transcript import Step, Transcript

T = TypeVar("T")


def own_files(root: Path) -> list[Path]:
    if not (files := claude_code.history(root)):
        raise UsageError("Claude Code has no history of this repository. Name the files to read.")
    return files


class History:
    """A file that cannot be read is named on `log` and skipped, unless no other is left."""

    def __init__(self, files: Iterable[Path], log: TextIO) -> None:
        self.log = log
        self.transcripts: list[Transcript] = []
        faults = []
        for file in self._counted("Reading files", [*dict.fromkeys(files)]):
            try:
                self.transcripts.append(read(file))
            except UsageError as error:
                faults.append(str(error))
        self.unread = len(faults)
        last = None if self.transcripts else faults.pop()
        for fault in faults:
            print(f"remind: skipped {printable(fault)}", file=log)
        if last:
            raise UsageError(last)

    def steps(self) -> Iterator[tuple[int, Step]]:
        """Each step by time, with its transcript's index. What a fork repeats comes once."""
        first_seen: dict[tuple[str, float], int] = {}
        numbered = [[(n, step) for step in each.steps] for n, each in enumerate(self.transcripts)]
        merged = [*heapq.merge(*numbered, key=lambda pair: pair[1].at)]
        for n, step in self._counted("Going through actions", merged):
            if not step.call or first_seen.setdefault((step.call, step.at), n) == n:
                yield n, step

    def summary(self) -> str:
        actions = plural(sum(len(each.steps) for each in self.transcripts), "action")
        torn = sum(each.torn for each in self.transcripts)
        unknown = sum(each.unknown for each in self.transcripts)
        skipped = f" Skipped {plural(torn, 'torn line')} and {plural(unknown, 'unknown line')}."
        read = f"Read {actions} in {plural(len(self.transcripts), 'transcript')}."
        return read + skipped if torn or unknown else read

    def _counted(self, doing: str, items: Sequence[T]) -> Iterator[T]:
        """A terminal gets one line that counts up; anything else, a line every few seconds."""
        end, pause = ("\r", 0.1) if self.log.isatty() else ("\n", 5)
        shown = 0.0 if self.log.isatty() else time.monotonic()
        for done, item in enumerate(items):
            if time.monotonic() - shown > pause:
                print(f"{doing}: {done:,} of {len(items):,}", end=end, file=self.log, flush=True)
                shown = time.monotonic()
            yield item
        print(f"{doing}: {len(items):,} of {len(items):,}", file=self.log)
