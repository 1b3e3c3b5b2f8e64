"""Parse a unified diff, for front ends to display."""

import re
from collections.abc import Iterator
from typing import NamedTuple

HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class DiffLine(NamedTuple):
    sign: str  # "+", "-" or " " in a hunk; "@" between hunks; "" for a line about the file.
    text: str
    path: str = ""
    number: int = 0


def parse_diff(diff: str) -> Iterator[DiffLine]:
    """Yield the lines of a unified diff.

    Each hunk ends after the number of lines that its header gives, because a removed line can look
    like a file header.
    """
    path, old, new, old_left, new_left = "", 0, 0, 0, 0
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        if (old_left > 0 or new_left > 0) and line[:1] in ("+", "-", " "):
            sign = line[0]
            yield DiffLine(sign, line[1:], path, old if sign == "-" else new)
            if sign != "+":
                old, old_left = old + 1, old_left - 1
            if sign != "-":
                new, new_left = new + 1, new_left - 1
        elif hunk := HUNK_HEADER.match(line):
            if old or new:
                yield DiffLine("@", text="", path=path)
            old, old_left, new, new_left = (int(number or 1) for number in hunk.groups())
        elif line.startswith(("--- ", "+++ ")):
            old = new = 0
            path = path if line[4:] == "/dev/null" else re.sub(r"^[ab]/", "", line[4:])
        elif line.startswith("diff --git "):
            path = line.rpartition(" b/")[2]
        elif not line.startswith("index "):
            yield DiffLine(sign="", text=line, path=path)
