"""Find the lines of a file that the model has not seen, so that a write does not destroy them.

The answer is computed from the messages in the model's context and from the file's current text.
Nothing is tracked, so it is also right after a compaction, a resume or a rewind, in a sub-agent,
and whichever tool showed the text.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePath

from remind.agent.context import escape_tags
from remind.models import Block, Message

# A row as `read_file`, `cat -n` and `grep -n` print it.
NUMBERED_ROW = re.compile(r"^ *(\d{1,9})[\t:](.*)", re.MULTILINE)


@dataclass(frozen=True)
class Excerpt:
    """Text that the model has read or written."""

    text: str
    first_line: int | None = None  # Known only if the lines were shown with their numbers.
    may_enclose: bool = False  # Whether a file may be just a part of it, as in `cat a b`.


def unseen_lines(text: str, file_name: str, messages: Sequence[Message]) -> list[range]:
    """Return the ranges of line numbers in `text` that `messages` do not show as they are now.

    Blank lines and trailing whitespace do not count.
    """
    file = _normalize(escape_tags(text))
    lines = file.split("\n")[1:-1]
    unseen = {number for number, line in enumerate(lines, 1) if line}
    for excerpt in _excerpts(messages, file_name):
        unseen.difference_update(_lines_shown(excerpt, file, lines))
    runs = [
        list(run)
        for is_unseen, run in groupby(
            (number for number, line in enumerate(lines, 1) if line), unseen.__contains__
        )
        if is_unseen
    ]
    return [range(run[0], run[-1] + 1) for run in runs]


def _lines_shown(excerpt: Excerpt, file: str, lines: list[str]) -> range:
    """Return the numbers of the file's lines that `excerpt` shows. It must match as a whole."""
    shown = _normalize(excerpt.text)
    if excerpt.may_enclose and _trim(file) in shown:
        return range(1, len(lines) + 1)
    rows = shown.split("\n")[1:-1]
    if (first := excerpt.first_line) and lines[first - 1 : first - 1 + len(rows)] == rows:
        return range(first, first + len(rows))
    if (offset := file.find(shown := _trim(shown))) < 0:
        return range(0)
    first = file.count("\n", 0, offset) + 1
    return range(first, first + shown.count("\n") - 1)


def _normalize(text: str) -> str:
    """Strip the end of each line, and put a newline on both sides of every line."""
    return "\n".join(["", *(line.rstrip() for line in text.split("\n")), ""])


def _trim(normalized: str) -> str:
    return "\n" + normalized.strip("\n") + "\n"


def _excerpts(messages: Sequence[Message], file_name: str) -> set[Excerpt]:
    """Return each text both as it appeared and with the model's later edits of the file applied."""
    succeeded = {
        block["tool_use_id"]
        for message in messages
        for block in message["content"]
        if block["type"] == "tool_result" and not block.get("is_error")
    }
    # The model wrote its current calls before it could read the results that follow them.
    replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    read = messages[: max(replies, default=-1) + 1]
    original: list[Excerpt] = []
    edited: list[Excerpt] = []
    for block in (block for message in read for block in message["content"]):
        if block["type"] == "tool_use" and block["id"] not in succeeded:
            continue
        match block:
            case {"name": "edit_file", "input": {"path": path, "old": old, "new": new}}:
                if PurePath(path).name == file_name:
                    old, new = (escape_tags(side.replace("\r\n", "\n")) for side in (old, new))
                    edited = [replace(each, text=each.text.replace(old, new)) for each in edited]
            case _:
                found = list(_excerpts_in(block))
                original += found
                edited += found
    return {*original, *edited}


def _excerpts_in(block: Block) -> Iterator[Excerpt]:
    match block:
        case {"type": "tool_use", "name": "write_file", "input": {"content": str(content)}}:
            yield Excerpt(escape_tags(content.replace("\r\n", "\n")))
        case {"type": "tool_use", "input": {"command": str(command)}}:  # It may have a heredoc.
            yield Excerpt(escape_tags(command), may_enclose=True)
        case {"type": "text", "text": str(text)} | {"type": "tool_result", "content": str(text)}:
            yield Excerpt(text, may_enclose=True)
            yield from _numbered_excerpts(text)
        case {"type": "tool_result", "content": list(blocks)}:
            for inner in blocks:
                yield from _excerpts_in(inner)


def _numbered_excerpts(text: str) -> Iterator[Excerpt]:
    """Yield each run of consecutively numbered rows, without the numbers."""
    rows = enumerate(NUMBERED_ROW.findall(text))
    for _, run in groupby(rows, lambda row: int(row[1][0]) - row[0]):
        numbers, lines = zip(*(row for _, row in run), strict=True)
        yield Excerpt("\n".join(lines), first_line=int(numbers[0]))
