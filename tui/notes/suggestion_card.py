"""The top of the notes pane: one suggested rule at a time, with its evidence and its keys."""

from collections.abc import Sequence

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from remind.core.text import one_line
from remind.memory.suggestions.suggestion import Suggestion
from remind.tui.notes.fields import NoteField
from remind.tui.notes.note_list import join_with_dots
from remind.tui.notes.virtual_list import hanging_indent
from remind.tui.transcript.rows import MUTED

COLOUR = "$text-accent"
KEY_HINTS = (("a", "accept"), ("A", "all repos"), ("w", "reword"), ("x", "dismiss"))
MAX_TEXT_LINES = 4
MAX_TEXT_LINES_IN_FOCUS = 12
QUOTES_SHOWN = 3
ROWS_PER_QUOTE = 12  # The screen has one quote for this many rows, so that notes stay visible.


class SuggestionCard(Widget):
    """Never takes the focus: the pane has the keys. It is hidden while no suggestion waits."""

    DEFAULT_CSS = """
    SuggestionCard {
        display: none; height: auto; padding: 0 1; margin-bottom: 1; background: $accent 8%;
        text-wrap: nowrap; text-overflow: clip;
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.suggestions: Sequence[Suggestion] = ()
        self._index = 0
        self._has_keys = False

    @property
    def shown(self) -> Suggestion | None:
        return self.suggestions[self._index] if self.suggestions else None

    def show(self, suggestions: Sequence[Suggestion]) -> None:
        """Replace the list. The card stays on its suggestion, so a key cannot answer another."""
        if suggestions == self.suggestions:
            return
        ids, current = [each.id for each in suggestions], self.shown.id if self.shown else ""
        self._index = ids.index(current) if current in ids else self._index % max(len(ids), 1)
        self.suggestions, self.display = suggestions, bool(suggestions)
        self.refresh(layout=True)

    def show_first_not_in(self, earlier: Sequence[Suggestion]) -> None:
        added = (index for index, each in enumerate(self.suggestions) if each not in earlier)
        self._index = next(added, self._index)

    def show_next(self) -> None:
        self._index = (self._index + 1) % len(self.suggestions)
        self.refresh(layout=True)

    def set_has_keys(self, has_keys: bool) -> None:
        """Say whether the pane has the focus, and thus whether the keys work."""
        self._has_keys = has_keys
        if self.suggestions:
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        if not (suggestion := self.shown) or width < 8:
            return []

        def paragraph(mark: str, text: str, style: str, max_lines: int) -> list[Content]:
            content = Content.styled(one_line(text, 1_000), style)
            return hanging_indent(Content.styled(mark, COLOUR), content, width, max_lines)

        text_lines = MAX_TEXT_LINES_IN_FOCUS if self._has_keys else MAX_TEXT_LINES
        lines = [self._heading(width), *paragraph("◈ ", suggestion.rule.text, "bold", text_lines)]
        lines += paragraph("  ", f"Shown {suggestion.rule.moment}", COLOUR, text_lines)
        lines += paragraph("  ", suggestion.reason, "", 2)
        for quote in suggestion.quotes[: min(self.app.size.height // ROWS_PER_QUOTE, QUOTES_SHOWN)]:
            lines += paragraph("  ", f"“{one_line(quote, width - 4)}”", f"italic {MUTED}", 1)
        return lines + self._key_lines(width)

    def _heading(self, width: int) -> Content:
        title, count = "SUGGESTED RULE", len(self.suggestions)
        position = f" {self._index + 1} of {count}" if count > 1 else ""
        rule = "─" * (width - len(title) - len(position) - 1)
        return Content.assemble(
            (title, f"bold {COLOUR}"), (f" {rule}", "$foreground 15%"), (position, MUTED)
        )

    def _key_lines(self, width: int) -> list[Content]:
        hints = [*KEY_HINTS, ("s", "next")] if len(self.suggestions) > 1 else [*KEY_HINTS]
        if not self._has_keys:
            hints = [("ctrl+n", "to answer")]
        lines = join_with_dots([(f"{key} {action}", MUTED) for key, action in hints], width)
        key_pattern = r"(?<=  |· )\S+"
        return [line.highlight_regex(key_pattern, style=f"bold {COLOUR}") for line in lines]


class SuggestionEditor(NoteField):
    """Rewords a suggestion, which is accepted when the text is saved."""

    BORDER_TITLE = "reword"
    BORDER_SUBTITLE = "⏎ accept"

    def __init__(self, suggestion: Suggestion) -> None:
        super().__init__(suggestion.rule.text)
        self.suggestion_id = suggestion.id
