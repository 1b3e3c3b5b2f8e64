"""The note editor: a note's text and kind, and below them its moments, conditions and scope."""

from typing import Any

from textual import events
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Label, Static

from remind.memory import moments
from remind.memory.note import Note, NoteKind
from remind.tui.notes.fields import NoteField, wait_for_messages
from remind.tui.notes.note_list import KIND_STYLES

# Failures are recorded from actions, so the user cannot create one by typing. The first kind is
# the default: what the user types should hold at every turn.
EDITABLE_KINDS: tuple[NoteKind, ...] = (
    "preference",
    "requirement",
    "todo",
    "fact",
    "environment",
    "fix",
)
# Each row's field of the note, its label, and an example. A row without an example is a check box.
ROWS = (
    ("on_command", "before command", "git push"),
    ("on_path", "before editing", "gen/*"),
    ("on_finish", "at end of turn", ""),
    ("unless_changed", "unless changed", "docs/*"),
    ("unless_ran", "unless passed", "make test"),
    ("scope", "in all repos", ""),
)
CHECKED, UNCHECKED = "☑ yes", "☐ no"


class EditorField(NoteField):
    """One input of an editor. ↓ and ↑ move to its neighbours from its last and first line."""

    BINDINGS = [
        Binding("down", "move(1)", "next field", priority=True),
        Binding("up", "move(-1)", show=False, priority=True),
    ]
    editor: "NoteEditor"

    async def action_move(self, by: int) -> None:
        await wait_for_messages(self)
        if by > 0 and not self.navigator.is_last_wrapped_line(self.cursor_location):
            self.action_cursor_down()
        elif by < 0 and not self.navigator.is_first_wrapped_line(self.cursor_location):
            self.action_cursor_up()
        else:
            self.editor.focus_neighbour(self, by)


class RowField(EditorField):
    DEFAULT_CSS = """
    RowField, RowField:focus { width: 1fr; min-height: 1; max-height: 4; padding: 0; border: none; }
    """
    BINDINGS = [
        Binding("tab", "step(1)", show=False, priority=True),
        Binding("shift+tab", "step(-1)", show=False, priority=True),
    ]

    async def action_step(self, by: int) -> None:
        await wait_for_messages(self)
        self.editor.focus_neighbour(self, by)


class CheckField(RowField):
    BINDINGS = [Binding("space", "check", "tick", priority=True)]

    def __init__(self, checked: bool) -> None:
        super().__init__(CHECKED if checked else UNCHECKED)
        self.read_only, self.show_cursor = True, False

    def action_check(self) -> None:
        self.text = UNCHECKED if self.text == CHECKED else CHECKED

    def on_click(self) -> None:
        self.action_check()

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()


class EditorRows(VerticalScroll, can_focus=False, inherit_bindings=False):
    DEFAULT_CSS = """
    EditorRows {
        height: auto; max-height: 55%; padding: 0 1; scrollbar-size: 0 0;
        Horizontal { height: auto; }
        & > Static { display: none; color: $text-error; }
        Label { width: 15; color: $text-muted; }
        Horizontal:focus-within Label { color: $text-accent; text-style: bold; }
    }
    """


class NoteEditor(EditorField):
    """Edits a new or existing note. Changes in the store do not affect what is being typed.

    Its rows are mounted and removed with it, as its next sibling.
    """

    BINDINGS = [
        Binding("tab", "kind(1)", "kind", priority=True),
        Binding("shift+tab", "kind(-1)", "kind", show=False, priority=True),
    ]

    def __init__(self, note: Note | None = None) -> None:
        super().__init__(note.text if note else "", "What should be remembered?")
        self.note, self.editor = note, self
        self.kind: NoteKind = note.kind if note else EDITABLE_KINDS[0]
        self.row_fields = {name: _row_field(note, name, example) for name, _, example in ROWS}
        for field in self.row_fields.values():
            field.editor = self
        self._error = Static(markup=False)
        self._rows = EditorRows(
            *(Horizontal(Label(label), self.row_fields[name]) for name, label, _ in ROWS),
            self._error,
        )
        self._update_border()

    async def on_mount(self) -> None:  # type: ignore[override]  # Textual calls both handlers.
        await self.query_ancestor(Widget).mount(self._rows, after=self)

    def on_unmount(self) -> None:
        self._rows.remove()

    def values(self) -> dict[str, Any]:
        """Return the fields of the note, as they have been entered."""
        values: dict[str, Any] = {
            name: field.text == CHECKED if isinstance(field, CheckField) else field.text.strip()
            for name, field in self.row_fields.items()
        }
        local_scope = "task" if self.note and self.note.scope == "task" else "repo"
        scope = "user" if values["scope"] else local_scope
        return values | {"text": self.text.strip(), "kind": self.kind, "scope": scope}

    def validate(self) -> bool:
        """Return whether the entries can be saved. If not, focus one and say what is wrong.

        A notification would cover the rows.
        """
        for name, message in moments.errors(self.values()).items():
            if not self.note or self.row_fields[name].text != getattr(self.note, name):
                self._error.update(message)
                self._error.display = True
                row = self.row_fields[name].query_ancestor(Horizontal)
                self._rows.move_child(self._error, after=row)
                self.screen.set_focus(self.row_fields[name])
                return False
        return True

    def focus_neighbour(self, field: EditorField, by: int) -> None:
        fields = [self, *self.row_fields.values()]
        self.screen.set_focus(fields[(fields.index(field) + by) % len(fields)])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "kind" or self.kind in EDITABLE_KINDS

    def action_kind(self, by: int) -> None:
        self.kind = EDITABLE_KINDS[(EDITABLE_KINDS.index(self.kind) + by) % len(EDITABLE_KINDS)]
        self._update_border()

    def _update_border(self) -> None:
        style = KIND_STYLES[self.kind]
        verb = "edit" if self.note else "new"
        self.border_title = Content.styled(
            f"{style.mark} {verb} {self.kind}", f"bold {style.colour}"
        )
        kind_hint = "tab kind · " if self.kind in EDITABLE_KINDS else ""
        self.border_subtitle = f"{kind_hint}↓ when"


def _row_field(note: Note | None, name: str, example: str) -> RowField:
    value = getattr(note, name) if note else ""
    if example:
        return RowField(value, example)
    return CheckField(value == "user" if name == "scope" else bool(value))
