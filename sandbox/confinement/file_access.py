"""Keep the path rules, the layers and the guard of one shell up to date as its sandbox restarts."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from remind.config.settings import SandboxSettings
from remind.core.errors import RemindError
from remind.sandbox.confinement.access import WRITABLE
from remind.sandbox.confinement.denials import RETRY_ADVICE
from remind.sandbox.confinement.file_versions import read_version
from remind.sandbox.confinement.guard import Guard, Permit
from remind.sandbox.confinement.layers import Layers
from remind.sandbox.confinement.patterns import unset_variable_warnings
from remind.sandbox.confinement.rules import Confinement, real_path
from remind.sandbox.grants import Grants


class FileAccess:
    """What confined commands can do with files. `tmp` returns the sandbox's temporary folder."""

    def __init__(
        self,
        root: Path,
        state_dir: Path,
        settings: SandboxSettings,
        grants: Grants,
        tmp: Callable[[], Path],
        warn_user: Callable[[str], None],
    ) -> None:
        self.layers = Layers(state_dir)
        self._root, self._state_dir, self._settings = root, state_dir, settings
        self._grants, self._tmp, self._warn_user = grants, tmp, warn_user
        self._rules: Confinement | None = None
        self._guard: Guard | None = None  # Present while a sandbox runs.
        self._may_be_outdated = False
        self._reverts: list[str] = []  # What the guard reverted, until the model is told.
        self._setting_warnings = unset_variable_warnings(settings.hidden)

    @property
    def rules(self) -> Confinement:
        """The rules of the running sandbox, or of the next one."""
        if self._rules is None:
            settings = replace(self._settings, writable=tuple(self._grants.values("folder")))
            self._rules = Confinement(self._root, self._state_dir, self._tmp(), settings)
        return self._rules

    def may_write(self, path: Path) -> bool:
        """Return whether confined commands can change the resolved `path`, as seen from outside."""
        return self.rules.access(path) in WRITABLE or self.layers.contains(path)

    def private_copy(self, path: Path) -> Path | None:
        """Return the file in a layer that the running sandbox shows at `path`, if there is one."""
        in_layer = self._rules and path.is_absolute() and self._rules.access(path) == "layer"
        return self.layers.private_copy(path) if in_layer else None

    def start(self, network: bool, closed_ports: Collection[int]) -> list[str]:
        """Set up the layers and the guard. Return the command-line prefix that confines bash."""
        while self._setting_warnings:
            self._warn_user(self._setting_warnings.pop())
        rules = self.rules
        rules.add_layers(self.layers)
        self._may_be_outdated = False
        rejected = self._state_dir / "rejected"
        self._guard = Guard(
            self._root, rules.git_dirs, self.may_write, rejected, self._on_revert, self._warn_user
        )
        return rules.wrapper_argv(network, closed_ports)

    def attach(self, pid: int) -> None:
        """Call this once the sandbox runs, with the pid of its first process."""
        if self._guard and self.rules.has_mounts:
            self._guard.activity.attach(pid)

    def stop(self) -> None:
        """Call this after the sandbox's processes have ended."""
        if self._guard:
            self._guard.disarm()
        if self._rules:
            self._rules.close()
        self._rules = self._guard = None

    def refresh(self) -> None:
        """Let later commands see what the user has installed since the sandbox started.

        A layer remembers which files were missing, and a macOS profile which servers were running,
        so such a sandbox restarts once nothing runs in it.
        """
        self._may_be_outdated = True

    def restart_reason(self, is_busy: Callable[[], bool]) -> str:
        """Return why the sandbox must restart, or "". `is_busy` says if processes run in it."""
        if not (rules := self._rules):
            return ""
        if rules.is_stale:
            return "to protect a file that had changed"
        if rules.writable_setting != tuple(self._grants.values("folder")):
            return "to change its writable folders"
        if self._may_be_outdated and (rules.has_layers or not rules.has_mounts) and not is_busy():
            return "to see new files"
        return ""

    @contextmanager
    def guarded(self, is_busy: Callable[[], bool]) -> Iterator[None]:
        """Watch the protected files during a command, and afterwards if it leaves processes."""
        if not (guard := self._guard):
            yield
            return
        guard.arm()
        try:
            yield
        finally:
            if is_busy():
                guard.check()
            else:
                guard.disarm()

    def permitting(self, permit: Permit) -> AbstractContextManager[None]:
        """Keep the changes that `permit` allows, during an action that is not confined."""
        return self._guard.permitting(permit) if self._guard else nullcontext()

    def editing(self, path: Path) -> AbstractContextManager[None]:
        """Keep the changes to one file, during an approved edit of it."""
        return self.permitting(lambda changed, _: changed == real_path(path))

    def unguarded(self) -> AbstractContextManager[None]:
        """Keep every change, during a command that has the user's rights."""
        return self.permitting(lambda path, version: True)

    def check(self) -> None:
        """Revert now what confined processes have changed, before a program outside reads it."""
        if guard := self._guard:
            guard.check()

    def accepted_content(self, path: Path) -> bytes:
        """Return the protected file at the resolved `path`, without any unchecked change."""
        if self._guard and self.may_write(path):
            return self._guard.accepted_content(path)
        version = read_version(path)
        return (version and version.content) or b""

    def update_git_config(self, path: Path, old: bytes, new: bytes) -> None:
        """Apply the changes from `old` to `new` to the config at `path`, if they are harmless."""
        if guard := self._guard:
            try:
                guard.update_git_config(path, old, new)
            except (RemindError, OSError) as error:
                self._warn_user(f"Git's new settings could not be saved in {path}: {error}")

    def take_reverts(self) -> list[str]:
        """Return a notice for the model about each change that was reverted since the last call."""
        reverts, self._reverts = self._reverts, []
        return list(dict.fromkeys(reverts))

    def _on_revert(self, description: str, saved: Path | None) -> None:
        self._reverts.append(f"{description} {RETRY_ADVICE}")
        self._warn_user(description + (f" If it was yours, its copy is {saved}" if saved else ""))
