"""Format the change to a file as a unified diff."""

import re
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

from remind.core.encoding import DecodedText
from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.core.text import encodable
from remind.sandbox.files.contents import decode_text, normalized_text

CONTEXT_LINES = 3
MAX_DIFFLIB_LINES = 200  # difflib can take cubic time, so git compares larger changes.


def unified_diff(name: str, old: bytes | None, new: bytes | None, message: str = "") -> str:
    """Return the diff from `old` to `new`, where None means that the file does not exist.

    If `message` is given, it is shown instead of the hunks.
    """
    if old == new and not message:
        return ""
    source = "/dev/null" if old is None else f"a/{name.lstrip('/')}"
    target = "/dev/null" if new is None else f"b/{name.lstrip('/')}"
    before, after = _decode_both(old or b"", new or b"")
    if message:
        body = f"{message}\n"
    elif before is None or after is None:
        body = "Binary files differ\n"
    elif normalized_text(before) == normalized_text(after) and before.verbatim:
        body = "Only line ends or encoding differ\n"
    else:
        body = _hunks(*(re.findall(r".*\n|.+", normalized_text(side)) for side in (before, after)))
    return encodable(f"--- {source}\n+++ {target}\n{body}")


def _decode_both(old: bytes, new: bytes) -> tuple[DecodedText | None, DecodedText | None]:
    """Decode two versions of a file. If neither is Unicode, assume one encoding for both."""
    before, after = decode_text(old), decode_text(new)
    if before and after and not any(side.encoding.startswith("utf") for side in (before, after)):
        # Two different guesses would make unchanged lines appear to differ.
        after = DecodedText(new, before.encoding, new.decode(before.encoding, "backslashreplace"))
    return before, after


def _hunks(old: list[str], new: list[str]) -> str:
    """Return the hunks between two lists of lines, comparing only the part that differs."""
    head = _common_prefix_length(old, new)
    tail = _common_prefix_length(old[head:][::-1], new[head:][::-1])
    skipped, above, below = (
        max(head - CONTEXT_LINES, 0),
        min(head, CONTEXT_LINES),
        min(tail, CONTEXT_LINES),
    )
    if min(len(old), len(new)) - head - tail > MAX_DIFFLIB_LINES:
        return _hunks_by_git(old, new)
    old, new = (side[skipped : len(side) - tail + below] for side in (old, new))
    # Replace the context lines with unique numbers, so that each matches only itself.
    a_keys, b_keys = (
        [*range(above), *side[above : len(side) - below], *range(-below, 0)] for side in (old, new)
    )
    groups = SequenceMatcher(isjunk=None, a=a_keys, b=b_keys).get_grouped_opcodes(CONTEXT_LINES)
    lines = []
    for group in groups:
        (_, a, _, b, _), (_, _, a_end, _, b_end) = group[0], group[-1]
        lines.append(
            f"@@ -{_hunk_range(skipped + a, a_end - a)} +{_hunk_range(skipped + b, b_end - b)} @@\n"
        )
        for tag, a, a_end, b, b_end in group:
            lines += [(" " if tag == "equal" else "-") + line for line in old[a:a_end]]
            if tag != "equal":
                lines += ["+" + line for line in new[b:b_end]]
    missing_newline = "\n\\ No newline at end of file\n"
    return "".join(line if line.endswith("\n") else line + missing_newline for line in lines)


def _hunks_by_git(old: list[str], new: list[str]) -> str:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for name, lines in (("old", old), ("new", new)):
                Path(scratch, name).write_bytes(encodable("".join(lines)).encode())
            arguments = ("diff", "--no-index", "--text", "old", "new")
            # A git directory that is not one hides any repository above the temporary folder.
            diff = run_git(Path(scratch), *arguments, git_dir=Path(scratch), ok=(0, 1)).stdout
    except (OSError, RemindError):
        return f"{len(old):,} lines became {len(new):,}\n"
    _header, marker, hunks = diff.decode("utf-8", "replace").partition("\n@@")
    return f"@@{hunks}" if marker else ""


def _common_prefix_length(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(old), len(new)))


def _hunk_range(start: int, length: int) -> str:
    first_line = start + 1 if length else start  # An empty range names the line before it.
    return f"{first_line},{length}"
