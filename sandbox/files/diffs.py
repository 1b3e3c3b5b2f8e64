"""Unified diffs, for people and models to read."""

import re
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.git import git
from remind.core.text import encodable
from remind.sandbox.files.contents import Text

CONTEXT = 3
MAX_ALIGNED = 200  # Lines. difflib can take cubic time, so git aligns any more.


def unified(name: str, old: bytes | None, new: bytes | None, remark: str = "") -> str:
    """How a file changed. None stands for no file. A `remark` takes the place of the hunks."""
    if old == new and not remark:
        return ""
    source = "/dev/null" if old is None else f"a/{name.lstrip('/')}"
    target = "/dev/null" if new is None else f"b/{name.lstrip('/')}"
    before, after = Text.of(old or b""), Text.of(new or b"")
    if remark:
        body = f"{remark}\n"
    elif before is None or after is None:
        body = "Binary files differ\n"
    elif before.plain == after.plain and before.text:
        body = "Only line ends or encoding differ\n"
    else:
        body = _hunks(*(re.findall(r".*\n|.+", side.plain) for side in (before, after)))
    return encodable(f"--- {source}\n+++ {target}\n{body}")


def _hunks(old: list[str], new: list[str]) -> str:
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    skipped, above, below = max(head - CONTEXT, 0), min(head, CONTEXT), min(tail, CONTEXT)
    if min(len(old), len(new)) - head - tail > MAX_ALIGNED:
        return _hunks_by_git(old, new)
    old, new = (side[skipped : len(side) - tail + below] for side in (old, new))
    # Numbers stand for the shared lines around the change, so that each matches only itself.
    a_keys, b_keys = (
        [*range(above), *side[above : len(side) - below], *range(-below, 0)] for side in (old, new)
    )
    groups = SequenceMatcher(None, a_keys, b_keys).get_grouped_opcodes(CONTEXT)
    lines = []
    for group in groups:
        (_, a, _, b, _), (_, _, a_end, _, b_end) = group[0], group[-1]
        lines.append(f"@@ -{_span(skipped + a, a_end - a)} +{_span(skipped + b, b_end - b)} @@\n")
        for tag, a, a_end, b, b_end in group:
            lines += [(" " if tag == "equal" else "-") + line for line in old[a:a_end]]
            if tag != "equal":
                lines += ["+" + line for line in new[b:b_end]]
    unended = "\n\\ No newline at end of file\n"
    return "".join(line if line.endswith("\n") else line + unended for line in lines)


def _hunks_by_git(old: list[str], new: list[str]) -> str:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for name, lines in (("old", old), ("new", new)):
                Path(scratch, name).write_bytes(encodable("".join(lines)).encode())
            _, diff = git(Path(scratch), "diff", "--no-index", "-a", "old", "new", good=range(2))
    except (OSError, RemindError):
        return f"{len(old):,} lines became {len(new):,}\n"
    return "".join(diff.decode("utf-8", "replace").partition("\n@@")[1:])[1:]


def _shared(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(old), len(new)))


def _span(start: int, length: int) -> str:
    return f"{start + bool(length)},{length}"
