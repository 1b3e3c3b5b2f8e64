"""The memory agent beside a host: reviews run in a detached process, and meet hooks in the store.

`python -m remind.hooks.reviews ROOT SESSION` is that process.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

from remind.config.load import load
from remind.config.settings import Settings
from remind.core.errors import RemindError
from remind.hooks.error_log import log_fault
from remind.memory.memory import Memory

TYPE_CHECKING = False  # Every action would wait for these.
if TYPE_CHECKING:
    from remind.memory.events import MemoryEvent
    from remind.models import Model


def open_memory(root: Path, session: str, settings: Settings) -> Memory:
    """Its agent is on only if the user has asked for it beside a host, and named its model."""

    def report(event: MemoryEvent) -> None:
        from remind.memory.events import MemoryFailed, Reviewed

        match event:
            case MemoryFailed(message):
                log_fault(root, message)
            case Reviewed(fault=fault) if fault:
                log_fault(root, f"The memory agent is degraded: {fault}")

    wanted = settings.hooks.memory_agent and settings.memory.agent and bool(settings.memory.model)
    own = replace(settings.memory, agent=wanted)
    return Memory(root, session=session, settings=own, on_event=report)


def model(settings: Settings) -> Model | None:
    from remind.config.keys import find_key, keys_file
    from remind.models.connect import memory_model

    found = memory_model(settings)
    if found and found.endpoint.official and not find_key(found.endpoint.provider)[0]:
        raise RemindError(
            "The memory agent has no key: beside another agent, the variables are that agent's. "
            f'Add the line {found.endpoint.provider} = "…" to {keys_file()}.'
        )
    return found


def start_if_due(memory: Memory) -> None:
    if not memory.due():
        return
    from subprocess import DEVNULL, Popen

    # -P keeps the repository's own files off the module path. A host waits on any open pipe.
    command = [sys.executable, "-P", "-m", __name__, str(memory.root), memory.session]
    Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)


def review(root: Path, session: str) -> None:
    try:
        settings = load(root)
        with open_memory(root, session, settings) as memory:
            memory.model = model(settings)
            memory.review_now()
    except Exception as error:
        log_fault(root, error)


if __name__ == "__main__":
    review(Path(sys.argv[1]), sys.argv[2])
