"""What the user allows beyond the sandbox's defaults: hosts, ports, folders and command prefixes.

Only a person grants, in a config file or by answering the question that `Grants.request` asks.
"""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Literal

from remind.config import files
from remind.config.host_patterns import HostPattern
from remind.config.load import settings_in
from remind.config.save import extend_setting, remove_from_setting
from remind.config.settings import SandboxSettings
from remind.core.errors import RemindError

GrantKind = Literal["host", "port", "folder", "prefix", "approval"]
Scope = Literal["once", "session", "repository", "everywhere"]
# `denied` is the user's no. `unanswered` means that nobody was there to ask.
Decision = Literal["allowed", "denied", "unanswered"]

SETTING_NAMES: dict[GrantKind, str] = {
    "host": "hosts",
    "port": "ports",
    "folder": "writable",
    "prefix": "outside",
    "approval": "allow",
}
DESCRIPTIONS: dict[GrantKind, str] = {
    "host": "connect to {}",
    "port": "connect to your server on port {}",
    "folder": "write to {}",
    "prefix": "run `{}` outside the sandbox",
    "approval": "use `{}` without approval",
}
SCOPE_LABELS: dict[Scope, str] = {
    "once": "once",
    "session": "for this session",
    "repository": "in this repository",
    "everywhere": "everywhere",
}
WEB_PORTS = (80, 443)


@dataclass(frozen=True)
class Grant:
    """One permission. `value` is written as in the setting for its kind."""

    kind: GrantKind
    value: str

    @classmethod
    def for_host(cls, host: str, port: int) -> "Grant":
        """Return the grant that a connection needs. Raises ValueError if `host` is not valid."""
        return cls("host", str(HostPattern.parse(str(HostPattern(host, port)))))

    @property
    def setting(self) -> str:
        return f"sandbox.{SETTING_NAMES[self.kind]}"

    @property
    def setting_value(self) -> str | int:
        return int(self.value) if self.kind == "port" else self.value

    @property
    def offered(self) -> "Grant":
        """What the user is asked to allow: this grant, or for a web server, its whole host."""
        if self.kind == "host" and (pattern := HostPattern.parse(self.value)).port in WEB_PORTS:
            return Grant("host", str(pattern._replace(port=None)))
        return self

    def covers(self, needed: "Grant") -> bool:
        if self.kind != needed.kind:
            return False
        match self.kind:
            case "host":
                return HostPattern.parse(self.value).covers(HostPattern.parse(needed.value))
            case "port":
                return self.value == needed.value
            case "folder":
                return Path(needed.value).is_relative_to(os.path.expanduser(self.value))
            case "prefix" | "approval":
                words = shlex.split(self.value)
                return shlex.split(needed.value)[: len(words)] == words

    def refusal(self, decision: Decision) -> str:
        """Return the notice that tells the model why this was not allowed."""
        grant = self.offered
        if decision == "denied":
            return f"The user refused permission to {grant}. Do not work around that."
        return (
            f"The sandbox refused permission to {grant}: nobody is here to give it. "
            f"The user can add {grant.setting_value!r} to {grant.setting}."
        )

    def __str__(self) -> str:
        return DESCRIPTIONS[self.kind].format(self.value)


def describe(grants: Sequence[Grant]) -> str:
    """Return what `grants` allow, as words that follow "to"."""
    return " and ".join(map(str, grants))


@dataclass(frozen=True)
class GrantRequest:
    """One question to the user."""

    grants: tuple[Grant, ...]
    reason: str  # What needs them, such as a command or a URL.
    only_once: bool = False  # They are too broad to be offered for longer.


# Returns the scope that the user chose, "denied", or None if nobody answered.
AskGrant = Callable[[GrantRequest], Scope | Literal["denied"] | None]


