"""Read-only access to the files and the environment in which actions run. Nothing is executed."""

import os
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from remind.core.errors import UsageError
from remind.core.files import read_text
from remind.core.paths import data_dir

WALK_SECONDS = 1.5
# Caches and metadata, which commands rewrite as a side effect.
CACHE_NAMES = frozenset({
    ".git", ".hg", ".DS_Store", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
    ".hypothesis", ".coverage", ".cache",
})  # fmt: skip
# These are very large, so only their first level is read. An installation changes that level.
PACKAGE_FOLDERS = frozenset({"node_modules", "site-packages", "dist-packages", "target"})


class ShellView(Protocol):
    """The state of the shell that runs the actions."""

    @property
    def cwd(self) -> Path: ...

    @property
    def environ(self) -> Mapping[str, str]: ...

    @property
    def confined(self) -> bool: ...

    @property
    def network(self) -> bool: ...

    @property
    def granted(self) -> Sequence[str]:
        """What the user has allowed in the sandbox, such as hosts and folders."""

    def knows(self, name: str) -> bool: ...

    def hides(self, path: Path) -> bool: ...

    def path_outside_sandbox(self, path: Path) -> Path: ...


class Workspace:
    """A repository and its shell. Without a shell, this process's environment is used."""

    def __init__(self, root: Path, shell: ShellView | None = None) -> None:
        self.root = Path(root)
        self.shell = shell

    @property
    def environ(self) -> Mapping[str, str]:
        return self.shell.environ if self.shell else os.environ

    @property
    def grants(self) -> str:
        """A hash of what the user has allowed in the sandbox, or "" if that is nothing."""
        granted = self.shell.granted if self.shell and self.shell.confined else ()
        return f" {zlib.crc32(repr(sorted(granted)).encode()):x}" if granted else ""

    def path(self, path: str) -> Path:
        """Return where a path is outside the sandbox. It may be under `~` or relative to root."""
        found = self.root / os.path.expanduser(path.replace("\0", ""))
        return self.shell.path_outside_sandbox(found) if self.shell else found

    def read(self, path: str) -> str | None:
        """Return a file's text, or `None` if it is unreadable, too large or not a regular file."""
        try:
            return read_text(self.path(path)) if os.path.isfile(self.path(path)) else None
        except UsageError:
            return None

    def owns(self, path: str) -> bool:
        """Return whether the path is in the repository and is not hidden by the sandbox.

        Any other file may be private, so its contents must not be stored.
        """
        real = Path(os.path.realpath(self.path(path)))
        hidden = self.shell and self.shell.hides(real)
        return real.is_relative_to(os.path.realpath(self.root)) and not hidden

    def which(self, name: str) -> Path | None:
        """Return the program that `name` would start."""
        for path in [self.path(name)] if "/" in name else [d / name for d in self._search_path()]:
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
        return None

    def knows(self, name: str) -> bool:
        return self.shell.knows(name) if self.shell else self.which(name) is not None

    def stamp(self, paths: Iterable[Path]) -> str:
        """Return a hash that changes when any of `paths` is created, changed or removed."""
        return f"{sum(map(_metadata_hash, paths)):x}"

    def libraries(self, python: str) -> list[Path]:
        """Return the folders into which packages for this interpreter are installed."""
        program = self.which(python)
        prefixes = [self.root / ".venv", self.path("~/.local")]
        if program:
            prefixes += [program.parent.parent, program.parent.parent / "local"]
        return [found for prefix in prefixes for found in prefix.glob("lib/python*/*-packages")]

    def state(self) -> str | None:
        """Return a hash of all files and installed programs, or `None` if that takes too long."""
        deadline = time.monotonic() + WALK_SECONDS
        total = sum(map(_metadata_hash, {*self._search_path(), *self.libraries("python3")}))
        for path in self.files():
            total += _metadata_hash(path)
            if time.monotonic() > deadline:
                return None
        return f"{total:x}"

    def _search_path(self) -> list[Path]:
        return [self.path(folder) for folder in self.environ.get("PATH", "").split(os.pathsep)]

    def files(self) -> Iterator[str]:
        """Yield the absolute path of each file, and of each folder followed by a NUL."""
        own_state = os.path.realpath(data_dir())
        folders = [os.path.realpath(self.root)]
        while folders:
            folder = folders.pop()
            shallow = os.path.basename(folder) in PACKAGE_FOLDERS
            try:
                entries = list(os.scandir(folder))
            except OSError:
                continue
            for entry in entries:
                if entry.name in CACHE_NAMES or entry.path == own_state:
                    continue
                if shallow or not entry.is_dir(follow_symlinks=False):
                    yield entry.path
                else:
                    folders.append(entry.path)
                    # Caches change a folder's times, so the NUL makes only its name count.
                    yield f"{entry.path}/\0"


def _metadata_hash(path: Path | str) -> int:
    name = str(path).encode("utf-8", "replace")
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return zlib.crc32(name)
    return zlib.crc32(b"%b %d %d %d" % (name, stat.st_ctime_ns, stat.st_size, stat.st_mode))
