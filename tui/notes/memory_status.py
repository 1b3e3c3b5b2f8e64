"""The status line under the notes, which shows what the memory agent is doing."""

from typing import assert_never, cast

from textual.content import Content
from textual.widget import Widget

from remind.core.text import one_line
from remind.memory.activity import ActivityEntry, parse_review
from remind.memory.events import (
    BudgetChanged,
    BudgetState,
    MemoryEvent,
    MemoryFailed,
    MessagesRead,
    ReminderSettled,
    ReminderStatus,
    Reviewed,
    ReviewStarted,
)
from remind.tui.transcript.rows import MUTED

REMINDER_LABELS: dict[ReminderStatus, str] = {
    "delivered": "delivered",
    "stale": "dropped: it came too late",
    "repeat": "dropped: it repeats an earlier one",
    "gate": "dropped: an advisory already covered it",
    "muted": "dropped: its note is muted",
}
BUDGET_LABELS: dict[BudgetState, str] = {
    "full": "",
    "backed_off": "over budget: reviewing only failures and your messages",
    "stopped": "stopped: budget used up; advisories still work",
}


def step_label(step: int) -> str:
    """Name the step that a review covers. Step 0 is the user's request."""
    return f"step {step}" if step else "the request"


class MemoryAgentStatus(Widget):
    DEFAULT_CSS = """
    MemoryAgentStatus { height: auto; max-height: 6; padding: 0 1; }
    MemoryAgentStatus { border-top: solid $foreground 15%; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._state = ("ready", MUTED)
        self._budget = self._error = self._store_error = ""
        self._step = 0

    def reset(self, *, on: bool) -> None:
        self._state = ("ready" if on else "off; advisories still work", MUTED)
        self._budget = self._error = ""
        self.refresh(layout=True)

    def show(self, event: MemoryEvent) -> None:
        match event:
            case ReviewStarted(step):
                self._state = (f"reviewing {step_label(step)}…", "$text-primary")
            case Reviewed(error=error) if error:
                self._state = (f"review failed: {one_line(error, 120)}", "$text-error")
            case Reviewed(step=step, reminder=reminder):
                self._step, self._error = step, ""
                no_reminder = (f"reviewed {step_label(step)}", "$text-success")
                self._state = ("has a reminder", "$text-warning") if reminder else no_reminder
            case ReminderSettled(fate="delivered"):
                self._state = (f"reminded after {step_label(self._step)}", "$text-warning")
            case ReminderSettled(fate=status):
                self._state = (f"reminder {REMINDER_LABELS[status]}", MUTED)
            case BudgetChanged(state):
                self._budget = BUDGET_LABELS[state]
                if state == "stopped":
                    self._state, self._budget = (self._budget, "$text-error"), ""
            case MemoryFailed(message):
                self._error = one_line(message, 120)
            case MessagesRead():
                pass  # The pane shows any new suggestion.
            case _:
                assert_never(event)
        self.refresh(layout=True)

    def show_entry(self, entry: ActivityEntry) -> None:
        """Update the status from the activity log, for a session that runs in another process."""
        if entry.kind == "reminder":
            self.show(ReminderSettled(0, "delivered"))
        elif entry.kind == "budget":
            self.show(BudgetChanged(cast(BudgetState, entry.text)))
        elif entry.kind == "review":
            self.show(parse_review(entry))

    def show_store_error(self, message: str) -> None:
        """Show a problem with the store. An empty message clears it."""
        if (message := one_line(message, 160)) != self._store_error:
            self._store_error = message
            self.refresh(layout=True)

    def render(self) -> Content:
        state, colour = self._state
        error = self._store_error or self._error
        return Content.assemble(
            ("● ", colour),
            ("memory agent: ", MUTED),
            (state, colour if colour == "$text-error" else ""),
            (f"\n{self._budget}" if self._budget else "", "$text-warning"),
            (f"\n{error}" if error else "", "$text-error"),
        )
