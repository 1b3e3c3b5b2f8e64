"""Plan a change to a file, so that it can be previewed and approved, and then apply it."""

import os
import re
from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from remind.core.actions import Outcome
from remind.core.encoding import DecodedText
from remind.core.errors import RemindError
from remind.core.files import replace_file
from remind.core.text import encodable, plural
from remind.sandbox.files.contents import (
    KEEP_INVALID_BYTES,
    MAX_BYTES,
    declared_encoding,
    decode_text,
    normalized_text,
    read_bytes,
)
from remind.sandbox.files.diffs import unified_diff
from remind.sandbox.files.near_matches import MAX_COLUMNS, describe_missing_path, explain_mismatch
from remind.sandbox.files.syntax import syntax_warning

MAX_LISTED_MATCHES = 10
EMPTY_UTF8_FILE = DecodedText(data=b"", encoding="utf-8", verbatim="")
LINE_END = re.compile(r"(\r?\n)")


@dataclass(frozen=True)
class Change:
    """New contents for a file, not yet written. `old` is None where there is no file."""

    name: str
    path: Path  # With its symlinks resolved.
    old: bytes | None
    new: bytes
    summary: str
    encoding_notice: str = ""

    @cached_property
    def diff(self) -> str:
        return unified_diff(self.name, self.old, self.new)

    def apply(self) -> Outcome:
        """Write the file unless it has changed since planning. On error, the exit code is 1."""
        try:
            if (
                Path(os.path.realpath(self.path)) != self.path
                or _read_if_exists(self.path) != self.old
            ):
                message = f"{self.name} was not edited because it has changed. Read it again."
                return Outcome(message, 1)
            if self.new != self.old:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                replace_file(self.path, self.new)
        except OSError as error:
            return Outcome(f"{self.name} was not changed: {error.strerror}", 1)
        lines = (self.summary, self.encoding_notice, syntax_warning(self.path, self.old, self.new))
        return Outcome(encodable("\n".join(filter(None, lines))), 0, diff=self.diff)


def plan_write(path: Path, content: str, *, name: str = "") -> Change:
    """Plan to create or overwrite the file at `path`, which messages call `name`.

    An existing file keeps its encoding and line ends. Raises RemindError if it cannot be written.
    """
    name = encodable(name or str(path))
    path, data = _load_for_change(path, name)
    _validate_text("content", content)
    file = (decode_text(data) if data else None) or EMPTY_UTF8_FILE
    text = _with_line_ends(content, file.verbatim, file.newline)
    line_count = len(re.findall(r".*\n|.+", text))
    summary = f"{'Created' if data is None else 'Wrote'} {name} ({plural(line_count, 'line')})."
    return Change(name, path, data, _encode(file, text, name), summary, file.encoding_notice(name))


def plan_edit(
    path: Path, old: str, new: str, *, replace_all: bool = False, name: str = ""
) -> Change:
    """Plan to replace `old` with `new` in the file at `path`, which messages call `name`.

    Raises RemindError unless `old` occurs exactly once, or at least once with `replace_all`.
    """
    name = encodable(name or str(path))
    path, data = _load_for_change(path, name)
    if data is None:
        raise RemindError(
            encodable(f"{describe_missing_path(path)}\nTo create a file, use write_file.")
        )
    file = decode_text(data)
    if file is None:
        raise RemindError(f"{name} is a binary file. Only text files can be edited.")
    _validate_text("old", old)
    _validate_text("new", new)
    if not _round_trips(file):
        raise RemindError(
            f"{name} cannot be saved as {file.encoding} without changing other bytes. "
            "Convert the file to UTF-8 first."
        )
    text, summary = _replace_text(file, name, old, new, replace_all)
    return Change(name, path, data, _encode(file, text, name), summary, file.encoding_notice(name))


def _load_for_change(path: Path, name: str) -> tuple[Path, bytes | None]:
    """Return the resolved path and its bytes (None if it is missing), if it can be changed."""
    try:
        path = Path(os.path.realpath(path))
        data = _read_if_exists(path)
    except (OSError, ValueError) as error:
        raise RemindError(f"{name}: {getattr(error, 'strerror', error)}") from error
    if data is not None and not os.access(path, os.W_OK):
        raise RemindError(
            f"{name} is read-only. It was not changed. Ask the user before making it writable."
        )
    if len(data or b"") > MAX_BYTES:
        raise RemindError(f"{name} is over the limit of {MAX_BYTES:,} bytes. Use the shell.")
    return path, data


