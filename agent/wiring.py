"""Build a session from its parts."""

import secrets
from functools import partial
from pathlib import Path

from remind.agent import session_log
from remind.agent.conventions.delivery import Conventions
from remind.agent.event_bus import EventBus
from remind.agent.events import Emit, Warned
from remind.agent.mcp import McpServers
from remind.agent.permissions import ask_for_grants
from remind.agent.pruning import SNAPSHOTS_FOLDER, prune_daily
from remind.agent.questions import Ask
from remind.agent.session import Session
from remind.config.settings import Settings
from remind.core.paths import state_dir
from remind.memory.database import FILE_NAME
from remind.memory.host_session import HostSession
from remind.memory.options import MemoryOptions
from remind.models.connect import memory_model
from remind.sandbox.grants import Grants
from remind.sandbox.shell.shell import Shell
from remind.sandbox.snapshots.snapshots import Snapshots


def open_session(
    root: Path,
    settings: Settings,
    *,
    emit: Emit,
    ask: Ask,
    resume: str | None = None,
    start_dir: Path | None = None,
    state: Path | None = None,
    memory_options: MemoryOptions = MemoryOptions(),  # noqa: B008 (it is frozen)
) -> Session:
    """Open a new session, or resume the one whose id begins with `resume`.

    `emit` and `ask` are called on worker threads. The shell starts in `start_dir`, by default
    the current directory, if that is in the repository. An experiment can pass its own
    `state` folder and `memory_options`.
    """
    # A store of its own also leaves out the user's notes, which an experiment must not see.
    store = state / FILE_NAME if state else None
    if state is None:
        state = state_dir(root)
        prune_daily(state)
    logs = state / session_log.SESSIONS_FOLDER
    path = session_log.find(logs, resume) if resume else logs / f"{secrets.token_hex(4)}.jsonl"
    bus = EventBus(session_log.Log(path), emit, resume=bool(resume))
    grants = Grants(
        root,
        settings.sandbox,
        ask=partial(ask_for_grants, ask, bus.emit),
        warn=lambda text: bus.emit(Warned(text)),
    )
    shell = Shell(
        root,
        state,
        settings.sandbox,
        grants,
        start_dir=start_dir or Path.cwd(),
        warn_user=lambda text: bus.emit(Warned(text)),
    )
    return Session(
        path.stem,
        root,
        settings,
        bus=bus,
        memory=HostSession(
            root,
            session=path.stem,
            model=memory_model(settings),
            settings=settings.memory,
            shell=shell,
            on_event=bus.emit,
            store=store,
            options=memory_options,
        ),
        shell=shell,
        snapshots=Snapshots(root, state / SNAPSHOTS_FOLDER),
        servers=McpServers(state / "mcp"),
        conventions=Conventions(
            root, shell.start_dir, settings, warn=lambda text: bus.emit(Warned(text))
        ),
        ask=ask,
    )
