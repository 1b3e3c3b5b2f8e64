"""A look at the place where the actions happen. It reads and stats, and never runs anything."""

import os
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from remind.core.errors import UsageError
from remind.core.paths import data_dir
from remind.core.text import read_text

WALK_SECONDS = 1.5
# What merely running a command rewrites.
LITTER = frozenset({
    ".git", ".hg", ".DS_Store", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
    ".hypothesis", ".coverage", ".cache",
})  # fmt: skip
# An installation shows in the first level of these, and their depths are vast.
PACKAGES = frozenset({"node_modules", "site-packages", "dist-packages", "target"})


class ShellView(Protocol):
    """What the shell that runs the actions knows."""

    @property
    def cwd(self) -> Path: ...

    @property
    def environ(self) -> Mapping[str, str]: ...

    @property
    def confined(self) -> bool: ...

    @property
    def network(self) -> bool: ...

    def knows(self, name: str) -> bool: ...

    def hides(self, path: Path) -> bool: ...

    def host_path(self, path: Path) -> Path: ...


class Workspace:
    """A repository and its shell. Without a shell, this process's environment stands in."""

    def __init__(self, root: Path, shell: ShellView | None = None) -> None:
        self.root = Path(root)
        self.shell = shell

    @property
    def environ(self) -> Mapping[str, str]:
        return self.shell.environ if self.shell else os.environ

    def path(self, path: str) -> Path:
        """Where a path lies that is absolute, under `~` or relative to the root."""
        found = self.root / os.path.expanduser(path.replace("\0", ""))
        return self.shell.host_path(found) if self.shell else found

    def read(self, path: str) -> str | None:
        """The text of an ordinary file of ordinary size. Opening a pipe would wait for ever."""
        try:
            return read_text(self.path(path)) if os.path.isfile(self.path(path)) else None
        except UsageError:
            return None

    def owns(self, path: str) -> bool:
        """Whether it lies open in the repository. Any other may be private, and is never copied."""
        real = Path(os.path.realpath(self.path(path)))
        hidden = self.shell and self.shell.hides(real)
        return real.is_relative_to(os.path.realpath(self.root)) and not hidden

    def which(self, name: str) -> Path | None:
        """The program that `name` would start."""
        for path in [self.path(name)] if "/" in name else [d / name for d in self._search_path()]:
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
        return None

    def knows(self, name: str) -> bool:
        return self.shell.knows(name) if self.shell else self.which(name) is not None

    def stamp(self, paths: Iterable[Path]) -> str:
        """A short text that differs once any of `paths` is made, changed or removed."""
        return f"{sum(map(_mark, paths)):x}"

    def libraries(self, python: str) -> list[Path]:
        """The folders into which packages for that interpreter get installed."""
        program = self.which(python)
        prefixes = [self.root / ".venv", self.path("~/.local")]
        if program:
            prefixes += [program.parent.parent, program.parent.parent / "local"]
        return [found for prefix in prefixes for found in prefix.glob("lib/python*/*-packages")]

    def state(self) -> str | None:
        """A stamp of all files, ignored ones and installed programs too; None if that is slow."""
        deadline = time.monotonic() + WALK_SECONDS
        total = sum(map(_mark, {*self._search_path(), *self.libraries("python3")}))
        for path in self._files():
            total += _mark(path)
            if time.monotonic() > deadline:
                return None
        return f"{total:x}"

    def _search_path(self) -> list[Path]:
        return [self.path(folder) for folder in self.environ.get("PATH", "").split(os.pathsep)]

    def _files(self) -> Iterator[str]:
        own_state = os.path.realpath(data_dir())
        folders = [os.path.realpath(self.root)]
        while folders:
            folder = folders.pop()
            shallow = os.path.basename(folder) in PACKAGES
            try:
                entries = list(os.scandir(folder))
            except OSError:
                continue
            for entry in entries:
                if entry.name in LITTER or entry.path == own_state:
                    continue
                if shallow or not entry.is_dir(follow_symlinks=False):
                    yield entry.path
                else:
                    folders.append(entry.path)
                    yield f"{entry.path}/\0"  # Its name counts; its time moves with the litter.


def _mark(path: Path | str) -> int:
    name = str(path).encode("utf-8", "replace")
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return zlib.crc32(name)
    return zlib.crc32(b"%b %d %d %d" % (name, stat.st_ctime_ns, stat.st_size, stat.st_mode))
