"""Give confined commands copy-on-write layers over the folders where tools keep their stores.

A package manager reads the user's cache and writes to the repository's private layer, so it works
as usual and cannot change anything that the user later runs. This needs Linux and a bubblewrap
with `--overlay`.
"""

import fcntl
import itertools
import os
import re
import shutil
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from remind.core import paths
from remind.sandbox.confinement.file_versions import TIMESTAMP_LAG

LAYERS_FOLDER = "layers"
# Stores in the home folder are hidden folders, folders with programs on the PATH, or these.
VISIBLE_STORES = ("go",)
STORE_VARIABLE = re.compile(r"\w+_HOME|\w*(CACHE|STORE)(_?(DIR|FOLDER|PATH))?|GOPATH", re.I)
PATH_IN_HOME = r"(?:~|\$HOME|\$\{{HOME\}}|{home})\"?/([^\s;&|<>()'\"]+)"
PRIVATE_COPY = re.compile(rf"/{LAYERS_FOLDER}/\d+/files(/.*)")


class Layer(NamedTuple):
    """The two folders that overlayfs needs for one layer."""

    files: Path
    work: Path


def find_stores(environ: Mapping[str, str]) -> set[Path]:
    """Return the real paths of the folders in which the user's tools may keep their files."""
    home = Path.home()
    stores = [home / name for name in VISIBLE_STORES]
    with suppress(OSError):
        stores += [path for path in home.iterdir() if path.name.startswith(".")]
    stores += [
        folder.parent
        for folder in map(Path, os.get_exec_path(environ))
        if folder.parent.parent == home
    ]
    stores += [
        Path(value)
        for name, value in environ.items()
        if STORE_VARIABLE.fullmatch(name) and os.path.isabs(value)
    ]
    return {
        Path(os.path.realpath(path))
        for path in stores
        if os.path.isdir(path) and os.access(path, os.W_OK)
    }


def original_of(path: Path) -> Path:
    """Return the path of which `path` is a layer's private copy, or else `path` itself."""
    found = PRIVATE_COPY.search(str(path))
    in_state = found and path.is_relative_to(os.path.realpath(paths.data_dir()))
    return Path(found[1]) if found and in_state else path


class Layers:
    """The layers of one shell. They are kept with the repository's state for later sessions."""

    def __init__(self, state_dir: Path) -> None:
        self._state_dir = state_dir
        self._all_layers = Path(os.path.realpath(state_dir), LAYERS_FOLDER)
        self._lock: int | None = None
        self._last_explained_write = 0  # Its timestamp.

    def prepare(self, store: Path) -> Layer | None:
        """Return the layer for `store`, ready to be mounted, or None if it cannot have one."""
        if self._folder is None or _contains_mount(store):
            return None
        layer = Layer(*(self._folder / part / store.relative_to("/") for part in ("files", "work")))
        # A command may have left a link here, when the layer was mounted on a parent folder.
        if Path(os.path.realpath(layer.files)) != layer.files:
            return None
        try:
            for folder in layer:
                folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError:
            return None
        _drop_outdated_copies(layer.files, store)
        return layer

    def private_copy(self, path: Path) -> Path | None:
        """Return the file that commands see in place of `path`, or None if they see `path`."""
        if self._folder is None:
            return None
        copy = self._folder / "files" / path.relative_to(path.anchor)
        merged = os.path.isdir(copy) and os.path.isdir(path)
        return copy if os.path.lexists(copy) and not merged else None

    def contains(self, path: Path) -> bool:
        """Return whether the resolved `path` is in a layer of this shell or of an earlier one."""
        return path.is_relative_to(self._all_layers)

    def explain_private_write(self, command: str, since: int) -> str:
        """Return a notice if a write that seems meant for the user reached only a layer.

        That is a write to a path that `command` names, or a new visible name in the home folder.
        `since` is when the command started, in nanoseconds.
        """
        home = Path.home()
        names = re.findall(PATH_IN_HOME.format(home=re.escape(str(home))), command)
        if self._folder:
            private_home = self._folder / "files" / os.path.realpath(home).lstrip("/")
            names += [
                path.name for path in private_home.glob("[!.]*") if path.name not in VISIBLE_STORES
            ]
        for name in names:
            copy = self.private_copy(Path(os.path.realpath(home / name)))
            with suppress(OSError):
                changed = copy.lstat().st_ctime_ns if copy else 0
                if changed > max(since - TIMESTAMP_LAG, self._last_explained_write):
                    self._last_explained_write = changed
                    return (
                        f"~/{name} was changed only in the sandbox's private copy of the home "
                        "folder. To change the user's own, use outside: true, which asks the user."
                    )
        return ""

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None
        vars(self).pop("_folder", None)

    @cached_property
    def _folder(self) -> Path | None:
        """The first numbered folder that no other shell holds: overlayfs cannot share one."""
        if sys.platform != "linux":
            return None
        for number in itertools.count():
            folder = self._all_layers / str(number)
            try:
                self._state_dir.mkdir(0o700, parents=True, exist_ok=True)
                folder.mkdir(parents=True, exist_ok=True)
                lock = os.open(folder, os.O_RDONLY)
            except OSError:
                break
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                os.close(lock)
                if isinstance(error, BlockingIOError):
                    continue
                break
            self._lock = lock
            return folder
        return None


def _contains_mount(folder: Path) -> bool:
    """Return whether a file system is mounted below `folder`, which rules out a layer on it."""
    import psutil

    mounts = (Path(mount.mountpoint) for mount in psutil.disk_partitions(all=True))
    return any(folder in mount.parents for mount in mounts)


def _drop_outdated_copies(files: Path, store: Path) -> None:
    """Delete each private copy whose original has changed since, so that the user's change wins."""
    with suppress(OSError):
        for name in set(os.listdir(files)).intersection(os.listdir(store)):
            copy, original = (files / name).lstat(), (store / name).lstat()
            if stat.S_ISDIR(copy.st_mode) and stat.S_ISDIR(original.st_mode):
                _drop_outdated_copies(files / name, store / name)
            elif original.st_ctime_ns > copy.st_ctime_ns:
                if stat.S_ISDIR(copy.st_mode):
                    shutil.rmtree(files / name, ignore_errors=True)
                else:
                    (files / name).unlink()
