"""The notes pane: a live list of the notes, with keys to add, edit and delete them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.memory.database import StoreError
from remind.memory.events import MemoryEvent
from remind.memory.note import Note, NoteScope
from remind.memory.notes import Notes
from remind.memory.suggestions.store import Suggestions
from remind.tui.notes.editor import EditorField, NoteEditor
from remind.tui.notes.edits import NoteEdits
from remind.tui.notes.fields import FilterField, NoteField, wait_for_messages
from remind.tui.notes.memory_status import MemoryAgentStatus
from remind.tui.notes.note_list import NoteList, sort_notes
from remind.tui.notes.suggestion_card import SuggestionCard, SuggestionEditor

if TYPE_CHECKING:
    from remind.tui.notes.draft_file import NotesDraftFile

POLL_SECONDS = 0.4
STORE_ERRORS = (RemindError, OSError)
KEYS = (
    ("n", "new", "new"),
    ("e,enter", "edit", "edit"),
    ("d,delete", "delete", "delete"),
    ("u", "undo", "undo"),
    ("space", "tick", "tick"),
    ("p", "toggle_flag('pinned')", "pin"),
    ("m", "toggle_flag('muted')", "mute"),
    ("S", "toggle_flag('auto_accept')", "auto-accept"),
    ("slash", "filter", "filter"),
    ("g", "go_to_step", "step"),
    ("r", "reviews", "reviews"),
    ("E", "edit_all", "$EDITOR"),
    ("enter", "submit", "done"),
    ("escape", "escape", "close"),
)
SUGGESTION_KEYS = (  # The card shows these, so the footer does not.
    ("a", "accept_suggestion('repo')"),
    ("A", "accept_suggestion('user')"),
    ("w", "reword_suggestion"),
    ("x", "dismiss_suggestion"),
    ("s", "next_suggestion"),
)


class NotesPane(Widget):
    DEFAULT_CSS = """
    NotesPane {
        layout: vertical; border: round $border-blurred;
        border-title-color: $text-muted; border-subtitle-color: $text-muted;
        &:focus-within { border: round $border; border-title-color: $text-primary; }
    }
    """
    BORDER_TITLE = "notes"
    # Priority bindings run before the next key is routed, so typed-ahead text reaches the field.
    BINDINGS = [
        *(Binding(*key, priority=True) for key in KEYS),
        *(Binding(*key, show=False, priority=True) for key in SUGGESTION_KEYS),
    ]

    @dataclass
    class StepChosen(Message):
        """Posted when the user asks for the step that created a note."""

        session: str
        step: int

    class ReviewsRequested(Message):
        """Posted when the user asks for the memory agent's reviews."""

    def __init__(self, notes: Notes, session: str, *, agent: bool = True) -> None:
        """`agent` says whether the memory agent is on."""
        super().__init__()
        self.card, self.list, self.status = SuggestionCard(), NoteList(), MemoryAgentStatus()
        self.attach(notes, session, agent=agent)

    def attach(self, notes: Notes, session: str, *, agent: bool = True) -> None:
        """Switch to another session's notes. The next poll loads them in the background."""
        self.notes, self.session = notes, session
        self.list.all_notes = None
        self.status.reset(on=agent)
        self._revision: int | None = None
        self._edits = NoteEdits(notes, session)
        self._draft_file: NotesDraftFile | None = None

    def show(self, event: MemoryEvent) -> None:
        self.status.show(event)

    @property
    def typing(self) -> bool:
        return isinstance(self.screen.focused, NoteField)

    def escape(self) -> bool:
        """Close an editor, or else the filter. Return whether either was open."""
        if field := self._editor() or self._field(FilterField):
            self._close(field)
        return field is not None

    def focus(self, scroll_visible: bool = True) -> "NotesPane":
        self.screen.set_focus(self._editor() or self.list, scroll_visible)
        return self

    def compose(self) -> ComposeResult:
        yield self.card
        yield self.list
        yield self.status

    def on_mount(self) -> None:
        self._poller = asyncio.create_task(self._poll_store())
        self.set_interval(30, self.list.refresh)  # Keeps the notes' ages current.

    def on_descendant_focus(self) -> None:
        self.card.set_has_keys(self.list.has_focus)

    def on_descendant_blur(self) -> None:
        self.card.set_has_keys(self.list.has_focus)

    def on_unmount(self) -> None:
        self._poller.cancel()

    async def _poll_store(self) -> None:
        """Reload the notes whenever any process changes the store, without blocking the UI."""
        while True:
            try:
                await self._reload()
            except STORE_ERRORS as error:
                self.status.show_store_error(str(error))
            else:
                self.status.show_store_error(" ".join(self.notes.db.notices))
            await asyncio.sleep(POLL_SECONDS)

    async def _reload(self) -> None:
        edits, all_notes = self._edits, self.list.all_notes
        await asyncio.to_thread(self._refresh_user_notes)
        if (revision := await asyncio.to_thread(self.notes.revision)) != self._revision:
            notes, changed = await asyncio.to_thread(
                read_notes, edits.notes, edits.session, all_notes
            )
            suggestions = await asyncio.to_thread(Suggestions(edits.notes).shortlist)
            # Otherwise the result is outdated.
            if edits is self._edits and all_notes is self.list.all_notes:
                self._revision = revision
                self.list.show(notes, changed)
                self.card.show(suggestions)

    def _refresh_user_notes(self) -> None:
        with suppress(StoreError):  # The session reports it. The repository's notes still load.
            self.notes.refresh()

    def _change(self, change: Callable[[], str | None]) -> bool:
        """Run `change` and display the note whose id it returns, or the error. Return success."""
        try:
            if id := change():
                self.list.put(id, self.notes.get(id))
                self.card.show(Suggestions(self.notes).shortlist())
        except STORE_ERRORS as error:
            self.notify(one_line(str(error), 500), severity="error", timeout=10, markup=False)
            return False
        return True

    def _field(self, kind: type[NoteField]) -> NoteField | None:
        return next((w for w in self.children if isinstance(w, kind) and w.display), None)

    def _editor(self) -> NoteField | None:
        return self._field(NoteEditor) or self._field(SuggestionEditor)

    def _focused_field(self) -> NoteField | None:
        """Return the field that has the focus. A row of the note editor stands for the editor."""
        focused = self.screen.focused
        if isinstance(focused, EditorField):
            return focused.editor
        return focused if isinstance(focused, NoteField) else None

    def _close(self, field: NoteField) -> None:
        if self._focused_field() is field:
            self.screen.set_focus(self.list)
        if isinstance(field, FilterField):
            self.list.apply_filter("")
            self.list.select(self.list.cursor)
        field.display = False
        field.remove()

    def _open(self, kind: type[NoteField], make: Callable[[], NoteField]) -> None:
        """Focus the field of this type, creating it with `make` if it is not already open."""
        if not (field := self._field(kind)):
            self.mount(field := make(), before=self.list if kind is FilterField else self.status)
        self.screen.set_focus(field)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        note = self.list.selected
        if action == "escape":
            return self._field(NoteField) is not None
        if action == "submit":
            return self.typing
        if action.endswith("_suggestion"):
            return self.card.shown is not None and not self.typing
        applies = {
            "edit": note,
            "delete": note,
            "toggle_flag": note,
            "undo": self._edits.undo_stack,
            "tick": note and note.kind == "todo",
            "go_to_step": note and note.step,
        }
        return bool(applies.get(action, True)) and not self.typing

    def on_virtual_list_moved(self) -> None:
        shown, total = len(self.list.items), len(self.list.all_notes or ())
        count = f"{total:,}" if total else ""
        if shown < total:
            count = f"{shown:,} of {count}"
        if (self.border_subtitle or "") != count:
            self.border_subtitle = count  # Setting it repaints the whole pane.
        if self.list.has_focus:
            self.refresh_bindings()

    def on_text_area_changed(self, event: NoteField.Changed) -> None:
        event.stop()
        if isinstance(event.text_area, FilterField) and event.text_area.display:
            self.list.apply_filter(event.text_area.text)

    async def action_submit(self) -> None:
        field = self._focused_field()
        assert field and self.screen.focused
        await wait_for_messages(self.screen.focused)
        text = field.text.strip()
        if not text:
            self._close(field)
        elif isinstance(field, SuggestionEditor):
            if self._change(partial(self._edits.accept, field.suggestion_id, "repo", text)):
                self._close(field)
        elif not isinstance(field, NoteEditor):
            self.list.apply_filter(text)
            self.screen.set_focus(self.list)
            self.list.select(self.list.cursor)
        elif field.validate() and self._change(
            partial(self._edits.save, field.values(), field.note)
        ):
            self._close(field)

    def action_new(self) -> None:
        self._open(NoteEditor, NoteEditor)

    def action_edit(self) -> None:
        self._open(NoteEditor, lambda: NoteEditor(self.list.selected))

    def action_filter(self) -> None:
        self._open(FilterField, FilterField)

    def action_escape(self) -> None:
        self.escape()

    def action_delete(self) -> None:
        if (note := self.list.selected) and self._change(partial(self._edits.remove, note)):
            self.notify(
                f"Deleted “{one_line(note.text, 60)}”. Press u to undo.", timeout=3, markup=False
            )

    def action_undo(self) -> None:
        self.app.clear_notifications()  # Remove any "Deleted" notification.
        earlier = self.card.suggestions
        self._change(self._edits.undo)
        self.card.show_first_not_in(earlier)

    def action_toggle_flag(self, flag: str) -> None:
        if note := self.list.selected:
            self._change(lambda: self._edits.update(note, **{flag: not getattr(note, flag)}))

    def action_tick(self) -> None:
        if note := self.list.selected:
            status = "open" if note.status == "done" else "done"
            self._change(lambda: self._edits.update(note, status=status))

    def action_accept_suggestion(self, scope: NoteScope) -> None:
        if suggestion := self.card.shown:
            self._change(partial(self._edits.accept, suggestion.id, scope))

    def action_reword_suggestion(self) -> None:
        if suggestion := self.card.shown:
            self._open(SuggestionEditor, partial(SuggestionEditor, suggestion))

    def action_dismiss_suggestion(self) -> None:
        if (shown := self.card.shown) and self._change(partial(self._edits.dismiss, shown.id)):
            text = one_line(shown.rule.text, 60)
            self.notify(f"Dismissed “{text}”. Press u to undo.", timeout=3, markup=False)

    def action_next_suggestion(self) -> None:
        self.card.show_next()

    def action_go_to_step(self) -> None:
        if (note := self.list.selected) and note.step:
            self.post_message(self.StepChosen(note.session, note.step))

    def action_reviews(self) -> None:
        self.post_message(self.ReviewsRequested())

    def action_edit_all(self) -> None:
        self.edit_all()

    def edit_all(self) -> None:
        """Open all notes in the external editor, or reopen edits that could not be applied."""
        self._change(self._edit_in_editor)

    def _edit_in_editor(self) -> None:
        from remind.tui.editor import run_editor
        from remind.tui.notes.draft_file import NotesDraftFile

        if not (self._draft_file and self._draft_file.path.exists()):
            self._draft_file = NotesDraftFile.create(self.notes.list(self.session))
        status = run_editor(self.app, self._draft_file.path)
        self._draft_file.apply(self.notes, status)


def read_notes(
    notes: Notes, session: str, previous: dict[str, Note] | None
) -> tuple[dict[str, Note], set[str]]:
    """Return the notes in display order, and the ids of those that differ from `previous`."""
    current = sort_notes(notes.list(session))
    if previous is None:
        return current, set()
    return current, {id for id, note in current.items() if previous.get(id) != note}
