"""Attach the files that a message mentions as `@path`, `@"a path"` or `@path:10-40`."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from remind.agent.events import Attachment
from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.sandbox.files import reading

MENTION = re.compile(r'(?<![^\s(])@(?:"(?P<quoted>[^"\n]+)"(?P<rest>\S*)|(?P<bare>\S+))')
LINE_RANGE = re.compile(r"(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?$")
TRAILING_PUNCTUATION = ".,;:!?)"
MAX_NAMED_PROBLEMS = 3  # Pasted code can hold many decorators, which look like mentions.


@dataclass
class Mentions:
    """What a message's mentions attached, and why the others attached nothing."""

    attachments: dict[str, Attachment] = field(default_factory=dict)
    paths: list[Path] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)

    @property
    def warning(self) -> str:
        """One line for the user about the mentions that attached nothing, or ""."""
        reasons = [f"{one_line(name, 80)} ({why})" for name, why in self.problems.items()]
        if (more := len(reasons) - MAX_NAMED_PROBLEMS) > 0:
            reasons[MAX_NAMED_PROBLEMS:] = [f"and {more} more"]
        return f"Not attached: {', '.join(reasons)}." if reasons else ""


def read_mentions(
    text: str, folders: tuple[Path, ...], is_private: Callable[[Path], bool]
) -> Mentions:
    """Read each mentioned file from the first of `folders` that has it."""
    mentions = Mentions()
    for mention in MENTION.finditer(text):
        try:
            name, path, suffix = _resolve(mention, folders)
            # A pasted log, or a link in the repository, can name a file that the user did not mean.
            if is_private(path):
                raise RemindError("it is private")
            attachment = _attach(name, path, suffix)
            mentions.paths.append(Path(os.path.normpath(path)))
            mentions.attachments[attachment.path] = attachment
        except RemindError as error:
            mentions.problems[mention[0].rstrip(TRAILING_PUNCTUATION)] = str(error)
    return mentions


def _resolve(mention: re.Match[str], folders: tuple[Path, ...]) -> tuple[str, Path, str]:
    """Return the name, the file and the line range. A file's real name may look like a range."""
    if quoted := mention["quoted"]:
        readings = [(quoted, mention["rest"].rstrip(TRAILING_PUNCTUATION))]
    else:
        name = mention["bare"].rstrip(TRAILING_PUNCTUATION)
        readings = [(mention["bare"], ""), (name, "")]
        if lines := LINE_RANGE.search(name):
            readings.append((name[: lines.start()], lines[0]))
    for (name, suffix), folder in product(readings, folders):
        if name and os.path.exists(path := folder / os.path.expanduser(name)):
            return name, path, suffix
    raise RemindError("no such file")


def _attach(name: str, path: Path, suffix: str) -> Attachment:
    if lines := LINE_RANGE.match(suffix):
        first, last = sorted(max(int(number), 1) for number in (lines[1], lines[2] or lines[1]))
        name, read = name + suffix, reading.read(path, first, last - first + 1)
    else:
        read = reading.read(path)
    if read.exit_code:
        raise RemindError(one_line(read.output.removeprefix(f"{path}: "), 200))
    return Attachment(name, read.output, read.image)
