"""The training rows' file: one review a line, as JSON."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_origin

from remind.config import files
from remind.core.errors import UsageError
from remind.core.text import one_line, read_text
from remind.memory.review.answer import Malformed, normalize

VERSION = 1
LIMIT = 1_000_000_000  # Bytes: some 50,000 of the longest reviews.
HELD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class Row:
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
    """A task's side depends on its name alone, so that no later export moves it."""
    return int.from_bytes(hashlib.sha256(task.encode()).digest()) % HELD_OUT_ONE_IN == 0


def write(path: Path, rows: Iterable[Row]) -> None:
    """Replace earlier rows, whole or not at all, and never any other kind of file."""
    if path.exists():
        read(path)
    lines = (json.dumps({"version": VERSION, **vars(row)}) + "\n" for row in rows)
    files.write(path, "".join(lines).encode())


def read(path: Path) -> list[Row]:
    rows = []
    for number, line in enumerate(read_text(path, LIMIT).split("\n"), 1):
        try:
            rows += [_row(json.loads(line))] if line.strip() else []
        except (ValueError, RecursionError, Malformed) as error:
            why = one_line(getattr(error, "msg", str(error)), 200)
            raise UsageError(f"{path}, line {number}, is not a training row: {why}") from None
    return rows


def _row(table: Any) -> Row:
    if not isinstance(table, dict) or type(table.get("version")) is not int:
        raise ValueError("it has no version")
    if table["version"] > VERSION:
        raise ValueError("it was written by a newer remind. Upgrade to read it.")
    values: dict[str, Any] = {
        field.name: table.get(field.name, field.default) for field in fields(Row)
    }
    for field in fields(Row):
        if type(values[field.name]) is not (get_origin(field.type) or field.type):
            raise ValueError(f"{field.name} is missing or of the wrong type")
    values["output"] = normalize(values["output"])
    return Row(**values)
