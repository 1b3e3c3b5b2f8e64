"""The line under the notes that says what the memory agent is doing."""

from typing import assert_never, cast

from textual.content import Content
from textual.widget import Widget

from remind.core.text import one_line
from remind.memory.activity import ActivityEntry, review_of
from remind.memory.events import (
    Budget,
    BudgetChanged,
    MemoryEvent,
    MemoryFailed,
    ReminderSettled,
    ReminderStatus,
    Reviewed,
    ReviewStarted,
)
from remind.tui.transcript.rows import MUTED

REMINDER_LABELS: dict[ReminderStatus, str] = {
    "delivered": "delivered",
    "stale": "dropped: it came too late",
    "repeat": "dropped: it was said before",
    "gate": "dropped: the gate had just said it",
    "muted": "dropped: its note is muted",
}
BUDGETS: dict[Budget, str] = {
    "full": "",
    "backed_off": "backed off to failures and your messages: over budget",
    "stopped": "stopped: its budget is spent; the gate goes on",
}


def step_label(step: int) -> str:
    return f"step {step}" if step else "the request"


class MemoryAgentStatus(Widget):
    DEFAULT_CSS = """
    MemoryAgentStatus { height: auto; max-height: 6; padding: 0 1; }
    MemoryAgentStatus { border-top: solid $foreground 15%; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._doing = ("ready", MUTED)
        self._budget = self._fault = self._store = ""
        self._step = 0

    def reset(self, *, on: bool) -> None:
        self._doing = ("ready" if on else "off; the gate is on", MUTED)
        self._budget = self._fault = ""
        self.refresh(layout=True)

    def show(self, event: MemoryEvent) -> None:
        match event:
            case ReviewStarted(step):
                self._doing = (f"reviewing {step_label(step)}…", "$text-primary")
            case Reviewed(fault=fault) if fault:
                self._doing = (f"degraded: {one_line(fault, 120)}", "$text-error")
            case Reviewed(step=step, reminder=reminder):
                self._step, self._fault = step, ""
                silent = (f"silent at {step_label(step)}", "$text-success")
                self._doing = ("has a reminder", "$text-warning") if reminder else silent
            case ReminderSettled(fate="delivered"):
                self._doing = (f"reminded after {step_label(self._step)}", "$text-warning")
            case ReminderSettled(fate=fate):
                self._doing = (f"reminder {REMINDER_LABELS[fate]}", MUTED)
            case BudgetChanged(state):
                self._budget = BUDGETS[state]
                if state == "stopped":
                    self._doing, self._budget = (self._budget, "$text-error"), ""
            case MemoryFailed(message):
                self._fault = one_line(message, 120)
            case _:
                assert_never(event)
        self.refresh(layout=True)

    def show_entry(self, entry: ActivityEntry) -> None:
        """The same, from the activity, which is all that can be seen of another process."""
        if entry.kind == "reminder":
            self.show(ReminderSettled(0, "delivered"))
        elif entry.kind == "budget":
            self.show(BudgetChanged(cast(Budget, entry.text)))
        elif entry.kind == "review":
            self.show(review_of(entry))

    def show_store_error(self, fault: str) -> None:
        """Say why the notes cannot be read, for as long as they cannot."""
        if (fault := one_line(fault, 160)) != self._store:
            self._store = fault
            self.refresh(layout=True)

    def render(self) -> Content:
        doing, colour = self._doing
        fault = self._store or self._fault
        return Content.assemble(
            ("● ", colour),
            ("memory agent: ", MUTED),
            (doing, colour if colour == "$text-error" else ""),
            (f"\n{self._budget}" if self._budget else "", "$text-warning"),
            (f"\n{fault}" if fault else "", "$text-error"),
        )