def _round_trips(file: DecodedText) -> bool:
    """Return whether encoding restores the original bytes. Some codecs have duplicate codes."""
    try:
        return file.encode(file.verbatim, newline="\n", errors=KEEP_INVALID_BYTES) == file.data
    except UnicodeEncodeError:
        return False


def _encode(file: DecodedText, text: str, name: str) -> bytes:
    """Encode `text` as `file` was encoded, unless `text` newly declares another encoding."""
    before, after = (declared_encoding(encodable(side).encode()) for side in (file.verbatim, text))
    if after and after != before and not file.encoding.startswith((f"{after}-sig", "utf-16")):
        file = replace(file, encoding=after)
    try:
        return file.encode(text, newline="\n", errors=KEEP_INVALID_BYTES)
    except UnicodeEncodeError as error:
        raise RemindError(
            f"{name} is saved as {file.encoding}, "
            f"which cannot encode {error.object[error.start]!r}. "
            "Write it as an escape, or convert the file first."
        ) from error


def _read_if_exists(path: Path) -> bytes | None:
    try:
        return read_bytes(path)
    except FileNotFoundError:
        return None


def _validate_text(argument: str, value: str) -> None:
    if len(value) > MAX_BYTES:
        raise RemindError(f"`{argument}` is over the limit of {MAX_BYTES:,} characters.")
    if encodable(value) != value:
        raise RemindError(f"`{argument}` contains a lone surrogate, which is not valid Unicode.")


def _replace_text(
    file: DecodedText, name: str, old: str, new: str, replace_all: bool
) -> tuple[str, str]:
    """Return the edited text, with its original line ends, and a one-line summary."""
    if not old:
        raise RemindError("`old` is empty. Give the text to replace, or use write_file.")
    if old == new:
        raise RemindError("`old` and `new` are the same, so there is nothing to change.")
    # If `old` contains carriage returns and matches exactly, line ends are not converted.
    literal = "\r" in old and old in file.verbatim
    text = file.verbatim if literal else normalized_text(file)
    if not literal:
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    starts = _find_matches(text, old, replace_all)
    if not starts:
        raise RemindError(f"The old text is not in {name}.\n{explain_mismatch(text, old, new)}")
    where = _describe_lines(text, starts)
    if len(starts) > 1 and not replace_all:
        raise RemindError(
            f"The old text is in {name} more than once, at {where}. "
            "Include surrounding lines to make it unique, or set replace_all."
        )
    if len(text) + len(starts) * (len(new) - len(old)) > MAX_BYTES:
        raise RemindError(f"{name} would grow past the limit of {MAX_BYTES:,} bytes.")
    spans = [(start, start + len(old)) for start in starts]
    edited = text.replace(old, new) if literal else _splice(file, spans, new)
    return edited, f"Edited {name} at {where}."


def _describe_lines(text: str, offsets: list[int]) -> str:
    """Return the line numbers of `offsets` as a phrase, such as "lines 1, 3"."""
    lines = dict.fromkeys(
        text.count("\n", 0, offset) + 1 for offset in offsets[:MAX_LISTED_MATCHES]
    )
    noun = "line" if len(lines) == 1 else "lines"
    more = " and more" if len(offsets) > MAX_LISTED_MATCHES else ""
    return f"{noun} {', '.join(map(str, lines))}{more}"


def _find_matches(text: str, old: str, replace_all: bool) -> list[int]:
    """Return the offsets of `old`. Overlaps count as ambiguous, except with `replace_all`."""
    starts: list[int] = []
    offset = text.find(old)
    while offset >= 0 and (replace_all or len(starts) <= MAX_LISTED_MATCHES):
        starts.append(offset)
        offset = text.find(old, offset + (len(old) if replace_all else 1))
    return starts


def _splice(file: DecodedText, spans: list[tuple[int, int]], new: str) -> str:
    """Return the verbatim text with `new` in each span. Spans index the normalized text."""
    crlf_offsets = [found.start() - n for n, found in enumerate(re.finditer("\r\n", file.verbatim))]
    pieces, copied_to, newline = [], 0, file.newline
    for span in spans:
        start, end = (offset + bisect_left(crlf_offsets, offset) for offset in span)
        if found := LINE_END.search(file.verbatim, end, end + MAX_COLUMNS):
            newline = found[0]
        pieces += [
            file.verbatim[copied_to:start],
            _with_line_ends(new, file.verbatim[start:end], newline),
        ]
        copied_to = end
    return "".join([*pieces, file.verbatim[copied_to:]])


def _with_line_ends(new: str, old: str, newline: str) -> str:
    """Give `new` the line ends of `old`. If those are mixed, unchanged lines keep their own."""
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
