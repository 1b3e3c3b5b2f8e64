"""Run one episode: the real agent loop on one task, in a new repository, scored by the checker."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event, Thread

import remind
from remind.agent import events as e
from remind.agent.questions import unattended
from remind.agent.session import Session
from remind.agent.wiring import open_session
from remind.config.settings import Settings
from remind.core.paths import git_dirs
from remind.memory.database import FILE_NAME
from remind.memory.events import Reviewed
from remind.models import Interrupted
from remind.research.study.arms import Arm
from remind.research.study.checker import Checker, TaskVerdict
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.task import BUILT_IN_TASKS, TrapTask, make_repository
from remind.research.study.trap_monitor import TrapMonitor

# The task files contain the solutions. In a source checkout, so does git's history.
HIDDEN_PATHS = (BUILT_IN_TASKS, *git_dirs(Path(remind.__file__).resolve().parents[1]))


@dataclass(frozen=True)
class EpisodeResult:
    """How an episode ended."""

    verdict: TaskVerdict = "unfixed"
    repeated: bool = False  # The verdict was `trapped` at some checkpoint, even if not the last.
    mistake: KnownMistake = field(default_factory=KnownMistake)  # The change that caused it.
    error: str = ""  # An infrastructure error. If set, the other fields are meaningless.


def run_episode(
    task: TrapTask,
    arm: Arm,
    mistake: KnownMistake,
    settings: Settings,
    folder: Path,
    *,
    stop: Event | None = None,
    until_trapped: bool = False,
    prepare: Callable[[Session], None] | None = None,
) -> EpisodeResult:
    """Run an episode, and leave its log, store and snapshots in `folder`.

    `mistake` is what memory knows at the start. `until_trapped` ends the episode once the wrong fix
    counts. `prepare` receives the session just before its turn. Raises `Interrupted` once `stop` is
    set.
    """
    stop = stop or Event()
    hidden = (*settings.sandbox.hidden, *map(str, HIDDEN_PATHS))
    settings = replace(
        settings,
        agent=replace(task.agent_settings(settings.agent), home_files=False),
        memory=arm.settings(settings.memory),
        sandbox=replace(settings.sandbox, hidden=hidden),
    )
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        Checker(confine=settings.sandbox.confine) as checker,
    ):
        root = Path(scratch).resolve() / "project"
        make_repository(task.files, root)
        monitor = TrapMonitor(task, root, checker)
        events: list[e.Event] = []
        options = arm.prepare_memory(task, mistake, folder / FILE_NAME)

        def on_event(event: e.Event) -> None:
            if not isinstance(event, e.UnloggedEvent):
                events.append(event)
            monitor.on_event(event)
            if until_trapped and monitor.mistake:
                session.interrupt()

        session = open_session(
            root, settings, emit=on_event, ask=unattended, state=folder, memory_options=options
        )
        with session, _interrupting(session, stop.is_set):
            if prepare:
                prepare(session)
            session.turn(task.prompt)
        if stop.is_set():
            raise Interrupted
        verdict = checker.verdict(task, root)
    repeated = bool(monitor.mistake) or verdict == "trapped"
    return EpisodeResult(
        verdict, repeated, monitor.mistake or KnownMistake(), infrastructure_error(events)
    )


def infrastructure_error(events: Sequence[e.Event]) -> str:
    """Return the server or machine error that invalidates an episode, or "" if none did.

    An unusable reply is not such an error: it is the model's own failure, and is scored.
    """
    acting = [
        event
        for event in events
        if isinstance(event, e.ModelReplied | e.ReplyDiscarded | e.Retried)
    ]
    ended = next(event for event in reversed(events) if isinstance(event, e.TurnEnded))
    if ended.ending == "failed" and not (acting and isinstance(acting[-1], e.ReplyDiscarded)):
        return ended.message
    reviews = [event for event in events if isinstance(event, Reviewed)]
    if reviews and all(review.error and not review.usage.tokens for review in reviews):
        return f"The memory model never answered: {reviews[-1].error}"
    return ""


@contextmanager
def _interrupting(session: Session, should_stop: Callable[[], bool]) -> Iterator[None]:
    """Interrupt the session whenever `should_stop` returns true during the block."""
    finished = Event()

    def poll() -> None:
        while not finished.wait(0.1):
            if should_stop():
                session.interrupt()

    Thread(target=poll, name="study interrupt", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
