"""Describe what an undo, a redo or a rewind would do, so that the user can confirm it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from remind.agent.questions import Option, OptionQuestion
from remind.agent.undo.steps import Step
from remind.core.text import one_line, plural
from remind.sandbox.snapshots.differences import short_diff
from remind.sandbox.snapshots.revert import Plan

MAX_LISTED = 500
MAX_LINE_LENGTH = 72  # What the pop-up shows on one row of an 80-column terminal.
CANCEL = Option("n", "Cancel")


@dataclass(frozen=True)
class Preview:
    plan: Plan
    steps: Sequence[Step] = ()
    branch: str = ""  # The branch that is checked out now.
    kept: tuple[str, ...] = ()  # New files that may be the only copy of something.

    @property
    def uncopied(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(str(each) for step in self.steps for each in step.uncopied))

    @property
    def left(self) -> tuple[str, ...]:
        """What the steps changed and the plan does not, each with the reason."""
        kept = (f"{path} (created; may be the only copy)" for path in self.kept)
        return (*self.uncopied, *kept)

    @property
    def branch_warning(self) -> str:
        others = " and ".join(sorted({step.branch for step in self.steps} - {self.branch, ""}))
        warning = f"The branch has changed from {others} to {self.branch}."
        return warning if others and self.branch else ""

    @property
    def was_killed(self) -> bool:
        return any(change.killed for step in self.steps for change in step.changes)

    @property
    def needs_confirmation(self) -> bool:
        """False only for edits that can be reverted whole, on the branch that they were made on."""
        may_include_saves = self.was_killed or any(step.commands for step in self.steps)
        return bool(self.left or self.branch_warning or may_include_saves)

    def question(self, title: str, options: Iterable[Option], intro: str = "") -> OptionQuestion:
        diff = short_diff(self.plan.updates, len(self.plan.paths))
        detail = "\n".join(filter(None, [intro, *self._paragraphs()]))
        return OptionQuestion(title, detail, (*options, CANCEL), diff=diff)

    def _paragraphs(self) -> Iterable[str]:
        if self.branch_warning:
            yield f"{self.branch_warning} This would change the files of {self.branch}."
        if self.was_killed:
            yield "remind was killed during this. It includes what changed until you resumed."
        yield _listing("Cannot be restored, because no copy is kept", self.uncopied)
        yield _listing("Kept, because these may now be the only copy", self.kept)
        removed = {path for path, _, wanted in self.plan.updates if wanted is None}
        paths, merged = self.plan.paths, set(self.plan.merged)
        yield _listing(
            "Restores",
            [
                f"{path} (later edits are kept)" if path in merged else path
                for path in paths
                if path.removesuffix("/") not in removed
            ],
        )
        yield _listing("Removes", [path for path in paths if path.removesuffix("/") in removed])
        if self.plan.replaced and any(step.commands for step in self.steps):
            yield "Includes what others wrote during a command. /recover brings it back."


def step_summary(step: Step) -> str:
    """Return a phrase such as `step 3 ($ make)`."""
    actions = step.commands or [change.path for change in step.changes]
    return f"step {step.number} ({one_line('; '.join(actions), 80)})"


def _listing(heading: str, items: Sequence[str]) -> str:
    lines = [one_line(item, 300) for item in items[:MAX_LISTED]]
    if len(items) > MAX_LISTED:
        lines.append(f"… and {plural(len(items) - MAX_LISTED, 'more file')}")
    if not lines:
        return ""
    inline = f"{heading}: {', '.join(lines)}"
    return inline if len(inline) <= MAX_LINE_LENGTH else "\n  ".join([f"{heading}:", *lines])
