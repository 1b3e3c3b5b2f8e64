"""Explain a missing path or an edit that does not match, by showing the nearest match."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from remind.core.text import encodable

MAX_COLUMNS = 2000
MAX_SHOWN_LINES = 20
LOOKALIKE_CHARACTERS = str.maketrans("‘’“”–—", "''\"\"--", "\u200b\ufeff")


def _without_whitespace(line: str) -> str:
    return "".join(line.split())


def _without_lookalikes(line: str) -> str:
    return unicodedata.normalize("NFKC", line).translate(LOOKALIKE_CHARACTERS)


def _comparison_key(line: str) -> str:
    return _without_whitespace(line if line.isascii() else _without_lookalikes(line)).casefold()


# Each kind of difference, with a function that removes that difference from a line.
DIFFERENCES: tuple[tuple[str, Callable[[str], str]], ...] = (
    ("trailing whitespace", str.rstrip),
    ("indentation", str.strip),
    ("characters that look alike", _without_lookalikes),
    ("whitespace", _without_whitespace),
    ("letter case", str.casefold),
)


def numbered_line(number: int, line: str) -> str:
    """Format a line as `read_file` shows it: its number, a tab, and the clipped text."""
    if len(line) > MAX_COLUMNS:
        line = f"{line[:MAX_COLUMNS]}[… {len(line) - MAX_COLUMNS:,} more characters]"
    return f"{number}\t{encodable(line)}"


def describe_missing_path(path: Path) -> str:
    """Return an error message for a missing path, with a similar name if there is one."""
    try:
        with os.scandir(path.parent) as entries:
            names = [entry.name for entry in islice(entries, 2000) if entry.name != path.name]
    except OSError:
        names = []
    similar = get_close_matches(path.name, names, n=1, cutoff=0.75)
    hint = f". Did you mean {similar[0]}?" if similar else ""
    return f"{path}: No such file or directory{hint}"


def explain_mismatch(text: str, old: str, new: str) -> str:
    """Describe the lines of `text` that are most similar to `old`, and how they differ."""
    lines, wanted = text.split("\n"), old.strip("\n").split("\n")
    report = []
    if all(re.match(r" *\d+\t", line) for line in wanted):
        report.append("Leave out the line numbers: they are not part of the file.")
        wanted = [line.partition("\t")[2] for line in wanted]
    if len(new.strip()) > 10 and new not in old and (offset := text.find(new)) >= 0:
        line = text.count("\n", 0, offset) + 1
        report.append(f"The new text is already at line {line}: was this edit made before?")
    start = _nearest_start(lines, wanted)
    if start is None:
        return "\n".join([*report, "Nothing in it is similar. Read the file again."])
    found = lines[start : start + len(wanted)]
    first = next((i for i in range(len(found)) if not _line_matches(wanted, i, found[i])), None)
    skip = max((first or 0) - MAX_SHOWN_LINES // 2, 0) if len(found) > MAX_SHOWN_LINES else 0
    report.append("The nearest lines are:")
    report += [
        numbered_line(*row) for row in enumerate(found[skip:][:MAX_SHOWN_LINES], start + skip + 1)
    ]
    if first is not None:
        report.append(
            f"Line {start + first + 1} {_describe_difference(found[first], wanted[first])}"
        )
    elif len(found) < len(wanted):
        report.append("The file ends there, but the old text continues.")
    elif old != old.strip("\n"):
        report.append("Check the line breaks at the start and end of the old text.")
    return "\n".join(report)


def _line_matches(wanted: list[str], index: int, line: str) -> bool:
    """Return whether `line` matches `wanted[index]`. The first and last may be partial."""
    if len(wanted) == 1:
        return wanted[0] in line
    if index == 0:
        return line.endswith(wanted[0])
    return line.startswith(wanted[-1]) if index == len(wanted) - 1 else line == wanted[index]


def _nearest_start(lines: list[str], wanted: list[str]) -> int | None:
    """Return the index of the line where `wanted` most likely starts, or None.

    Each matching line votes for a starting index, weighted by its length.
    """
    keys = [_comparison_key(line) for line in lines]
    positions = {_comparison_key(line): index for index, line in enumerate(wanted)}
    votes: Counter[int] = Counter()
    for number, key in enumerate(keys):
        if key and key in positions:
            votes[max(number - positions[key], 0)] += len(key)
    longest = max(positions, key=len)
    if votes and 2 * max(votes.values()) >= len(longest):
        return votes.most_common(1)[0][0]
    if not longest:
        return None
    # Shared trigrams rank lines in linear time, and also find a fragment of a long line.
    trigrams = {
        longest[offset : offset + 3] for offset in range(0, len(longest), len(longest) // 24 + 1)
    }

    def similarity(key: str) -> tuple[int, int]:
        return sum(trigram in key for trigram in trigrams), -abs(len(key) - len(longest))

    best = max(dict.fromkeys(keys), key=similarity)
    if 3 * similarity(best)[0] < len(trigrams):
        return None
    return max(keys.index(best) - positions[longest], 0)


def _describe_difference(actual: str, wanted: str) -> str:
    kinds = (kind for kind, normalize in DIFFERENCES if normalize(actual) == normalize(wanted))
    how = f"differs only in {kind}" if (kind := next(kinds, "")) else "differs"
    if ("\t" in actual) != ("\t" in wanted):
        how += " (the file has a tab)" if "\t" in actual else " (the file has no tab)"
    show = ascii if _without_lookalikes(actual) == _without_lookalikes(wanted) else repr
    column = max(len(os.path.commonprefix([actual, wanted])) - 100, 0)
    return f"{how}:\n  file: {show(actual[column:][:200])}\n  old:  {show(wanted[column:][:200])}"
