"""The `edit_file` and `write_file` tools: work out a change, show it, then make it."""

import os
import re
from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from remind.core.actions import Outcome
from remind.core.errors import RemindError
from remind.core.text import encodable, plural
from remind.sandbox.files.contents import MAX_BYTES, Text, load, save
from remind.sandbox.files.diffs import unified
from remind.sandbox.files.misses import MAX_COLUMNS, absent, explain

MAX_NAMED = 10
LINE_END = re.compile(r"(\r?\n)")


@dataclass(frozen=True)
class Change:
    """New contents for a file, not yet written. `old` is None where there is no file."""

    name: str
    path: Path  # With its symlinks resolved.
    old: bytes | None
    new: bytes
    summary: str

    @cached_property
    def diff(self) -> str:
        return unified(self.name, self.old, self.new)

    def apply(self) -> Outcome:
        """Write it, unless the file has changed meanwhile. A fault exits with 1."""
        try:
            if Path(os.path.realpath(self.path)) != self.path or _current(self.path) != self.old:
                return Outcome(f"{self.name} changed meanwhile and was left alone. Read it.", 1)
            if self.new != self.old:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                save(self.path, self.new)
        except OSError as error:
            return Outcome(f"{self.name} was left as it was: {error.strerror}", 1)
        return Outcome(self.summary, 0, diff=self.diff)


def plan_write(path: Path, content: str, *, name: str = "") -> Change:
    """Plan to create or overwrite the file at `path`, which messages call `name`.

    An existing file keeps its encoding and line ends. Raises RemindError if it cannot be written.
    """
    name = encodable(name or str(path))
    path, data = _load_for_change(path, name)
    _validate_text("content", content)
    file = Text.of(data or b"") or Text("")
    text = _with_line_ends(content, file.text, file.newline)
    line_count = len(re.findall(r".*\n|.+", text))
    summary = f"{'Created' if data is None else 'Wrote'} {name} ({plural(line_count, 'line')})."
    return Change(name, path, data, _encode(file, text, name), summary)


def plan_edit(
    path: Path, old: str, new: str, *, replace_all: bool = False, name: str = ""
) -> Change:
    """Plan to replace `old` with `new` in the file at `path`, which messages call `name`.

    Raises RemindError unless `old` occurs exactly once, or at least once with `replace_all`.
    """
    name = encodable(name or str(path))
    path, data = _load_for_change(path, name)
    if data is None:
        raise RemindError(encodable(f"{absent(path)}\nTo create a file, use write_file."))
    file = Text.of(data)
    if file is None:
        raise RemindError(f"{name} is a binary file.")
    _validate_text("old", old)
    _validate_text("new", new)
    text, summary = _edit(file, name, old, new, replace_all)
    return Change(name, path, data, _encode(file, text, name), summary)


def _load_for_change(path: Path, name: str) -> tuple[Path, bytes | None]:
    """Return the resolved path and its bytes (None if it is missing), if it can be changed."""
    try:
        path = Path(os.path.realpath(path))
        data = _current(path)
    except (OSError, ValueError) as error:
        raise RemindError(f"{name}: {getattr(error, 'strerror', error)}") from error
    if data is not None and not os.access(path, os.W_OK):
        raise RemindError(f"{name} is read-only.")
    if len(data or b"") > MAX_BYTES:
        raise RemindError(f"{name} is over the limit of {MAX_BYTES:,} bytes. Use the shell.")
    return path, data


def _encode(file: Text, text: str, name: str) -> bytes:
    try:
        return file.encode(text)
    except UnicodeEncodeError as error:
        raise RemindError(
            f"{name} is saved as {file.encoding}, which has no {text[error.start]!r}. "
            "Write it as an escape, or convert the file first."
        ) from error


def _current(path: Path) -> bytes | None:
    try:
        return load(path)
    except FileNotFoundError:
        return None


def _validate_text(argument: str, value: str) -> None:
    if len(value) > MAX_BYTES:
        raise RemindError(f"`{argument}` is over the limit of {MAX_BYTES:,} characters.")
    if encodable(value) != value:
        raise RemindError(f"`{argument}` holds half of a surrogate pair, which no file can store.")


def _edit(file: Text, name: str, old: str, new: str, every: bool) -> tuple[str, str]:
    if not old:
        raise RemindError("`old` is empty. Give the text to replace, or use write_file.")
    if old == new:
        raise RemindError("`old` and `new` are the same, so there is nothing to change.")
    # Old text that spells out its carriage returns is taken, and replaced, to the letter.
    literal = "\r" in old and old in file.text
    text = file.text if literal else file.plain
    if not literal:
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    starts = _find(text, old, every)
    if not starts:
        raise RemindError(f"The old text is not in {name}.\n{explain(text, old, new)}")
    lines = dict.fromkeys(text.count("\n", 0, start) + 1 for start in starts[:MAX_NAMED])
    where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
    where += " and more" * (len(starts) > MAX_NAMED)
    if len(starts) > 1 and not every:
        raise RemindError(
            f"The old text is in {name} more than once, at {where}. "
            "Add neighbouring lines to single one out, or set replace_all."
        )
    if len(text) + len(starts) * (len(new) - len(old)) > MAX_BYTES:
        raise RemindError(f"{name} would grow past the limit of {MAX_BYTES:,} bytes.")
    spans = [(start, start + len(old)) for start in starts]
    edited = text.replace(old, new) if literal else _splice(file, spans, new)
    return edited, f"Edited {name} at {where}."


def _find(text: str, old: str, every: bool) -> list[int]:
    """Where `old` starts. Unless all are wanted, overlapping ones count, as they are ambiguous."""
    starts: list[int] = []
    at = text.find(old)
    while at >= 0 and (every or len(starts) <= MAX_NAMED):
        starts.append(at)
        at = text.find(old, at + (len(old) if every else 1))
    return starts


def _splice(file: Text, spans: list[tuple[int, int]], new: str) -> str:
    """The file's text with `new` in place of each span of its plain text."""
    dropped = [found.start() - n for n, found in enumerate(re.finditer("\r\n", file.text))]
    pieces, done, newline = [], 0, file.newline
    for span in spans:
        start, end = (at + bisect_left(dropped, at) for at in span)
        if found := LINE_END.search(file.text, end, end + MAX_COLUMNS):
            newline = found[0]
        pieces += [file.text[done:start], _with_line_ends(new, file.text[start:end], newline)]
        done = end
    return "".join([*pieces, file.text[done:]])


def _with_line_ends(new: str, old: str, newline: str) -> str:
    """`new` with the line ends of the text it replaces. Where they are mixed, lines keep theirs."""
    if "\r\n" in new or "\n" not in new:
        return new
    if "\n" not in old:
        return new.replace("\n", newline)
    if "\r\n" not in old:
        return new
    parts = LINE_END.split(old)
    ends: defaultdict[str, deque[str]] = defaultdict(deque)
    for line, end in zip(parts[::2], parts[1::2], strict=False):
        ends[line].append(end)
    *lines, rest = new.split("\n")
    pieces, end = [], parts[1]
    for line in lines:
        end = ends[line].popleft() if ends.get(line) else end
        pieces.append(line + end)
    return "".join(pieces) + rest
