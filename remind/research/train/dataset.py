"""Read and write the training data: a JSON Lines file with one review per line."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from remind.core.errors import UsageError
from remind.core.files import read_text, write_atomically
from remind.core.formats import check_version, convert
from remind.core.text import one_line
from remind.memory.review.answer import MalformedReview, normalize

VERSION = 1
SIZE_LIMIT = 1_000_000_000  # Bytes: some 50,000 of the longest reviews.
HELD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class TrainingRow:
    """One review by the memory agent. The field names are the keys of the stored format."""

    task: str
    held_out: bool
    input: str
    output: dict[str, Any]  # The arguments of `update_notes`; empty for silence.
    teacher: str = ""
    corrected: bool = False  # The user's changes to notes altered the output.
    outcome: str = ""  # The checker's verdict in a study; elsewhere, how the turn ended.
    session: str = ""
    review: int = 0
    study: str = ""  # The folder from which the episode can be restored.


def is_held_out(task: str) -> bool:
    """Return whether a task is reserved for evaluation. Only its name decides that."""
    return int.from_bytes(hashlib.sha256(task.encode()).digest()) % HELD_OUT_ONE_IN == 0


def write(path: Path, rows: Iterable[TrainingRow]) -> None:
    """Save rows atomically. Raises UsageError rather than overwrite any other kind of file."""
    if path.exists():
        read(path)
    lines = (json.dumps({"version": VERSION, **vars(row)}) + "\n" for row in rows)
    write_atomically(path, "".join(lines).encode())


def read(path: Path) -> list[TrainingRow]:
    """Load a file of rows. Raises UsageError, with the line number, if a line is invalid."""
    lines = enumerate(read_text(path, SIZE_LIMIT).split("\n"), 1)
    return [_parse(line, f"{path}, line {number}") for number, line in lines if line.strip()]


def _parse(line: str, location: str) -> TrainingRow:
    invalid = f"{location}, is not a training row"
    try:
        table = convert(json.loads(line), dict[str, Any], invalid)
        if "version" not in table:
            raise ValueError("it has no version")
        check_version(table["version"], VERSION, location)
        row = convert(table, TrainingRow, invalid)
        return replace(row, output=normalize(row.output))
    except (ValueError, RecursionError, MalformedReview) as error:
        reason = one_line(getattr(error, "msg", str(error)), 200)
        raise UsageError(f"{invalid}: {reason}") from None
