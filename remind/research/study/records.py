"""The study's files as dataclasses, checked field by field on the way in."""

import json
import tomllib
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from remind.config import files
from remind.config.validate import choices
from remind.core.errors import UsageError
from remind.core.text import one_line, read_text

VERSION = 1
LIMIT = 10_000_000
NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    tuple: "a list",
    dict: "a table",
}
Record = TypeVar("Record")


def read(path: Path, kind: type[Record]) -> Record:
    """A TOML or JSON file as a `kind`, or one line that says what is wrong with it."""
    text = read_text(path, LIMIT)
    try:
        table = _expect(tomllib.loads(text) if path.suffix == ".toml" else json.loads(text), dict)
        if _expect(table.pop("version", VERSION), int, "version") > VERSION:
            raise ValueError("written by a newer remind. Upgrade to read it.")
        record: Record = _build(table, kind, "")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {one_line(str(error), 300)}") from None
    return record


def write(path: Path, record: object) -> None:
    """Save a dataclass as JSON, whole or not at all."""
    text = json.dumps({"version": VERSION, **vars(record)}, indent=2, default=vars)
    files.write(path, f"{text}\n".encode())


def _build(value: Any, hint: Any, key: str) -> Any:
    if isinstance(hint, type) and is_dataclass(hint):
        return hint(**_fields(_expect(value, dict, key), hint, key and f"{key}."))
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind not in NOUNS:
        if value not in choices(hint):
            raise ValueError(f"{key} should be one of {', '.join(choices(hint))}")
        return value
    _expect(value, kind, key)
    if kind is tuple:
        return tuple(_build(item, parts[0], key) for item in value)
    if kind is dict:
        return {name: _build(item, parts[1], f"{key}.{name}") for name, item in value.items()}
    return value


def _fields(table: dict[str, Any], kind: Any, prefix: str) -> dict[str, Any]:
    known = {field.name: field for field in fields(kind)}
    if unknown := sorted(table.keys() - known.keys()):
        raise ValueError(f"{prefix}{unknown[0]} is not one of {', '.join(known)}")
    for name, field in known.items():
        if name not in table and field.default is field.default_factory is MISSING:
            raise ValueError(f"{prefix}{name} is missing")
    return {name: _build(value, known[name].type, prefix + name) for name, value in table.items()}


def _expect(value: Any, kind: type, key: str = "the file") -> Any:
    if type(value) is not kind and (type(value), kind) not in ((list, tuple), (int, float)):
        raise ValueError(f"{key} should be {NOUNS[kind]}")
    return value
