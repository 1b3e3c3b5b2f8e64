"""Read a text file, folder or image for the model, within size limits."""

import os
from itertools import islice
from pathlib import Path

from remind.core.actions import Outcome
from remind.core.errors import RemindError
from remind.core.text import encodable, plural
from remind.sandbox.files.contents import MAX_BYTES, decode_text, normalized_text, read_bytes
from remind.sandbox.files.images import as_image
from remind.sandbox.files.near_matches import describe_missing_path, numbered_line

MAX_LINES = 2000
MAX_CHARACTERS = 60_000
MAX_ENTRIES = 100_000
SIZE_NOTICE = f"Only the first {MAX_BYTES:,} bytes can be read this way; use grep, sed -n or tail."


def read(path: Path, offset: int = 1, limit: int | None = None) -> Outcome:
    """Return numbered lines from line `offset`, a folder's entries, or an image.

    An error is returned as an outcome with exit code 1.
    """
    try:
        if not all(type(n) is int and n >= 0 for n in (offset or 1, limit or 1)):
            raise RemindError("offset and limit must be whole numbers, from 1")
        return _read(path, max(offset or 1, 1), min(limit or MAX_LINES, MAX_LINES))
    except FileNotFoundError:
        problem = describe_missing_path(path)
    except OSError as error:
        problem = f"{path}: {error.strerror}"
    except (RemindError, ValueError) as error:
        problem = f"{path}: {error}"
    return Outcome(encodable(problem), 1)


def _read(path: Path, offset: int, limit: int) -> Outcome:
    if path.is_dir():
        with os.scandir(path) as entries:
            names = [
                f"{entry.name}/" if os.path.isdir(entry) else entry.name
                for entry in islice(entries, MAX_ENTRIES)
            ]
        return Outcome(_page(sorted(names), offset, limit) if names else "[empty folder]", 0)
    data = read_bytes(path)
    if loaded := as_image(data):
        image, description = loaded
        return Outcome(f"[{description}]", 0, image=image)
    file = decode_text(data[:MAX_BYTES])
    if file is None:
        raise RemindError(f"a binary file of {plural(path.stat().st_size, 'byte')}")
    if not file.verbatim:
        return Outcome("[empty file]", 0)
    lines = normalized_text(file).removesuffix("\n").split("\n")
    truncated = len(data) > MAX_BYTES
    if truncated and offset > len(lines):
        raise RemindError(SIZE_NOTICE)
    parts = [_page(lines, offset, limit)]
    if truncated:
        parts.append(f"[{SIZE_NOTICE}]")
    if notice := file.encoding_notice("This file"):
        parts.append(f"[{notice}]")
    return Outcome("\n".join(parts), 0)


def _page(lines: list[str], offset: int, limit: int) -> str:
    """Return the numbered lines that fit the limits, and the next offset if more remain."""
    if offset > len(lines):
        raise RemindError(f"offset {offset} is past the end; it has {plural(len(lines), 'line')}")
    shown, remaining = [], MAX_CHARACTERS
    for number, line in enumerate(lines[offset - 1 : offset - 1 + limit], offset):
        row = numbered_line(number, line)
        if (remaining := remaining - len(row) - 1) < 0:
            break
        shown.append(row)
    last = offset + len(shown) - 1
    if last < len(lines):
        shown.append(f"[Lines {offset}-{last} of {len(lines)}. Continue with offset={last + 1}.]")
    return "\n".join(shown)
