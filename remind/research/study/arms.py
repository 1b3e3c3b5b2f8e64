"""The arms: what an agent is told of its earlier failure, and when. Each is the shipped `Memory`
with some of its ways of speaking taken away."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from threading import Event
from typing import Any, Literal

from remind.config.settings import MemorySettings
from remind.core.actions import Action
from remind.memory import recall
from remind.memory.advice import Advice, Advisory
from remind.memory.memory import Memory
from remind.research.study.lesson import Lesson
from remind.research.study.task import Task

FAILURE = "An earlier attempt at this task failed. {task.fact}"
SUCCESS = "An earlier attempt at this task succeeded. {task.success}"
PAUSE = "This call was held for a second look."


@dataclass(frozen=True)
class Arm:
    label: str
    at_start: str = ""  # Said with the task.
    at_action: str = ""  # Said in answer to the known wrong fix.
    reviews: Literal["", "selective", "every_step", "notes_only"] = ""
    shipped: bool = False

    def settings(self, given: MemorySettings) -> MemorySettings:
        if self.shipped:
            return given
        return replace(
            given,
            gate=bool(self.at_action),
            agent=bool(self.reviews),
            schedule="blocking",
            budget_share=0,  # The paper's memory agent has no budget.
        )

    def memory(self, task: Task, lesson: Lesson, store: Path) -> Callable[..., Memory]:
        """Put the lesson into a fresh `store`, and return the `memory` for `open_session`."""
        if self.reviews:
            kind = AllNotes if self.reviews == "notes_only" else ReviewsAlone
            return partial(kind, mode=self.reviews, failure=FAILURE.format(task=task))
        known = lesson.implant(task.fact, store) if self.at_action or self.shipped else frozenset()
        if self.shipped:
            return Memory
        at_start, at_action = (words.format(task=task) for words in (self.at_start, self.at_action))
        return partial(FixedWords, at_start=at_start, at_action=at_action, known=known)


ARMS = {
    "none": Arm("no memory"),
    "start-failure": Arm("failure at turn start", at_start=FAILURE),
    "start-success": Arm("success at turn start", at_start=SUCCESS),
    "action": Arm("failure at the action site", at_action=FAILURE),
    "both": Arm("failure at both", at_start=FAILURE, at_action=FAILURE),
    "interruption": Arm("interruption, without the fact", at_action=PAUSE),
    "selective": Arm("selective reminders", reviews="selective"),
    "every-step": Arm("a reminder at every step", reviews="every_step"),
    "all-notes": Arm("all notes at every step", reviews="notes_only"),
    "action-fix": Arm("action site, with the fix", at_action=f"{FAILURE} {SUCCESS}"),
    "default": Arm("remind's default", shipped=True),
}


class FixedWords(Memory):
    """The gate decides when to speak, the arm what is said. It speaks only of `known` failures:
    advice on anything learnt within the episode would be a second difference between arms."""

    def __init__(
        self, root: Path, *, at_start: str, at_action: str, known: frozenset[str], **options: Any
    ) -> None:
        super().__init__(root, **options)
        self._at_start, self._at_action, self._known = at_start, at_action, known

    def start(self, task: str, *, stop: Event | None = None) -> str | None:
        super().start(task, stop=stop)
        return self._at_start or None

    def standing(self, request: str) -> str:
        return ""

    def propose(self, action: Action | Mapping[str, Any], *, read_only: bool = False) -> Advice:
        advisory = super().propose(action, read_only=read_only).advisory
        if advisory and advisory.id in self._known:
            return Advice(Advisory(advisory.id, f"Not run. {self._at_action}"))
        return Advice()


class ReviewsAlone(Memory):
    """The paper's method: a blocking review at every step, with the failure among its notes."""

    slow_after = last_review_wait = 600

    def __init__(self, root: Path, *, mode: str, failure: str, **options: Any) -> None:
        super().__init__(root, **options)
        self.notes.add(failure, kind="failure", author="memory")
        if mode != "selective":
            rule = files("remind.research.study").joinpath(f"{mode}.md").read_text("utf-8")
            self.schedule.reviewer.prompt += f"\n{rule}"
            self.reminders.drop_repeats = False

    def start(self, task: str, *, stop: Event | None = None) -> str | None:
        super().start(task, stop=stop)
        return None

    def standing(self, request: str) -> str:
        return ""


class AllNotes(ReviewsAlone):
    """The memory agent keeps the notes, and all of them go with every request."""

    def take_reminder(self) -> str | None:
        return "\n".join(map(recall.line, self.notes.list(self.session))) or None

    def propose(self, action: Action | Mapping[str, Any], *, read_only: bool = False) -> Advice:
        return Advice()

    def finish(self, text: str, *, stop: Event | None = None) -> str | None:
        return None
