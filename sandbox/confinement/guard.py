"""Revert changes to protected files that a read-only mount cannot prevent.

A mount covers only what exists, does not stop a symbolic link from being replaced, and would stop
git from saving harmless settings. So while confined processes run, these files are compared with
their earlier contents several times a second, and again when each command ends. A change is kept
if no confined process can have made it, or if an approved action is permitted to make it.
"""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.sandbox.confinement.activity import Activity
from remind.sandbox.confinement.file_versions import (
    TIMESTAMP_LAG,
    Version,
    first_link,
    read_version,
    resolution_steps,
    restore_version,
)
from remind.sandbox.confinement.git_config import apply_changes, guarded_changes
from remind.sandbox.confinement.git_dirs import find_git_dirs
from remind.sandbox.confinement.listings import Listings
from remind.sandbox.confinement.protected import protected_paths

CHECK_INTERVAL = 0.1  # Seconds.
CHECKS_PER_SEARCH = 10  # Searching for nested repositories costs more than a check.
GIT_CONFIG_FILES = ("config", "config.worktree")
PROTECTED_IN_GIT_DIR = (*GIT_CONFIG_FILES, "hooks", "commondir")

# Says whether a path may have this version. None stands for its deletion.
Permit = Callable[[Path, Version | None], bool]


