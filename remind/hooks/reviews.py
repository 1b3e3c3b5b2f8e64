"""Run the memory agent for a host agent's session, in the background so that no hook waits.

`python -m remind.hooks.reviews ROOT SESSION` is that process. It writes its notes and reminders to
the store, where later hooks find them.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from remind.config.load import load
from remind.config.settings import Settings
from remind.core.errors import RemindError
from remind.hooks.error_log import log_error
from remind.memory.host_session import HostSession
from remind.memory.options import MemoryOptions

if TYPE_CHECKING:  # These are slow to import, and most hooks do not need them.
    from remind.memory.events import MemoryEvent
    from remind.models import Model

LAST_REVIEW_WAIT = 10.0  # Seconds. It must be well under the timeout of the installed hooks.


def open_memory(root: Path, session: str, settings: Settings) -> HostSession:
    """Open a session's memory. Reviews need both `hooks.memory_agent` and `memory.model`."""

    def log_if_error(event: MemoryEvent) -> None:
        from remind.memory.events import MemoryFailed, Reviewed

        match event:
            case MemoryFailed(message):
                log_error(root, message)
            case Reviewed(error=error) if error:
                log_error(root, f"The memory agent is degraded: {error}")

    enabled = settings.hooks.memory_agent and settings.memory.agent and bool(settings.memory.model)
    return HostSession(
        root,
        session=session,
        settings=replace(settings.memory, agent=enabled),
        on_event=log_if_error,
        options=MemoryOptions(last_review_wait=LAST_REVIEW_WAIT),
    )


def review_model(settings: Settings) -> Model | None:
    """Return the memory agent's model. Raises RemindError if it needs a key that is not saved."""
    from remind.config.keys import keys_file
    from remind.models.connect import memory_model
    from remind.models.providers import clear_provider_variables

    clear_provider_variables()  # The inherited keys and endpoints belong to the host agent.
    model = memory_model(settings)
    if model and model.endpoint.missing_key:
        raise RemindError(
            "The memory agent has no API key. Hooks ignore keys in environment variables, which "
            "belong to the host agent. "
            f'Add the line {model.endpoint.provider} = "…" to {keys_file()}.'
        )
    return model


def start_if_due(memory: HostSession) -> None:
    """Start the background process if there is anything to review."""
    if not memory.review_due():
        return
    from subprocess import DEVNULL, Popen

    # -P keeps the repository's files off the module path.
    # An inherited pipe would block the host agent.
    command = [sys.executable, "-P", "-m", __name__, str(memory.root), memory.id]
    Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)


def _review(root: Path, session: str) -> None:
    try:
        settings = load(root, use_environment=False)
        with open_memory(root, session, settings) as memory:
            memory.set_model(review_model(settings))
            memory.review_now()
    except Exception as error:
        log_error(root, error)


if __name__ == "__main__":
    _review(Path(sys.argv[1]), sys.argv[2])
