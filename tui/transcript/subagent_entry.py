"""The transcript entry for a sub-agent, which contains a transcript of its own."""

from dataclasses import dataclass, field

from textual.content import Content

from remind.core.actions import Action, Outcome
from remind.core.text import plural, printable
from remind.tui.transcript.action_entry import ENDING_LABELS, ActionEntry, action_heading
from remind.tui.transcript.entries import fold_hint, folded_rows
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import FAINT, MUTED, ScreenRow, indent, wrap

FOLDED_ACTIONS, FOLDED_REPORT_ROWS = 3, 3
MIN_WIDTH_FOR_COUNT = 60


@dataclass(eq=False)
class SubagentEntry(PagerEntry):
    """When folded, it shows the latest actions while it runs, and then the start of its report."""

    action: Action
    outcome: Outcome | None = None  # None while it runs.
    entries: list[PagerEntry] = field(default_factory=list)

    def add(self, entry: PagerEntry) -> None:
        self.entries.append(entry)

    def discard(self, entry: PagerEntry) -> None:
        self.entries.remove(entry)

    def redraw(self, entry: PagerEntry | None = None) -> None:
        """Do nothing: the nested entries are laid out again whenever this entry is."""

    def rows(self, width: int) -> list[ScreenRow]:
        actions = [entry for entry in self.entries if isinstance(entry, ActionEntry)]
        label, colour = self._status()
        count = f"{plural(len(actions), 'action')} · " if width >= MIN_WIDTH_FOR_COUNT else ""
        status = Content.assemble((count, FAINT), (label, colour))
        first, *rest = wrap(action_heading(self.action), width - status.cell_length - 4)
        bar = Content.styled("│ ", "$foreground 20%")
        body = indent(self._body(actions, width - 4), bar, bar)
        heading = [first._replace(suffix=status), *rest]
        return indent(heading + body, Content.styled("◆ ", colour))

    def _status(self) -> tuple[str, str]:
        """Return the status text and its colour."""
        if self.outcome is None:
            return "running", "$primary"
        ended = ("done", "$success") if self.outcome.ok else ("failed", "$error")
        return ENDING_LABELS.get(self.outcome.ending, ended)

    def _body(self, actions: list[ActionEntry], width: int) -> list[ScreenRow]:
        if self.unfolded and self.entries:
            return self._transcript(width)
        if self.outcome:
            report = printable(self.outcome.output).strip()
            return folded_rows(report, MUTED, width, FOLDED_REPORT_ROWS) if report else []
        earlier = len(actions) - FOLDED_ACTIONS
        hint = [fold_hint(plural(earlier, "earlier action"))] if earlier > 0 else []
        return hint + [action.rows(width)[0] for action in actions[-FOLDED_ACTIONS:]]

    def _transcript(self, width: int) -> list[ScreenRow]:
        rows: list[ScreenRow] = []
        for entry in self.entries:
            rows += [ScreenRow()] if rows and entry.spaced else []
            rows += entry.rows(width)
        return rows
