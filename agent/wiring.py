"""Putting a session together from its parts."""

import secrets
from collections.abc import Callable
from pathlib import Path

from remind.agent import session_log
from remind.agent.event_bus import EventBus
from remind.agent.events import Emit
from remind.agent.mcp import McpServers
from remind.agent.questions import Ask
from remind.agent.session import Session
from remind.config.settings import Settings
from remind.core.paths import state_dir
from remind.memory.database import FILE_NAME
from remind.memory.memory import Memory
from remind.models.connect import memory_model
from remind.sandbox.shell.shell import Shell
from remind.sandbox.snapshots.snapshots import Snapshots


def open_session(
    root: Path,
    settings: Settings,
    *,
    emit: Emit,
    ask: Ask,
    resume: str | None = None,
    state: Path | None = None,
    memory: Callable[..., Memory] = Memory,
) -> Session:
    """A new session, or the one that `resume` names. `emit` and `ask` run on worker threads.

    An experiment can keep its own `state` folder, and vary the `memory`.
    """
    state = state or state_dir(root)
    logs = state / session_log.FOLDER
    path = session_log.find(logs, resume) if resume else logs / f"{secrets.token_hex(4)}.jsonl"
    bus = EventBus(session_log.Log(path), emit, resume=bool(resume))
    shell = Shell(root, state, settings.sandbox)
    return Session(
        path.stem,
        root,
        settings,
        bus=bus,
        memory=memory(
            root,
            session=path.stem,
            model=memory_model(settings),
            settings=settings.memory,
            shell=shell,
            on_event=bus.emit,
            store=state / FILE_NAME,
        ),
        shell=shell,
        snapshots=Snapshots(root, state / "snapshots"),
        servers=McpServers(settings.mcp, state / "mcp"),
        ask=ask,
    )
