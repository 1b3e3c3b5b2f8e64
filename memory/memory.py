"""`Memory`: the public Python interface, through which any agent can use remind's memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from remind.core.actions import Action, Outcome
from remind.core.paths import find_root
from remind.memory.advice import Advice
from remind.memory.host_session import HostSession

if TYPE_CHECKING:
    from remind.memory.events import MemoryEvent


class Memory:
    """Recall and advisories for the repository that contains `root`. It calls no model.

    `detached` means that actions run on another machine, so local files are never inspected.
    The calls raise only for an action without a `tool`. An internal error is sent to `on_event`,
    and the call returns as if memory had nothing to say.
    """

    def __init__(
        self,
        root: Path | str | None = None,
        *,
        detached: bool = False,
        on_event: Callable[[MemoryEvent], None] | None = None,
    ) -> None:
        self._session = HostSession(root, detached=detached, on_event=on_event)

    @classmethod
    def configured(
        cls,
        root: Path | str | None = None,
        detached: bool = False,
        *,
        on_event: Callable[[MemoryEvent], None] | None = None,
    ) -> Self:
        """Return memory with the user's settings, and with the memory agent if a model is set."""
        from remind.config.load import load
        from remind.models.connect import is_configured, memory_model

        root = find_root(Path(root or "."))
        settings = load(root)
        memory = cls(root, detached=detached, on_event=on_event)
        # A session opens the store only at first use, so the replaced one needs no closing.
        memory._session = HostSession(
            root,
            detached=detached,
            model=memory_model(settings) if is_configured(settings) else None,
            settings=settings.memory,
            on_event=on_event,
        )
        return memory

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, task: str) -> str | None:
        """Begin a new session, and return the notes to give the agent with its task."""
        return self._session.begin_session(task)

    def user(self, text: str) -> str | None:
        """Begin a later turn, and return the notes to give the agent with the user's message."""
        return self._session.begin_later_turn(text)

    def propose(self, action: Action | Mapping[str, Any], *, read_only: bool = False) -> Advice:
        """Check an action before it runs. A reminder never holds a `read_only` action."""
        return self._session.propose(Action.of(action), read_only=read_only)

    def result(
        self,
        action: Action | Mapping[str, Any],
        exit_code: int | None,
        output: str,
        cwd: str | None = None,
    ) -> str | None:
        """Record an action's outcome, and return any text to give the agent after the output.

        `cwd` is the shell's directory after the action.
        """
        return self._session.record_step(Action.of(action), Outcome(output, exit_code, cwd=cwd))

    def wrong(self, text: str) -> str | None:
        """Mark the last edit as a mistake, because of `text`. Return its note's id, if any."""
        return self._session.mark_wrong(text)

    def finish(self, text: str) -> str | None:
        """Check the agent's final message. If a reminder is returned, continue the turn."""
        return self._session.finish(text)

    def close(self) -> None:
        """Abandon any review in progress and close the store."""
        self._session.close()
