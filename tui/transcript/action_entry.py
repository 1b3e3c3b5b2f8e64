"""The transcript entry for an action: its summary, its status, and its output or diff."""

from dataclasses import dataclass, field
from itertools import islice

from textual.content import Content

from remind.agent.events import FilesChanged
from remind.agent.relay import LIVE_CHARACTERS
from remind.core.actions import Action, Outcome
from remind.core.text import clip, plural, printable
from remind.core.unified_diff import parse_diff
from remind.tui.transcript.changes import change_rows
from remind.tui.transcript.diffs import diff_rows, diff_size
from remind.tui.transcript.entries import fold_hint
from remind.tui.transcript.highlighting import highlight_code
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import (
    FAINT,
    MUTED,
    ScreenRow,
    escape_invisible,
    indent,
    truncate,
    wrap,
)

LIVE_LINES = 200
UNFOLDED_CHARACTERS = 200_000
# The rows that each part takes while the entry is folded.
FOLDED_COMMAND, FOLDED_OUTPUT, FOLDED_USER_OUTPUT, FOLDED_LAST_LINE, FOLDED_DIFF = 4, 5, 20, 3, 16
ENDING_LABELS = {
    "timeout": ("timed out", "$error"),
    "input": ("stopped: waited for input", "$error"),
    "blocked": ("blocked by the sandbox", "$error"),
    "background": ("in the background", "$secondary"),
    "interrupted": ("interrupted", "$warning"),
    "held": ("not run", "$warning"),
    "refused": ("refused", "$warning"),
    "skipped": ("skipped", FAINT),
}


def highlight_command(command: str) -> Content:
    """Highlight a shell command. If it has invisible characters, highlight only those."""
    text = escape_invisible(command)
    return text if text.spans else highlight_code(command, "bash")


def action_heading(action: Action, limit: int | None = None) -> Content:
    """Return the action's styled summary, cut to `limit` characters if a limit is given."""
    verb, _, rest = action.summary.partition(" ")
    text = (
        highlight_command(rest[:limit])
        if action.kind == "shell"
        else escape_invisible(rest[:limit])
    )
    return escape_invisible(verb, "bold $secondary") + " " + text


@dataclass(eq=False)
class ActionEntry(PagerEntry):
    action: Action
    outcome: Outcome | None = None  # None while it runs.
    by_user: bool = False
    live: str = ""  # The output so far, while the action runs.
    changes: list[FilesChanged] = field(default_factory=list)  # A sub-agent can make several.

    def add_output(self, text: str) -> None:
        self.live = (self.live + text)[-LIVE_CHARACTERS:]

    def rows(self, width: int) -> list[ScreenRow]:
        status, colour = self._status()
        mark = "○" if self.outcome and not self.outcome.ran else "●"
        bar = Content.styled("│ ", "$foreground 20%")
        diff = self.outcome and self.outcome.diff
        body = self._diff(diff, width - 2) if diff else indent(self._output(width - 4), bar, bar)
        for changes in self.changes:
            body += change_rows(changes, width - 2, self.unfolded)
        return indent(self._heading(status, width - 2) + body, Content.styled(f"{mark} ", colour))

    def _status(self) -> tuple[Content, str]:
        """Return the status text that follows the summary, and the colour of the bullet."""
        outcome = self.outcome
        if outcome is None:
            return Content.styled("running", "$primary"), "$primary"
        if outcome.ending in ENDING_LABELS:
            return Content.styled(*ENDING_LABELS[outcome.ending]), ENDING_LABELS[outcome.ending][1]
        label = f"exit {outcome.exit_code}" if self.action.kind == "shell" else ""
        if not outcome.ok:
            step = f"step {self.step} · " if self.step else ""
            return Content.assemble((step, FAINT), (label or "failed", "$error")), "$error"
        if outcome.diff:
            return diff_size(parse_diff(outcome.diff)), "$success"
        if self.action.kind == "read" and (self.action.path or outcome.image):
            label = "image" if outcome.image else plural(len(outcome.output.splitlines()), "line")
        return Content.styled(label, FAINT), "$success"

    def _heading(self, status: Content, width: int) -> list[ScreenRow]:
        if self.by_user:
            status = Content.styled("you · ", FAINT) + status
        elif self.outcome and self.outcome.ran_outside:
            status = Content.styled("outside the sandbox · ", "$warning") + status
        text = action_heading(self.action, None if self.unfolded else (FOLDED_COMMAND + 2) * width)
        first, *rest = wrap(text, width - status.cell_length - 2)
        if len(rest) > FOLDED_COMMAND and not self.unfolded:
            rest = [*rest[: FOLDED_COMMAND - 1], fold_hint("rest of the command")]
        return [first._replace(suffix=status), *rest]

    def _output(self, width: int) -> list[ScreenRow]:
        outcome = self.outcome
        output = printable(outcome.output if outcome else self.live).strip("\n").rstrip()
        if not output:
            return []
        if outcome is None:
            return self._output_tail(output, width)
        if self.unfolded:
            text = Content.styled(clip(output, UNFOLDED_CHARACTERS), MUTED)
            return wrap(text, width, words=False)
        file_access_succeeded = outcome.ok and self.action.path
        if file_access_succeeded or not outcome.ran:  # The status already says enough.
            return []
        return self._output_tail(output, width)

    def _output_tail(self, output: str, width: int) -> list[ScreenRow]:
        """Return the last lines of the output, with a hint if any text is hidden."""
        folded_limit = FOLDED_USER_OUTPUT if self.by_user else FOLDED_OUTPUT
        limit = LIVE_LINES if self.unfolded else folded_limit
        lines = output.split("\n")
        shown = lines if len(lines) <= limit + 1 else lines[-limit:]
        rows = [
            ScreenRow(truncate(Content.styled(line[: 2 * width], MUTED), width))
            for line in shown[:-1]
        ]
        # The last line often holds the error message, so it is wrapped instead of truncated.
        last = wrap(Content.styled(shown[-1][: (FOLDED_LAST_LINE + 1) * width], MUTED), width)
        rows += last[:FOLDED_LAST_LINE]
        if len(shown) < len(lines):
            count = len(lines) - limit
            hidden = plural(count, "earlier line") if self.outcome else "earlier lines"
            return [fold_hint(hidden), *rows]
        return [*rows, fold_hint("more")] if len(last) > FOLDED_LAST_LINE else rows

    def _diff(self, diff: str, width: int) -> list[ScreenRow]:
        lines = parse_diff(diff)
        if self.unfolded:
            return diff_rows(list(lines), width)
        shown = [line._replace(text=line.text[: 20 * width]) for line in islice(lines, FOLDED_DIFF)]
        rows, more = diff_rows(shown, width), sum(1 for _ in lines)
        if more or len(rows) > 2 * FOLDED_DIFF:
            mark = fold_hint(plural(more, "more line") if more else "more")
            return [*rows[: 2 * FOLDED_DIFF], mark]
        return rows


@dataclass(eq=False)
class CodeEntry(PagerEntry):
    """Text that is always shown in full, such as a command that needs approval."""

    text: Content

    def rows(self, width: int) -> list[ScreenRow]:
        return wrap(self.text, width, words=False, background="on $panel 60%")
