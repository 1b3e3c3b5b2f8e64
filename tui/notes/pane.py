"""The notes pane: what memory holds, live, and the keys that change it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.memory.events import MemoryEvent
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.tui.notes.edits import NoteEdits
from remind.tui.notes.fields import FilterField, NoteEditor, NoteField, wait_for_messages
from remind.tui.notes.memory_status import MemoryAgentStatus
from remind.tui.notes.note_list import NoteList, sort_notes

if TYPE_CHECKING:
    from remind.tui.notes.draft_file import NotesDraftFile

POLL_SECONDS = 0.4
FAULTS = (RemindError, OSError)
KEYS = (
    ("n", "new", "new"),
    ("e,enter", "edit", "edit"),
    ("d,delete", "delete", "delete"),
    ("u", "undo", "undo"),
    ("space", "tick", "tick"),
    ("p", "flip('pinned')", "pin"),
    ("m", "flip('muted')", "mute"),
    ("slash", "filter", "filter"),
    ("g", "go", "step"),
    ("r", "reviews", "reviews"),
    ("E", "edit_all", "$EDITOR"),
    ("enter", "submit", "done"),
    ("escape", "escape", "close"),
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
    # With priority, each key acts before the next is routed, so typing ahead lands in the field.
    BINDINGS = [Binding(*key, priority=True) for key in KEYS]

    @dataclass
    class StepChosen(Message):
        """The user wants to see the step that a note came from."""

        session: str
        step: int

    class ReviewsRequested(Message):
        """The user wants to see the memory agent's reviews."""

    def __init__(self, notes: Notes, session: str, *, agent: bool = True) -> None:
        """`agent` says whether the memory agent is on."""
        super().__init__()
        self.list, self.status = NoteList(), MemoryAgentStatus()
        self.attach(notes, session, agent=agent)

    def attach(self, notes: Notes, session: str, *, agent: bool = True) -> None:
        """Show another session's notes. They are read off the app's thread."""
        self.notes, self.session = notes, session
        self.list.known = None
        self.status.reset(on=agent)
        self._revision: int | None = None
        self._edits = NoteEdits(notes, session)
        self._sheet: NotesDraftFile | None = None

    def show(self, event: MemoryEvent) -> None:
        self.status.show(event)

    @property
    def typing(self) -> bool:
        return isinstance(self.screen.focused, NoteField)

    def escape(self) -> bool:
        """Close the note being typed, or else the filter; say whether there was one."""
        if field := self._field(NoteEditor) or self._field(FilterField):
            self._close(field)
        return field is not None

    def focus(self, scroll_visible: bool = True) -> "NotesPane":
        self.screen.set_focus(self._field(NoteEditor) or self.list, scroll_visible)
        return self

    def compose(self) -> ComposeResult:
        yield self.list
        yield self.status

    def on_mount(self) -> None:
        self._watcher = asyncio.create_task(self._follow())
        self.set_interval(30, self.list.refresh)  # Ages move on.

    def on_unmount(self) -> None:
        self._watcher.cancel()

    async def _follow(self) -> None:
        """Keep up with the store, whichever process changes it, without ever waiting on it."""
        while True:
            try:
                await self._catch_up()
            except FAULTS as error:
                self.status.show_store_error(str(error))
            else:
                self.status.show_store_error(" ".join(self.notes.db.notices))
            await asyncio.sleep(POLL_SECONDS)

    async def _catch_up(self) -> None:
        edits, known = self._edits, self.list.known
        if (revision := await asyncio.to_thread(self.notes.revision)) != self._revision:
            notes, changed = await asyncio.to_thread(read, edits.notes, edits.session, known)
            if edits is self._edits and known is self.list.known:  # Else what was read is old.
                self._revision = revision
                self.list.take(notes, changed)

    def _change(self, change: Callable[[], str | None]) -> bool:
        """Make a change and show its note at once, or else say why it could not be made."""
        try:
            if id := change():
                self.list.put(id, self.notes.get(id))
        except FAULTS as error:
            self.notify(one_line(str(error), 500), severity="error", timeout=10, markup=False)
            return False
        return True

    def _field(self, kind: type[NoteField]) -> NoteField | None:
        return next((w for w in self.children if isinstance(w, kind) and w.display), None)

    def _close(self, field: NoteField) -> None:
        if self.screen.focused is field:
            self.screen.set_focus(self.list)
        if isinstance(field, FilterField):
            self.list.apply_filter("")
            self.list.select(self.list.cursor)
        field.display = False
        field.remove()

    def _open(self, kind: type[NoteField], make: Callable[[], NoteField]) -> None:
        """Go to the field of this kind. One that is open already keeps its text."""
        if not (field := self._field(kind)):
            self.mount(field := make(), before=self.list if kind is FilterField else self.status)
        self.screen.set_focus(field)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        note = self.list.selected
        if action == "escape":
            return self._field(NoteField) is not None
        if action == "submit":
            return self.typing
        applies = {
            "edit": note,
            "delete": note,
            "flip": note,
            "undo": self._edits.undos,
            "tick": note and note.kind == "todo",
            "go": note and note.step,
        }
        return bool(applies.get(action, True)) and not self.typing

    def on_virtual_list_moved(self) -> None:
        shown, known = len(self.list.items), len(self.list.known or ())
        count = f"{shown:,} of {known:,}" if shown < known else f"{known:,}"
        if (self.border_subtitle or "") != (count := count if known else ""):
            self.border_subtitle = count  # Setting it repaints the whole pane.
        if self.list.has_focus:
            self.refresh_bindings()

    def on_text_area_changed(self, event: NoteField.Changed) -> None:
        event.stop()
        if isinstance(event.text_area, FilterField) and event.text_area.display:
            self.list.apply_filter(event.text_area.text)

    async def action_submit(self) -> None:
        field = self.screen.focused
        assert isinstance(field, NoteField)
        await wait_for_messages(field)
        text = field.text.strip()
        if not text:
            self._close(field)
        elif not isinstance(field, NoteEditor):
            self.list.apply_filter(text)
            self.screen.set_focus(self.list)
            self.list.select(self.list.cursor)
        elif self._change(lambda: self._edits.write(text, field.kind, field.note)):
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
            self.notify(f"Deleted “{one_line(note.text, 60)}”; u undoes.", timeout=3, markup=False)

    def action_undo(self) -> None:
        self.app.clear_notifications()  # One may still say that the note is deleted.
        self._change(self._edits.undo)

    def action_flip(self, mark: str) -> None:
        if note := self.list.selected:
            self._change(lambda: self._edits.update(note, **{mark: not getattr(note, mark)}))

    def action_tick(self) -> None:
        if note := self.list.selected:
            status = "open" if note.status == "done" else "done"
            self._change(lambda: self._edits.update(note, status=status))

    def action_go(self) -> None:
        if (note := self.list.selected) and note.step:
            self.post_message(self.StepChosen(note.session, note.step))

    def action_reviews(self) -> None:
        self.post_message(self.ReviewsRequested())

    def action_edit_all(self) -> None:
        self.edit_all()

    def edit_all(self) -> None:
        """Open every note in $EDITOR. Text that was refused is what opens the next time."""
        self._change(self._edit_sheet)

    def _edit_sheet(self) -> None:
        from remind.tui.notes.draft_file import NotesDraftFile
        from remind.tui.terminal import run_editor

        if not (self._sheet and self._sheet.path.exists()):
            self._sheet = NotesDraftFile.of(self.notes.list(self.session))
        try:
            with self.app.suspend():
                status = run_editor(self._sheet.path)
        except SuspendNotSupported:
            raise RemindError("An editor cannot be opened here.") from None
        self._sheet.apply(self.notes, status)


def read(
    notes: Notes, session: str, known: dict[str, Note] | None
) -> tuple[dict[str, Note], set[str]]:
    """The notes in the pane's order, and the ids of those that differ from the `known` ones."""
    now = sort_notes(notes.list(session))
    return now, {id for id, note in now.items() if known is not None and known.get(id) != note}
