"""Find the paths that `sandbox.hidden` names, with `~`, variables and wildcards expanded."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from remind.sandbox.confinement.listings import Listings

WILDCARD = re.compile(r"[*?[]")


def expand(root: Path, name: str) -> Path:
    """Return the absolute path for a name in the settings, which may hold `~` and variables."""
    return root / os.path.expandvars(os.path.expanduser(name))


def unset_variable_warnings(names: Iterable[str]) -> list[str]:
    return [
        f"sandbox.hidden: {name} hides nothing, because it names a variable that is not set."
        for name in names
        if re.match(r"\$[{\w]", os.path.expandvars(name))
    ]


class PathPatterns:
    """Paths relative to `root`. `*`, `?` and `[]` match within a name, and `**` any folders."""

    def __init__(self, root: Path, patterns: Iterable[str]) -> None:
        paths = [expand(root, pattern) for pattern in patterns]
        # A name such as `app/[id]` may be meant literally, so each pattern also counts as a path.
        self._literals = [Path(os.path.realpath(path)) for path in paths]
        self._patterns = [split for path in paths if (split := _split_at_wildcard(path, root))]
        self._listings = Listings()

    def paths(self) -> set[Path]:
        """Return the literal paths and the present matches, with symbolic links resolved."""
        found = (path for base, parts in self._patterns for path in self._find(str(base), parts))
        return {*self._literals, *(Path(os.path.realpath(path)) for path in found)}

    def _find(self, folder: str, parts: Sequence[str]) -> Iterator[str]:
        if not parts or parts == ("**",):
            yield folder
            return
        listing = self._listings[folder]
        if parts[0] == "**":
            yield from self._find(folder, parts[1:])
            for inner in listing.folders:
                yield from self._find(inner, parts)
        elif not WILDCARD.search(parts[0]):
            if parts[0] in listing.names:
                yield from self._find(os.path.join(folder, parts[0]), parts[1:])
        else:
            for name in listing.names:
                if fnmatchcase(name, parts[0]):
                    yield from self._find(os.path.join(folder, name), parts[1:])


def _split_at_wildcard(path: Path, root: Path) -> tuple[Path, tuple[str, ...]] | None:
    """Return the folder before the first wildcard and the remaining names, if there is one."""
    start = len(root.parts) if path.is_relative_to(root) else 0
    for index, part in enumerate(path.parts[start:], start):
        if WILDCARD.search(part):
            return Path(*path.parts[:index]), path.parts[index:]
    return None
