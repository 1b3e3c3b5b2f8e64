"""Fuzzy search of the repository's paths, fast enough to run on every keystroke."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

MAX_FILES = 500_000
SKIPPED_FOLDERS = ("node_modules", "__pycache__")


class FileIndex:
    """All paths, shortest first, joined into one string so that a search is one regex scan."""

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
        """Return up to `limit` paths that match `query`, best first.

        The order is: a path component starts with the query; the path contains the query; the path
        contains the query's letters in order.
        """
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
        return os.fsdecode(listed.stdout).split("\0")[:-1][:MAX_FILES]
    return []


def walk(root: Path) -> Iterator[str]:
    """Yield the relative paths of the files in a folder that is not a git repository."""

    def files() -> Iterator[str]:
        for folder, folders, names in os.walk(root):
            folders[:] = [
                name for name in folders if name[0] != "." and name not in SKIPPED_FOLDERS
            ]
            inside = f"{folder}/".removeprefix(str(root)).lstrip("/")
            yield from (inside + name for name in names)

    return islice(files(), MAX_FILES)
