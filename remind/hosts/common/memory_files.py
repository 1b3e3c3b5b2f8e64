"""Read the Markdown files in which other agents keep their own memory."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from remind.core.errors import UsageError
from remind.core.files import read_text

FILE_LIMIT = 2_000_000  # Bytes.
FRONT_MATTER = r"(?s)\A\s*---\n(.*?)\n---[ \t]*(?:\n|\Z)"
BULLET = r"(?m)^[-*] +(.+(?:\n {2,}\S.*)*)"
# Claude Code's index has one such bullet for each of its other files.
INDEX_LINK = r"\[.*\]\(.*\.md\)"
# A pointer to an outside resource says nothing about how to work.
IGNORED_TYPE = "reference"


def claude_code_memories(folder: Path) -> Iterator[str]:
    """Yield the first paragraph of each of Claude Code's memories in `folder`."""
    for file in sorted(folder.glob("*.md")):
        text = _read(file)
        if file.name == "MEMORY.md":
            yield from (line for line in re.findall(BULLET, text) if not re.match(INDEX_LINK, line))
            continue
        header = re.match(FRONT_MATTER, text)
        fields = dict(re.findall(r"(?m)^ *(\w+): *(\S.*?) *$", header[1] if header else ""))
        if fields.get("type", "").strip("\"'") != IGNORED_TYPE:
            body = re.sub(r"(?m)^#.*", "", text[header.end() :] if header else text).strip()
            first_paragraph = re.split(r"\n\s*\n|\*\*Why:", body)[0]
            yield first_paragraph or fields.get("description", "").strip("\"'")


def codex_memories(file: Path, root: Path) -> Iterator[str]:
    """Yield the user's preferences in the task groups of `file` that belong to `root`."""
    for group in re.split(r"(?m)^# ", _read(file)):
        folders = re.findall(r"(?m)\bcwd=([/~].*?) *(?:[,;)]|$| \w+=)", group)
        if not any(Path(os.path.expanduser(folder)).is_relative_to(root) for folder in folders):
            continue
        for section in re.findall(r"(?msi)^## User preferences *$(.*?)(?=^## |\Z)", group):
            for bullet in re.findall(BULLET, section):
                yield re.sub(r"\s*\[Task [^]]*\]", "", bullet)


def _read(file: Path) -> str:
    """Return a file's text, or "" if it is missing or cannot be read."""
    with suppress(UsageError):
        if file.is_file():
            return read_text(file, FILE_LIMIT)
    return ""
