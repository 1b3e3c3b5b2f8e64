"""When a path or an edit's old text is not found, say what is there instead."""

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
MAX_SHOWN = 20
LOOKALIKES = str.maketrans("‘’“”–—", "''\"\"--", "\u200b\ufeff")


def _squeeze(line: str) -> str:
    return "".join(line.split())


def _plain(line: str) -> str:
    return unicodedata.normalize("NFKC", line).translate(LOOKALIKES)


def _gist(line: str) -> str:
    return _squeeze(line if line.isascii() else _plain(line)).casefold()


# What two lines may differ in, and what makes them equal if that is all.
DIFFERENCES: tuple[tuple[str, Callable[[str], str]], ...] = (
    ("trailing whitespace", str.rstrip),
    ("indentation", str.strip),
    ("characters that look alike", _plain),
    ("whitespace", _squeeze),
    ("letter case", str.casefold),
)


def numbered(number: int, line: str) -> str:
    """A line as `read_file` shows it."""
    if len(line) > MAX_COLUMNS:
        line = f"{line[:MAX_COLUMNS]}[… {len(line) - MAX_COLUMNS:,} more characters]"
    return f"{number}\t{encodable(line)}"


def absent(path: Path) -> str:
    """That `path` does not exist, and what similar name does."""
    try:
        with os.scandir(path.parent) as entries:
            names = [entry.name for entry in islice(entries, 2000) if entry.name != path.name]
    except OSError:
        names = []
    similar = get_close_matches(path.name, names, 1, 0.75)
    hint = f". Did you mean {similar[0]}?" if similar else ""
    return f"{path}: No such file or directory{hint}"


def explain(text: str, old: str, new: str) -> str:
    """The lines of `text` that are nearest to `old`, which it lacks, and how they differ."""
    lines, wanted = text.split("\n"), old.strip("\n").split("\n")
    report = []
    if all(re.match(r" *\d+\t", line) for line in wanted):
        report.append("Leave out the line numbers: they are not part of the file.")
        wanted = [line.partition("\t")[2] for line in wanted]
    if len(new.strip()) > 10 and new not in old and (at := text.find(new)) >= 0:
        line = text.count("\n", 0, at) + 1
        report.append(f"The new text is already at line {line}: was this edit made before?")
    start = _nearest(lines, wanted)
    if start is None:
        return "\n".join([*report, "Nothing in it is similar. Read the file again."])
    found = lines[start : start + len(wanted)]
    first = next((i for i in range(len(found)) if not _fits(wanted, i, found[i])), None)
    skip = max((first or 0) - MAX_SHOWN // 2, 0) if len(found) > MAX_SHOWN else 0
    report.append("The nearest lines are:")
    report += [numbered(*row) for row in enumerate(found[skip:][:MAX_SHOWN], start + skip + 1)]
    if first is not None:
        report.append(f"Line {start + first + 1} {_contrast(found[first], wanted[first])}")
    elif len(found) < len(wanted):
        report.append("The file ends there, but the old text goes on.")
    elif old != old.strip("\n"):
        report.append("Check the line breaks at the start and end of the old text.")
    return "\n".join(report)


def _fits(wanted: list[str], index: int, line: str) -> bool:
    """Old text may begin and end in the middle of a line."""
    if len(wanted) == 1:
        return wanted[0] in line
    if index == 0:
        return line.endswith(wanted[0])
    return line.startswith(wanted[-1]) if index == len(wanted) - 1 else line == wanted[index]


def _nearest(lines: list[str], wanted: list[str]) -> int | None:
    """Where `wanted` would start. Each line that is found votes, by its length."""
    keys = [_gist(line) for line in lines]
    places = {_gist(line): index for index, line in enumerate(wanted)}
    votes: Counter[int] = Counter()
    for number, key in enumerate(keys):
        if key and key in places:
            votes[max(number - places[key], 0)] += len(key)
    longest = max(places, key=len)
    if votes and 2 * max(votes.values()) >= len(longest):
        return votes.most_common(1)[0][0]
    if not longest:
        return None
    # Shared triples of letters rank lines in linear time, and find a fragment in a long line too.
    triples = {longest[at : at + 3] for at in range(0, len(longest), len(longest) // 24 + 1)}

    def likeness(key: str) -> tuple[int, int]:
        return sum(triple in key for triple in triples), -abs(len(key) - len(longest))

    best = max(dict.fromkeys(keys), key=likeness)
    if 3 * likeness(best)[0] < len(triples):
        return None
    return max(keys.index(best) - places[longest], 0)


def _contrast(real: str, wanted: str) -> str:
    kinds = (kind for kind, level in DIFFERENCES if level(real) == level(wanted))
    how = f"differs only in {kind}" if (kind := next(kinds, "")) else "differs"
    if ("\t" in real) != ("\t" in wanted):
        how += " (the file has a tab)" if "\t" in real else " (the file has no tab)"
    show = ascii if _plain(real) == _plain(wanted) else repr
    column = max(len(os.path.commonprefix([real, wanted])) - 100, 0)
    return f"{how}:\n  file: {show(real[column:][:200])}\n  old:  {show(wanted[column:][:200])}"
