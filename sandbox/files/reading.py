"""The `read_file` tool: a bounded view of whatever lies at a path."""

import os
from itertools import islice
from pathlib import Path

from remind.core.actions import Outcome
from remind.core.errors import RemindError
from remind.core.text import encodable, plural
from remind.sandbox.files.contents import MAX_BYTES, Text, load
from remind.sandbox.files.images import as_image
from remind.sandbox.files.misses import absent, numbered

MAX_LINES = 2000
MAX_CHARACTERS = 60_000
MAX_ENTRIES = 100_000


def read(path: Path, offset: int = 1, limit: int | None = None) -> Outcome:
    """Numbered lines from line `offset`, a folder's entries, or an image. A fault exits with 1."""
    try:
        if not all(type(n) is int and n >= 0 for n in (offset or 1, limit or 1)):
            raise RemindError("offset and limit must be whole numbers, from 1")
        return _read(path, max(offset or 1, 1), min(limit or MAX_LINES, MAX_LINES))
    except FileNotFoundError:
        problem = absent(path)
    except OSError as error:
        problem = f"{path}: {error.strerror}"
    except (RemindError, ValueError) as error:
        problem = f"{path}: {error}"
    return Outcome(encodable(problem), 1)


def _read(path: Path, offset: int, limit: int) -> Outcome:
    if path.is_dir():
        with os.scandir(path) as entries:
            names = [e.name + "/" * os.path.isdir(e) for e in islice(entries, MAX_ENTRIES)]
        return Outcome(_page(sorted(names), offset, limit) if names else "[empty folder]", 0)
    data = load(path)
    if picture := as_image(data):
        return Outcome(f"[{picture[1]}]", 0, image=picture[0])
    text = Text.of(data[:MAX_BYTES])
    if text is None:
        raise RemindError(f"a binary file of {plural(path.stat().st_size, 'byte')}")
    if not text.text:
        return Outcome("[empty file]", 0)
    lines = text.plain.removesuffix("\n").split("\n")
    if len(data) <= MAX_BYTES:
        return Outcome(_page(lines, offset, limit), 0)
    beyond = f"Only the first {MAX_BYTES:,} bytes can be read this way; use grep, sed -n or tail."
    if offset > len(lines):
        raise RemindError(beyond)
    return Outcome(f"{_page(lines, offset, limit)}\n[{beyond}]", 0)


def _page(lines: list[str], offset: int, limit: int) -> str:
    if offset > len(lines):
        raise RemindError(f"offset {offset} is past the end; it has {plural(len(lines), 'line')}")
    shown, room = [], MAX_CHARACTERS
    for number, line in enumerate(lines[offset - 1 : offset - 1 + limit], offset):
        row = numbered(number, line)
        if (room := room - len(row) - 1) < 0:
            break
        shown.append(row)
    last = offset + len(shown) - 1
    if last < len(lines):
        shown.append(f"[Lines {offset}-{last} of {len(lines)}. Read on with offset={last + 1}.]")
    return "\n".join(shown)
