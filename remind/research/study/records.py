"""Read and write a study's versioned TOML and JSON files as dataclasses."""

import json
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from remind.core.errors import UsageError
from remind.core.files import read_text, write_atomically
from remind.core.formats import check_version, convert
from remind.core.text import one_line

VERSION = 1
SIZE_LIMIT = 10_000_000
Record = TypeVar("Record")


def read(path: Path, record_type: type[Record], newest_version: int = VERSION) -> Record:
    """Load a TOML or JSON file as a `record_type`. Raises UsageError if it is invalid."""
    return convert(read_table(path, newest_version), record_type, path, forbid_unknown=True)


def read_table(path: Path, newest_version: int) -> dict[str, Any]:
    """Return a TOML or JSON file's keys other than `version`, which must be supported."""
    text = read_text(path, SIZE_LIMIT)
    try:
        data = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {one_line(str(error), 300)}") from None
    table = convert(data, dict[str, Any], path)
    check_version(table.pop("version", VERSION), newest_version, path)
    return table


def write(path: Path, record: object) -> None:
    """Save a dataclass as JSON, atomically."""
    text = json.dumps({"version": VERSION, **vars(record)}, indent=2, default=vars)
    write_atomically(path, f"{text}\n".encode())