class Guard:
    """Watches one repository from `arm` until `disarm`. Any thread may call it.

    `is_writable` says whether confined commands can write to a path. Rejected versions are saved
    in `rejected_folder`. `on_revert` receives a description of each reverted change, and its
    saved version. `on_keep` receives a description of each change that a permit let stay.
    """

    def __init__(
        self,
        root: Path,
        git_dirs: tuple[Path, ...],
        is_writable: Callable[[Path], bool],
        rejected_folder: Path,
        on_revert: Callable[[str, Path | None], None],
        on_keep: Callable[[str], None],
    ) -> None:
        self.activity = Activity()
        self._root, self._own_git_dirs = root, git_dirs
        self._is_writable = is_writable
        self._rejected_folder = rejected_folder
        self._on_revert, self._on_keep = on_revert, on_keep
        self._permits: list[Permit] = []
        self._listings = Listings()
        self._git_dirs: set[Path] = set()
        self._configs: dict[Path, Version | None] | None = None  # They can name more paths.
        self._locations: set[Path] = set()
        self._accepted: dict[Path, Version] = {}
        self._armed_at = 0
        self._disarmed = threading.Event()
        self._disarmed.set()
        self._lock = threading.RLock()

    def arm(self) -> None:
        """Start watching, and accept the files as they are. If already armed, check them."""
        with self._lock:
            if not self._disarmed.is_set():
                self.check(search=False)  # The next command would be blamed for the user's change.
                return
            configs = {path: read_version(path / "config") for path in self._own_git_dirs}
            present = dict(self._scan(self._locations))
            if configs != self._configs or _links(present) != _links(self._accepted):
                self._configs, self._git_dirs, self._locations = configs, set(), set()
                present = self._add_locations(protected_paths(self._root))
            self._accepted = present | self._add_locations(self._search())
            self._armed_at = time.time_ns()
            self._disarmed = threading.Event()
            threading.Thread(target=self._watch, args=[self._disarmed], daemon=True).start()

    def disarm(self) -> None:
        """Check once more, and stop watching."""
        with self._lock:
            self.check()
            self._disarmed.set()

    @contextmanager
    def permitting(self, permit: Permit) -> Iterator[None]:
        """Keep the changes that `permit` allows, and no others, during an action of the agent's."""
        with self._lock:
            self.check()
            self._permits.append(permit)
        try:
            yield
        finally:
            with self._lock:
                self.check()
                self._permits.remove(permit)

    def check(self, search: bool = True) -> None:
        """Revert each protected change. With `search`, also look for new nested repositories."""
        with self._lock:
            if self._disarmed.is_set():
                return
            if search:
                # An old file in a repository that was only moved, or not found before, is accepted.
                self._accepted |= {
                    path: version
                    for path, version in self._add_locations(self._search()).items()
                    if version.changed_at < self._armed_at - TIMESTAMP_LAG
                }
            present = dict(self._scan(self._locations))
            # The upper bound matters on a file server whose clock is ahead.
            scanned_at, idle_since = time.time_ns(), self.activity.idle_since()
            for path in self._accepted.keys() - present.keys():
                self._handle_deletion(path)
            for path, version in present.items():
                if path in self._accepted and version.same_as(self._accepted[path]):
                    continue
                if idle_since < version.changed_at <= scanned_at and not self._permits:
                    self._accept(path, version)
                else:
                    self._handle_change(path, version)

    def accepted_content(self, path: Path) -> bytes:
        """Return the last content of a protected file that passed a check. Empty if none did."""
        with self._lock:
            version = self._accepted.get(path)
            return (version and not version.is_link and version.content) or b""

    def update_git_config(self, path: Path, old: bytes, new: bytes) -> None:
        """Apply the changes from `old` to `new` to the config at `path`, and check the result."""
        with self._lock:
            self.check(search=False)
            if content := self.accepted_content(path):
                updated = self._accepted[path]._replace(content=apply_changes(content, old, new))
                restore_version(path, updated)
                self.check(search=False)

    def _watch(self, disarmed: threading.Event) -> None:
        checks = 0
        while not disarmed.wait(CHECK_INTERVAL):
            checks += 1
            self.check(search=checks % CHECKS_PER_SEARCH == 0)

    def _search(self) -> list[Path]:
        """Return the protected paths of the git directories that were not known yet."""
        new = find_git_dirs([*self._own_git_dirs, self._root], self._listings) - self._git_dirs
        self._git_dirs |= new
        return [folder / name for folder in new for name in PROTECTED_IN_GIT_DIR]

    def _add_locations(self, paths: Iterable[Path]) -> dict[Path, Version]:
        """Watch `paths` and whatever their links lead to. Return the files that this adds."""
        steps = {step for path in paths for step in resolution_steps(path)}
        new = set(filter(self._is_writable, steps - self._locations))
        self._locations |= new
        files = dict(self._scan(new))
        links = _links(files)
        return files | self._add_locations(links) if links else files

    def _scan(self, locations: Iterable[Path]) -> Iterator[tuple[Path, Version]]:
        """Yield the files at or below `locations`. A link on the way to one counts instead."""
        waiting = [first_link(path) or path for path in locations if os.path.lexists(path)]
        for path in waiting:
            if os.path.isdir(path) and not os.path.islink(path):
                names = self._listings[str(path)].names
                waiting += [path / name for name in names if not name.endswith(".sample")]
            elif version := read_version(path):
                yield path, version

    def _handle_deletion(self, path: Path) -> None:
        """Restore the repository's own git settings. Other deletions cannot run a program."""
        old = self._accepted.pop(path)
        if (
            path.parent in self._own_git_dirs
            and path.name != "config.worktree"
            and not first_link(path)
            and not self._is_permitted(path, None)
        ):
            self._revert(path, old, None, "the deletion of")

    def _handle_change(self, path: Path, new: Version) -> None:
        old = self._accepted.get(path)
        in_git_dir = path.parent in self._git_dirs and not new.is_link
        if in_git_dir and path.name == "commondir" and _is_worktree_pointer(path, new):
            self._accepted[path] = new
        elif in_git_dir and path.name in GIT_CONFIG_FILES:
            self._handle_config_change(path, old, new)
        else:
            self._revert_unless_permitted(path, old, new, "a change to")

    def _handle_config_change(self, path: Path, old: Version | None, new: Version) -> None:
        """Keep the harmless settings that changed, and revert the others."""
        before = old.content if old else b""
        restored, change = old, "a change to"
        with suppress(RemindError, OSError):  # What git cannot parse is reverted whole.
            if before is not None and new.content is not None:
                if not (keys := guarded_changes(before, new.content, path.parent, self._root)):
                    self._accepted[path] = new
                    return
                restored = new._replace(content=apply_changes(before, before, new.content, keys))
                change = f"{one_line(', '.join(keys), 200)} in"
        self._revert_unless_permitted(path, restored, new, change)

    def _revert_unless_permitted(
        self, path: Path, old: Version | None, new: Version, change: str
    ) -> None:
        if not self._is_permitted(path, new):
            self._revert(path, old, new, change)
            return
        self._accept(path, new)
        self._on_keep(
            f"The sandbox kept {change} {self._name(path)}, which can make programs run outside "
            "it. Check that file if you did not expect this."
        )

    def _is_permitted(self, path: Path, version: Version | None) -> bool:
        return any(permit(path, version) for permit in self._permits)

    def _accept(self, path: Path, version: Version) -> None:
        """Keep a guarded change, and watch whatever it names or links to."""
        self._accepted[path] = version
        self._accepted |= self._add_locations([path, *protected_paths(self._root)])

    def _name(self, path: Path) -> Path:
        return path.relative_to(self._root) if path.is_relative_to(self._root) else path

    def _revert(self, path: Path, old: Version | None, new: Version | None, change: str) -> None:
        name, saved = self._name(path), self._save_rejected(path, new)
        try:
            restore_version(path, old)
            result = f"The sandbox reverted {change} {name}, which"
        except OSError as error:
            result = (
                f"The sandbox could not revert {change} {name} ({error.strerror}). Check it: it"
            )
        if version := read_version(path):
            self._accepted[path] = version
        else:
            self._accepted.pop(path, None)
            with suppress(OSError):
                if path.parent in self._locations and path.parent.name != "hooks":
                    path.parent.rmdir()  # It would be mounted read-only, at the cost of a restart.
        self._on_revert(f"{result} can make programs run outside the sandbox.", saved)

    def _save_rejected(self, path: Path, version: Version | None) -> Path | None:
        """Keep a copy, since the change may have been the user's own. Return where it is."""
        if version and version.content:
            with suppress(OSError):
                self._rejected_folder.mkdir(0o700, parents=True, exist_ok=True)
                descriptor, name = tempfile.mkstemp(f"-{path.name}", "", self._rejected_folder)
                with open(descriptor, "wb") as file:
                    file.write(version.content)
                return Path(name)
        return None


def _links(files: dict[Path, Version]) -> dict[Path, bytes | None]:
    return {path: version.content for path, version in files.items() if version.is_link}


def _is_worktree_pointer(path: Path, version: Version) -> bool:
    """Return whether this `commondir` file is as `git worktree add` writes it."""
    return path.parent.parent.name == "worktrees" and version.content in (b"../..\n", b"")
