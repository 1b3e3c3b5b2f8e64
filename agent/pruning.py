"""Find and delete the old session logs, snapshots and caches of all repositories.

Notes, settings and unexpired backups are never deleted, nor is anything that a session has open.
"""

import fcntl
import os
import shutil
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from remind.agent.session_log import SESSIONS_FOLDER
from remind.core.paths import REPOS_FOLDER, data_dir
from remind.sandbox.confinement.layers import LAYERS_FOLDER
from remind.sandbox.snapshots.object_store import SECONDS_PER_DAY, ObjectStore

UNUSED_DAYS = 30
CACHE_FOLDERS = ("cache", LAYERS_FOLDER, "mcp")
SNAPSHOTS_FOLDER = "snapshots"
DELETING = ".deleting-"  # The prefix of a folder whose deletion has begun.


@dataclass(frozen=True)
class Prunable:
    """Files of one kind in one repository's state folder."""

    state: Path
    kind: Literal["logs", "snapshots", "caches"]
    paths: tuple[Path, ...]

    def size(self) -> int:
        """Return the bytes that deleting would free. A file with another hard link frees none."""
        total = 0
        for path in (each for top in self.paths for each in (top, *top.rglob("*"))):
            with suppress(OSError):
                info = path.lstat()
                total += info.st_size if stat.S_ISREG(info.st_mode) and info.st_nlink == 1 else 0
        return total

    def delete(self) -> None:
        for path in self.paths:
            if self.kind == "logs":
                path.unlink(missing_ok=True)
            else:
                _delete_folder(path)


def find_prunable(days: float) -> list[Prunable]:
    """Return the logs, and the repositories' snapshots and caches, unused for `days` days."""
    cutoff = time.time() - days * SECONDS_PER_DAY
    states = sorted((data_dir() / REPOS_FOLDER).glob("*/"))
    return [each for state in states for each in _prunable_in(state, cutoff) if each.paths]


def prune_daily(current_state: Path) -> threading.Thread | None:
    """At most once a day, start a thread that frees other repositories' snapshots and caches."""
    last_run = data_dir() / "pruned"
    with suppress(OSError):
        if _modified(last_run) < time.time() - SECONDS_PER_DAY:
            last_run.touch()
            thread = threading.Thread(target=_free_space, args=(current_state,), daemon=True)
            thread.start()
            return thread
    return None


def _free_space(current_state: Path) -> None:
    with suppress(OSError):  # The next day's run retries.
        for found in find_prunable(UNUSED_DAYS):
            if found.kind != "logs" and found.state != current_state:
                with suppress(OSError):
                    found.delete()


def _prunable_in(state: Path, cutoff: float) -> Iterator[Prunable]:
    logs = list(state.glob(f"{SESSIONS_FOLDER}/*.jsonl"))
    old_logs = tuple(log for log in logs if _modified(log) < cutoff and not _is_locked(log))
    yield Prunable(state, "logs", old_logs)
    if len(old_logs) < len(logs) or any(map(_is_locked, state.glob(f"{LAYERS_FOLDER}/*"))):
        return
    snapshots = state / SNAPSHOTS_FOLDER
    if snapshots.is_dir() and not ObjectStore(snapshots).has_unexpired_backup():
        yield Prunable(state, "snapshots", (snapshots,))
    caches = [*(state / name for name in CACHE_FOLDERS), *state.glob(f"{DELETING}*")]
    yield Prunable(state, "caches", tuple(filter(Path.is_dir, caches)))


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0


def _is_locked(path: Path) -> bool:
    """Return whether a running session holds the log or layer, or whether that is unknown."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        finally:
            os.close(descriptor)
    except OSError:
        return True
    return False


def _delete_folder(folder: Path) -> None:
    """Rename the folder first, so that an interruption leaves no half of a store in use."""
    renamed = folder.rename(folder.with_name(f"{DELETING}{os.urandom(4).hex()}"))
    # Go's module cache and overlayfs make folders that even their owner cannot change.
    for parent, names, _ in os.walk(renamed):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)
    shutil.rmtree(renamed)
