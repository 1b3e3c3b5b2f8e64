"""Undo, redo, rewind and recover. Each backs up the files that it is about to replace."""

from collections.abc import Sequence
from pathlib import PurePath

from remind.agent import events as e
from remind.agent.event_bus import EventBus
from remind.agent.questions import Ask, Option
from remind.agent.undo.preview import Preview, step_summary
from remind.agent.undo.steps import Step, Steps
from remind.core.errors import RemindError
from remind.core.paths import current_branch
from remind.core.text import one_line
from remind.sandbox.snapshots.revert import Plan
from remind.sandbox.snapshots.snapshots import Snapshots

REWIND_BOTH = Option("b", "Files and conversation")
REWIND_FILES = Option("f", "Files only")
REWIND_CONVERSATION = Option("c", "Conversation only")
REMOVE_KEPT = Option("a", "Undo, and remove the new files too")
RECOVERY_WARNING = "This overwrites any edits made since. /recover can bring them back."


class Undo:
    """Reverts the changes that `ChangeTracker` logged.

    A method returns None if the user cancels, and raises RemindError if it cannot proceed. In both
    cases nothing has changed. The user may save a file while a question is open, so the change is
    planned again after the answer.
    """

    def __init__(self, snapshots: Snapshots, bus: EventBus, ask: Ask) -> None:
        self._snapshots, self._bus, self._ask = snapshots, bus, ask

    def diff(self) -> str:
        """Return the net change of the steps that are not undone, without the user's changes."""
        spans = [span for step in Steps(self._bus.events).applied for span in step.spans]
        return "".join(each.unified_diff() for each in self._snapshots.net_differences(spans))

    def undo(self, reason: str) -> e.Undone | None:
        """Revert the last step that can be reverted. Ask first if that skips a later step."""
        steps = Steps(self._bus.events)
        *skipped, step = selected = self._down_to_revertible(steps.applied)
        preview = self._preview(selected, last_loss=steps.last_loss)
        if preview.needs_confirmation:
            title = f"Undo {step_summary(step)}{' instead' if skipped else ''}?"
            intro = "\n".join(f"Undo cannot revert {step_summary(each)}." for each in skipped)
            confirm = Option("y", "Undo" if preview.plan.updates else "Skip this step")
            options = [confirm, REMOVE_KEPT] if preview.kept else [confirm]
            key = self._ask(preview.question(title, options, intro)).key
            if key not in (option.key for option in options):
                return None
            last_loss = 0 if key == REMOVE_KEPT.key else steps.last_loss
            preview = self._preview(selected, last_loss=last_loss)
        plan = self._apply(preview.plan, f"the undo of step {step.number}")
        event = e.Undone(step.number, plan.paths, reason, plan.merged, preview.left)
        self._bus.emit(event)
        return event

    def redo(self) -> e.Redone | None:
        steps = Steps(self._bus.events)
        if not steps.undone:
            raise RemindError("There is nothing to redo.")
        step = steps.undone[-1]
        preview = self._preview(to_redo=[step])
        has_later_steps = any(each.number > step.number for each in steps.applied)
        if preview.branch_warning or has_later_steps:
            question = preview.question(f"Redo {step_summary(step)}?", [Option("y", "Redo")])
            if self._ask(question).key != "y":
                return None
            preview = self._preview(to_redo=[step])
        plan = self._apply(preview.plan, f"the redo of step {step.number}")
        self._bus.emit(event := e.Redone(step.number, plan.paths, plan.merged))
        return event

    def rewind(self, message: int, text: str) -> e.Rewound | None:
        """Ask what to take back to before the log's `message`th message, which says `text`."""
        steps = Steps(self._bus.events)
        to_undo, to_redo = steps.since(message)
        options = [REWIND_BOTH, REWIND_FILES, REWIND_CONVERSATION]
        try:
            preview, intro = self._preview(to_undo, to_redo, steps.last_loss), ""
        except RemindError as error:
            preview, intro = Preview(Plan([])), f"The files cannot be rewound. {error}"
        if not preview.steps:
            options, intro = [REWIND_CONVERSATION], intro or "The agent has changed no file since."
        title = f"Rewind to before “{one_line(text, 60)}”?"
        key = self._ask(preview.question(title, options, intro)).key
        if key not in (option.key for option in options):
            return None
        if key == REWIND_CONVERSATION.key:
            left = ("every file (not rewound)",) if to_undo or to_redo else ()
            event = e.Rewound(message, text, conversation=True, files=False, left=left)
        else:
            preview = self._preview(to_undo, to_redo, steps.last_loss)
            plan = self._apply(preview.plan, f"the rewind to “{one_line(text, 40)}”")
            conversation = key == REWIND_BOTH.key
            event = e.Rewound(
                message, text, conversation, True, plan.paths, plan.merged, preview.left
            )
        self._bus.emit(event)
        return event

    def recover(self, backup: e.BackedUp, path: str) -> e.Recovered | None:
        """Put back the files of a backup exactly: all of them, or those at or below `path`."""
        if not any(PurePath(each).is_relative_to(path) for each in backup.paths):
            raise RemindError(f"{backup.cause.capitalize()} did not replace {path}.")
        plan = self._snapshots.plan_recovery(backup.backup, path)
        if not plan.updates:
            raise RemindError(f"The files are already as they were before {backup.cause}.")
        title = f"Recover what {backup.cause} replaced?"
        intro = RECOVERY_WARNING if plan.replaced else ""
        if self._ask(Preview(plan).question(title, [Option("y", "Recover")], intro)).key != "y":
            return None
        plan = self._apply(self._snapshots.plan_recovery(backup.backup, path), "a recovery")
        self._bus.emit(event := e.Recovered(plan.paths))
        return event

    def _down_to_revertible(self, applied: list[Step]) -> list[Step]:
        """Return the steps from the last one down to the first that has something to revert."""
        selected = []
        for step in reversed(applied):
            selected.append(step)
            if any(self._snapshots.compare(span).paths for span in step.spans):
                return selected
        if not selected:
            raise RemindError("There is nothing to undo.")
        changes = one_line(", ".join(map(str, selected[0].uncopied)), 500)
        raise RemindError(
            f"Undo cannot revert {step_summary(selected[0])}, because no copy is kept of "
            f"{changes}. There is nothing else to undo."
        )

    def _preview(
        self, to_undo: Sequence[Step] = (), to_redo: Sequence[Step] = (), last_loss: int = 0
    ) -> Preview:
        """Plan to undo some steps and then redo others.

        A file that a command created up to step `last_loss` is kept, because what that step
        destroyed may have been moved or compressed into it.
        """
        steps = [*to_undo, *to_redo]
        spans = [span for step in to_undo for span in reversed(step.spans)]
        spans += [span.reversed() for step in to_redo for span in step.spans]
        uncopied = {each.path for step in steps for each in step.uncopied}
        branch = current_branch(self._snapshots.root)
        try:
            plan = self._snapshots.plan_revert(spans, leave=uncopied)
        except RemindError as error:
            warning = Preview(Plan([]), steps, branch).branch_warning
            raise RemindError(f"{error} {warning}".strip()) from error
        created = {
            path
            for step in to_undo
            for span in step.spans
            if step.number <= last_loss and not span.path
            for path in self._snapshots.compare(span).created
        }
        removed = {path for path, _, wanted in plan.updates if wanted is None}
        kept = removed & created
        kept |= {str(folder) for path in kept for folder in PurePath(path).parents} & removed
        rest = Plan([update for update in plan.updates if update.path not in kept], plan.merged)
        kept_names = tuple(name for name in plan.paths if name.removesuffix("/") in kept)
        return Preview(rest, steps, branch, kept_names)

    def _apply(self, plan: Plan, cause: str) -> Plan:
        if plan.replaced:
            backup = self._snapshots.back_up(plan)
            self._bus.emit(e.BackedUp(backup, cause, tuple(plan.replaced)))
        self._snapshots.apply(plan)
        return plan
