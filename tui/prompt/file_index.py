"""Finding a file from a few of its letters, quickly enough to do it at every key."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

MOST_FILES = 500_000
SKIPPED = ("node_modules", "__pycache__")


class FileIndex:
    """Every path on a line of one string, shortest first, so a search is one scan in C."""

    def __init__(self, root: Path) -> None:
        files = [path for path in listed_by_git(root) or walk(root) if path.isprintable()]
        folders, parents = set[str](), {path.rpartition("/")[0] for path in files}
        while parents := parents - {""}:
            folders |= parents
            parents = {path.rpartition("/")[0] for path in parents}
        self._paths = sorted({*files, *(f"{folder}/" for folder in folders)})
        self._paths.sort(key=lambda path: (path.startswith("."), len(path)))
        self._text = "".join(f"\n/{path.lower()}" for path in self._paths)
        self.search = lru_cache(maxsize=32)(self._search)

    def _search(self, query: str, limit: int) -> list[str]:
        """Paths with a part that begins so; then that hold it; then that hold its letters."""
        query = query.lower().removeprefix("./")
        letters = "".join(rf"[^\n{letter}]*+{letter}" for letter in map(re.escape, query))
        found: dict[str, None] = {}
        for pattern in (re.escape(f"/{query}"), re.escape(query), rf"\n{letters}"):
            line = position = 0
            for match in re.finditer(rf"{pattern}[^\n]*", self._text):
                line += self._text.count("\n", position, match.end())
                position = match.end()
                found[self._paths[line - 1]] = None
                if len(found) == limit:
                    return list(found)
            if not query:
                break
        return list(found)


def listed_by_git(root: Path) -> list[str]:
    # A repository's own config could name a program as its file monitor.
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-zco", "--exclude-standard"]
    environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
    with suppress(OSError, subprocess.SubprocessError):
        listed = subprocess.run(
            command,
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=30,
        )
        return os.fsdecode(listed.stdout).split("\0")[:-1][:MOST_FILES]
    return []


def walk(root: Path) -> Iterator[str]:
    def files() -> Iterator[str]:
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if name[0] != "." and name not in SKIPPED]
            inside = f"{folder}/".removeprefix(str(root)).lstrip("/")
            yield from (inside + name for name in names)

    return islice(files(), MOST_FILES)
