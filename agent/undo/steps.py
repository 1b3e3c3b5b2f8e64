"""Work out from a session's events which steps can be undone, and which can be redone."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from remind.agent import events as e
from remind.sandbox.snapshots.snapshots import Span
from remind.sandbox.snapshots.uncopied import UncopiedChange


@dataclass(eq=False)
class Step:
    """A step that changed files, with one event for each action that did."""

    number: int
    changes: list[e.FilesChanged] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # Summaries of the actions other than edits.

    @property
    def spans(self) -> list[Span]:
        return [Span(change.before, change.after, change.path) for change in self.changes]

    @property
    def uncopied(self) -> list[UncopiedChange]:
        return [each for change in self.changes for each in change.uncopied]

    @property
    def branch(self) -> str:
        return self.changes[0].branch


class Steps:
    def __init__(self, events: Iterable[e.Event]) -> None:
        self.applied: list[Step] = []  # The next to undo is last.
        self.undone: list[Step] = []  # The next to redo is last.
        self.last_loss = 0  # The number of the last step that may have destroyed uncopied data.
        self._applied_by_message: list[list[Step]] = []
        self._action = ""
        for event in events:
            self._apply(event)

    def since(self, message: int) -> tuple[list[Step], list[Step]]:
        """Return the steps to undo, and then those to redo, to return to before a message."""
        target = self._applied_by_message[message - 1]
        pairs = enumerate(zip(self.applied, target, strict=False))
        shortest = min(len(self.applied), len(target))
        shared = next((index for index, (now, then) in pairs if now is not then), shortest)
        return self.applied[shared:][::-1], target[shared:]

    def _apply(self, event: e.Event) -> None:
        match event:
            case e.MessageSent():
                self._applied_by_message.append(list(self.applied))
            case e.ActionStarted(_, action) | e.SubagentEvent(_, e.ActionStarted(_, action)):
                self._action = action.summary
            case e.FilesChanged():
                self._add(event)
            case e.Undone(number) if number in (numbers := [it.number for it in self.applied]):
                # The steps above it changed nothing that can be restored, and were skipped.
                self.undone.append(self.applied[index := numbers.index(number)])
                del self.applied[index:]
            case e.Redone() if self.undone:
                self.applied.append(self.undone.pop())
            case e.Rewound(message, files=True) if message <= len(self._applied_by_message):
                to_undo, _ = self.since(message)
                self.applied = list(self._applied_by_message[message - 1])
                self.undone = [it for it in self.undone + to_undo if it not in self.applied]

    def _add(self, change: e.FilesChanged) -> None:
        if not (self.applied and self.applied[-1].number == change.step):
            self.applied.append(Step(change.step))
        self.applied[-1].changes.append(change)
        if not change.path:
            self.applied[-1].commands.append(self._action)
        if any(each.may_lose_data for each in change.uncopied):
            self.last_loss = change.step
