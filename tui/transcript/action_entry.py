"""An action in the transcript: what it is, how it ended, and its output or diff."""

from dataclasses import dataclass
from itertools import islice

from textual.content import Content

from remind.core.actions import Action, Outcome
from remind.core.text import clip, plural, printable
from remind.tui.transcript.diffs import diff_lines, diff_rows, diff_size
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

LIVE_CHARACTERS = 20_000  # Of a running command's output, the last that are kept to show.
LIVE_LINES = 200
FOLDED_COMMAND, FOLDED_OUTPUT, FOLDED_DIFF = 4, 5, 16
ENDINGS = {
    "timeout": ("timed out", "$error"),
    "input": ("wanted input", "$error"),
    "blocked": ("blocked by the sandbox", "$error"),
    "background": ("in the background", "$secondary"),
    "interrupted": ("interrupted", "$warning"),
    "held": ("not run", "$warning"),
    "refused": ("refused", "$warning"),
    "skipped": ("skipped", FAINT),
}


def highlight_command(command: str) -> Content:
    text = escape_invisible(command)
    return text if text.spans else highlight_code(command, "bash")


def heading(action: Action, limit: int | None = None) -> Content:
    """The action in words; with `limit`, only that many characters of it."""
    verb, _, rest = str(action).partition(" ")
    text = (
        highlight_command(rest[:limit]) if action.tool == "bash" else escape_invisible(rest[:limit])
    )
    return escape_invisible(verb, "bold $secondary") + " " + text


@dataclass(eq=False)
class ActionEntry(PagerEntry):
    action: Action
    outcome: Outcome | None = None  # None while it runs.
    by_user: bool = False
    live: str = ""

    def add_output(self, text: str) -> None:
        self.live = (self.live + text)[-LIVE_CHARACTERS:]

    def rows(self, width: int) -> list[ScreenRow]:
        status, colour = self._status()
        mark = "○" if self.outcome and not self.outcome.ran else "●"
        bar = Content.styled("│ ", "$foreground 20%")
        diff = self.outcome and self.outcome.diff
        body = self._diff(diff, width - 2) if diff else indent(self._output(width - 4), bar, bar)
        return indent(self._heading(status, width - 2) + body, Content.styled(f"{mark} ", colour))

    def _status(self) -> tuple[Content, str]:
        outcome = self.outcome
        if outcome is None:
            return Content.styled("running", "$primary"), "$primary"
        if outcome.ending in ENDINGS:
            return Content.styled(*ENDINGS[outcome.ending]), ENDINGS[outcome.ending][1]
        words = f"exit {outcome.exit_code}" if self.action.tool == "bash" else ""
        if not outcome.ok:
            step = f"step {self.step} · " if self.step else ""
            return Content.assemble((step, FAINT), (words or "failed", "$error")), "$error"
        if outcome.diff:
            return diff_size(diff_lines(outcome.diff)), "$success"
        if self.action.tool == "read_file":
            words = "image" if outcome.image else plural(len(outcome.output.splitlines()), "line")
        return Content.styled(words, FAINT), "$success"

    def _heading(self, status: Content, width: int) -> list[ScreenRow]:
        if self.by_user:
            status = Content.styled("you · ", FAINT) + status
        text = heading(self.action, None if self.unfolded else (FOLDED_COMMAND + 2) * width)
        first, *rest = wrap(text, width - status.cell_length - 2)
        if len(rest) > FOLDED_COMMAND and not self.unfolded:
            rest = [*rest[: FOLDED_COMMAND - 1], fold_hint("more of it")]
        return [first._replace(suffix=status), *rest]

    def _output(self, width: int) -> list[ScreenRow]:
        outcome = self.outcome
        output = printable(outcome.output if outcome else self.live).strip("\n").rstrip()
        quiet = outcome and (not outcome.ran or (outcome.ok and self.action.path))
        if not output or (quiet and not self.unfolded):
            return []
        if self.unfolded and outcome:
            return wrap(Content.styled(clip(output, 200_000), MUTED), width, words=False)
        keep = LIVE_LINES if self.unfolded else FOLDED_OUTPUT * (4 if self.by_user else 1)
        lines = output.split("\n")
        shown = lines if len(lines) <= keep + 1 else lines[-keep:]
        rows = [
            ScreenRow(truncate(Content.styled(line[: 2 * width], MUTED), width))
            for line in shown[:-1]
        ]
        last = wrap(Content.styled(shown[-1][: 4 * width], MUTED), width)  # It often says why.
        rows += last[:3]
        if len(shown) < len(lines):
            earlier = plural(len(lines) - keep, "earlier line") if outcome else "earlier lines"
            return [fold_hint(earlier), *rows]
        return [*rows, fold_hint("more")] if len(last) > 3 else rows

    def _diff(self, diff: str, width: int) -> list[ScreenRow]:
        lines = diff_lines(diff)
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
    """Text that must be seen exactly: nothing is folded, and no character is hidden."""

    text: Content

    def rows(self, width: int) -> list[ScreenRow]:
        return wrap(self.text, width, words=False, background="on $panel 60%")
