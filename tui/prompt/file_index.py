"""Fuzzy search of the repository's paths, fast enough to run on every keystroke."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.git import run_git

GIT_TIMEOUT_SECONDS = 30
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
    """Return the files that git does not ignore, or an empty list outside a repository."""
    arguments = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    try:
        result = run_git(root, *arguments, user_config=True, timeout=GIT_TIMEOUT_SECONDS)
    except RemindError:
        return []
    return os.fsdecode(result.stdout).split("\0")[:-1][:MAX_FILES]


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
