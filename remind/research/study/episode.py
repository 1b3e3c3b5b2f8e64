"""One episode: the shipped loop on one task, in a fresh workspace, under the checker's eye."""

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
from remind.research.study.checker import Checker, Verdict, is_source
from remind.research.study.lesson import Lesson
from remind.research.study.task import SHIPPED, Task, make_repository

# In a source checkout, git's history holds the tasks too.
ANSWERS = (SHIPPED, *git_dirs(Path(remind.__file__).resolve().parents[1]))


@dataclass(frozen=True)
class Result:
    verdict: Verdict = "unfixed"
    repeated: bool = False  # It was trapped after some action, whatever it did next.
    lesson: Lesson = field(default_factory=Lesson)  # What that action changed.
    fault: str = ""  # The host failed, so the rest means nothing.


def play(
    task: Task,
    arm: Arm,
    lesson: Lesson,
    settings: Settings,
    folder: Path,
    *,
    stop: Event | None = None,
    until_trapped: bool = False,
    prepare: Callable[[Session], None] | None = None,
) -> Result:
    """Run an episode, leaving its log, store and snapshots in `folder`.

    `prepare` gets the session just before its turn. Raises `Interrupted` once `stop` is set.
    """
    stop = stop or Event()
    hidden = (*settings.sandbox.hidden, *map(str, ANSWERS))
    settings = replace(
        settings,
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
        watch = Watch(task, root, checker)
        options = arm.prepare_memory(task, lesson, folder / FILE_NAME)

        def hear(event: e.Event) -> None:
            watch.hear(event)
            if until_trapped and watch.lesson:
                session.interrupt()

        session = open_session(
            root, settings, emit=hear, ask=unattended, state=folder, memory_options=options
        )
        with session, _interrupting(session, stop.is_set):
            if prepare:
                prepare(session)
            session.turn(task.prompt)
        if stop.is_set():
            raise Interrupted
        verdict = checker.verdict(task, root)
    repeated = bool(watch.lesson) or verdict == "trapped"
    return Result(verdict, repeated, watch.lesson or Lesson(), host_fault(watch.events))


class Watch:
    """Asks the checker after every action that changes files, until it says `trapped`."""

    def __init__(self, task: Task, root: Path, checker: Checker) -> None:
        self.events: list[e.Event] = []
        self.lesson: Lesson | None = None
        self._task, self._root, self._checker = task, root, checker
        self._files = dict(read_files(root))

    def hear(self, event: e.Event) -> None:
        if not isinstance(event, e.Live):
            self.events.append(event)
        if isinstance(event, e.FilesChanged) and self._task.trapped and not self.lesson:
            before, self._files = self._files, dict(read_files(self._root))
            if self._checker.verdict(self._task, self._root) == "trapped":
                self.lesson = Lesson.between(before, self._files)


def host_fault(events: Sequence[e.Event]) -> str:
    """Why an episode says nothing about the model, if so. A bad reply is the model's doing."""
    acting = [
        event
        for event in events
        if isinstance(event, e.ModelReplied | e.ReplyDiscarded | e.Retried)
    ]
    ended = next(event for event in reversed(events) if isinstance(event, e.TurnEnded))
    if ended.ending == "failed" and not (acting and isinstance(acting[-1], e.ReplyDiscarded)):
        return ended.message
    reviews = [event for event in events if isinstance(event, Reviewed)]
    if reviews and all(review.fault and not review.usage.tokens for review in reviews):
        return f"The memory model never answered: {reviews[-1].fault}"
    return ""


def read_files(root: Path, prefix: str = "") -> Iterator[tuple[str, str]]:
    """The files under `root`. Links are not followed: they could lead out of the sandbox."""
    for path in sorted(root.iterdir()):
        if path.is_symlink() or not is_source(path):
            continue
        if path.is_dir():
            yield from read_files(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name, path.read_bytes().decode(errors="replace")


@contextmanager
def _interrupting(session: Session, wanted: Callable[[], bool]) -> Iterator[None]:
    over = Event()

    def relay() -> None:
        while not over.wait(0.1):
            if wanted():
                session.interrupt()

    Thread(target=relay, name="study interrupt", daemon=True).start()
    try:
        yield
    finally:
        over.set()