class Grants:
    """The grants of one session. Any thread may call it."""

    def __init__(
        self,
        root: Path,
        settings: SandboxSettings,
        ask: AskGrant = lambda request: None,
        warn: Callable[[str], None] = lambda text: None,
    ) -> None:
        self._root, self._ask, self._warn = root, ask, warn
        # Replaced and never mutated, so that readers need no lock.
        self._held = frozenset(
            Grant(kind, str(value))
            for kind, name in SETTING_NAMES.items()
            for value in getattr(settings, name)
        )
        self._once: frozenset[Grant] = frozenset()
        self._kept: frozenset[Grant] = frozenset()
        self._denied: frozenset[Grant] = frozenset()
        self._question_lock, self._change_lock = Lock(), Lock()
        self._paused: tuple[float, float | None] = (0, None)  # Seconds so far; paused since.

    @property
    def lasting(self) -> frozenset[Grant]:
        """The grants that outlast an action."""
        return self._held

    def values(self, kind: GrantKind) -> list[str]:
        """Return the values of the grants of this kind that are in force."""
        return sorted(grant.value for grant in self._held | self._once if grant.kind == kind)

    def allows(self, needed: Grant) -> bool:
        return any(grant.covers(needed) for grant in self._held | self._once)

    def request(self, *needed: Grant, reason: str, only_once: bool = False) -> Decision:
        """Ask one question for those of `needed` that are not allowed yet, and wait for the answer.

        Requests that wait for the same grant share one answer.
        """
        if all(map(self.allows, needed)):
            return "allowed"
        with self._question_lock:
            missing = tuple(dict.fromkeys(each.offered for each in needed if not self.allows(each)))
            if not missing:
                return "allowed"
            if self._denied.intersection(missing):
                return "denied"
            match self._ask_with_clock_paused(GrantRequest(missing, reason, only_once)):
                case None:
                    return "unanswered"
                case "denied":
                    self._denied = self._denied.union(missing)
                    return "denied"
                case scope:
                    self.add(missing, "once" if only_once else scope)
                    return "allowed"

    def add(self, grants: Sequence[Grant], scope: Scope) -> None:
        """Record the user's decision to allow `grants`, and save it if the scope is lasting."""
        with self._change_lock:
            if scope == "once":
                self._once = self._once.union(grants)
                return
            self._held = self._held.union(grants)
            try:
                for grant in grants if scope != "session" else ():
                    extend_setting(grant.setting, [grant.setting_value], root=self._root_of(scope))
            except RemindError as error:
                self._warn(f"Allowed for this session only. {error}")

    def withdraw(self, grant: Grant) -> None:
        """End a grant, and delete it from the user's config files."""
        with self._change_lock:
            self._held -= {grant}
            self._once -= {grant}
            for scope in ("repository", "everywhere"):
                if grant in self._saved(scope):
                    root = self._root_of(scope)
                    remove_from_setting(grant.setting, grant.setting_value, root=root)

    def scopes(self) -> dict[Grant, Scope]:
        """Return each grant that outlasts an action, with its widest scope."""
        scopes: dict[Grant, Scope] = dict.fromkeys(sorted(self._held, key=repr), "session")
        for scope in ("repository", "everywhere"):
            scopes |= dict.fromkeys(self._saved(scope) & self._held, scope)
        return scopes

    def end_action(self) -> None:
        """End the grants that were given once."""
        self._once, self._kept = self._once & self._kept, frozenset()

    def keep_for_next_action(self, grant: Grant) -> None:
        """If `grant` was given once, let it last until the next action has ended."""
        self._kept |= {grant}

    def forget_denials(self) -> None:
        """Let denied grants be asked for again. Until then, a program's retries ask nothing."""
        self._denied = frozenset()

    def clock(self) -> float:
        """Return monotonic seconds that stand still while a question is open, for timeouts."""
        total, since = self._paused
        return (since or time.monotonic()) - total

    def _ask_with_clock_paused(self, request: GrantRequest) -> Scope | Literal["denied"] | None:
        total, since = self._paused[0], time.monotonic()
        self._paused = (total, since)
        try:
            return self._ask(request)
        finally:
            self._paused = (total + time.monotonic() - since, None)

    def _root_of(self, scope: Scope) -> Path | None:
        return self._root if scope == "repository" else None

    def _saved(self, scope: Scope) -> set[Grant]:
        path = files.choices_file(self._root) if scope == "repository" else files.user_file()
        saved = settings_in(files.read(path), path)
        return {
            Grant(kind, str(value))
            for kind, name in SETTING_NAMES.items()
            for value in saved.get(f"sandbox.{name}", ())
        }
