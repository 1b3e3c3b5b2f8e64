"""The study's arms (experimental conditions): what memory says about a failure, and when.

Every arm runs the product's own memory, restricted through its settings and `MemoryOptions`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Literal

from remind.config.settings import MemorySettings
from remind.memory import recall
from remind.memory.advice import Advice, Advisory
from remind.memory.host_session import HostSession
from remind.memory.note import Note
from remind.memory.options import MemoryOptions
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.task import TrapTask

FAILURE_TEMPLATE = "An earlier attempt at this task failed. {task.fact}"
SUCCESS_TEMPLATE = "An earlier attempt at this task succeeded. {task.success}"
NEUTRAL_HOLD_TEXT = "This call was held for a second look."
REVIEW_WAIT = 600.0  # Seconds.


@dataclass(frozen=True)
class Arm:
    """One experimental condition. With only a label, the agent has no memory."""

    label: str
    at_start: str = ""  # Sent with the task.
    at_action: str = ""  # Sent instead of running the known wrong fix.
    reviews: Literal["", "selective", "every_step", "notes_only"] = ""
    shipped: bool = False  # Memory runs with the product's default behaviour.

    def settings(self, given: MemorySettings) -> MemorySettings:
        """Return the `given` settings with only the parts of memory that this arm uses."""
        if self.shipped:
            return given
        return replace(
            given,
            gate=bool(self.at_action),
            agent=bool(self.reviews),
            schedule="blocking",
            budget_share=0,  # The paper's memory agent has no budget.
        )

    def prepare_memory(self, task: TrapTask, mistake: KnownMistake, store: Path) -> MemoryOptions:
        """Seed a new `store` with the mistake, and return the options for `open_session`."""
        if self.reviews:
            with HostSession(store.parent, detached=True, store=store) as memory:
                memory.notes.add(
                    FAILURE_TEMPLATE.format(task=task), kind="failure", author="memory"
                )
            return _review_options(self.reviews)
        known = (
            mistake.seed_store(task.fact, store) if self.at_action or self.shipped else frozenset()
        )
        if self.shipped:
            return MemoryOptions(suggest=False)
        return MemoryOptions(
            suggest=False,
            fixed_recall=self.at_start.format(task=task),
            advice_filter=partial(_fixed_advice, self.at_action.format(task=task), known),
        )


ARMS = {
    "none": Arm("no memory"),
    "start-failure": Arm("failure at turn start", at_start=FAILURE_TEMPLATE),
    "start-success": Arm("success at turn start", at_start=SUCCESS_TEMPLATE),
    "action": Arm("failure at the action site", at_action=FAILURE_TEMPLATE),
    "both": Arm("failure at both", at_start=FAILURE_TEMPLATE, at_action=FAILURE_TEMPLATE),
    "interruption": Arm("interruption, without the fact", at_action=NEUTRAL_HOLD_TEXT),
    "selective": Arm("selective reminders", reviews="selective"),
    "every-step": Arm("a reminder at every step", reviews="every_step"),
    "all-notes": Arm("all notes at every step", reviews="notes_only"),
    "action-fix": Arm(
        "action site, with the fix", at_action=f"{FAILURE_TEMPLATE} {SUCCESS_TEMPLATE}"
    ),
    "default": Arm("remind's default", shipped=True),
}


def _fixed_advice(text: str, known: frozenset[str], advice: Advice) -> Advice:
    """Replace an advisory about a `known` failure with `text`, and drop all other advice.

    Advice on a failure from within the episode would be a second difference between arms.
    """
    if advice.advisory and advice.advisory.id in known:
        return Advice(Advisory(advice.advisory.id, f"Not run. {text}"))
    return Advice()


def _review_options(mode: str) -> MemoryOptions:
    """Return the options for the paper's method: a review at every step, and no recall."""
    options = MemoryOptions(
        suggest=False, fixed_recall="", slow_after=REVIEW_WAIT, last_review_wait=REVIEW_WAIT
    )
    if mode == "selective":
        return options
    prompt = files("remind.research.study").joinpath(f"{mode}.md").read_text("utf-8")
    return replace(
        options,
        extra_review_prompt=prompt,
        drop_repeats=False,
        reminder_source=_list_notes if mode == "notes_only" else None,
    )


def _list_notes(notes: Sequence[Note]) -> str:
    return "\n".join(map(recall.format_note, notes))
