"""The lines that the user has submitted in this repository, stored as JSON Lines."""

import json
import os
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from remind.core.files import tail

VERSION = 1
READ_BYTES = 2_000_000  # Only the end of the file is read.


class PromptHistory:
    """Navigates and extends the history. Read and write errors are ignored: it is not essential."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._back = 0  # How many entries back the user has navigated; 0 is the draft.
        self._draft = ""

    @cached_property
    def entries(self) -> list[str]:
        entries = []
        for line in tail(self._path, READ_BYTES).split("\n"):
            with suppress(ValueError):
                match json.loads(line):
                    case {"version": version, "text": str(text)} if version == VERSION:
                        entries.append(text)
        return entries

    def add(self, text: str) -> None:
        self._back = 0
        if self.entries[-1:] == [text]:
            return
        self.entries.append(text)
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(self._path, "a", opener=partial(os.open, mode=0o600)) as file:
                file.write(json.dumps({"version": VERSION, "text": text}) + "\n")

    def step(self, back: int, shown: str) -> str | None:
        """Return the older (`back` 1) or newer (-1) entry, or None if there is none.

        `shown` is the prompt's current text. It is saved as the draft, which follows the newest
        entry.
        """
        if not 0 <= self._back + back <= len(self.entries):
            return None
        if self._back == 0:
            self._draft = shown
        self._back += back
        return self.entries[-self._back] if self._back else self._draft
