"""The main screen: its layout and key bindings.

It is drawn before the agent's modules are loaded, so it imports them inside its methods.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.tui.prompt.images import save_clipboard_image
from remind.tui.prompt.menu import Completion, CompletionMenu
from remind.tui.prompt.prompt import Prompt
from remind.tui.status import PromptFrame, StatusLine
from remind.tui.threads import run_in_thread
from remind.tui.transcript.entries import NoticeEntry, UserMessageEntry
from remind.tui.transcript.pager import RowPosition
from remind.tui.transcript.rows import FAINT, MUTED, plain
from remind.tui.transcript.view import TranscriptView
from remind.tui.transcript.welcome import WelcomeEntry

if TYPE_CHECKING:
    from remind.config.settings import Settings
    from remind.tui.chat import Chat
    from remind.tui.notes.pane import NotesPane
    from remind.tui.popup.popup import Popup

MIN_SPLIT_COLUMNS = 80  # From this width, the notes are shown beside the transcript.
MAX_QUEUE_ROWS = 3


class MainScreen(Screen[None]):
    AUTO_FOCUS = "Prompt"
    BINDINGS = [
        Binding("escape", "escape", "interrupt", priority=True),
        Binding("ctrl+n", "notes", "notes", priority=True),
        Binding("shift+tab", "cycle_mode", "mode", key_display="⇧tab"),
        Binding("ctrl+o", "toggle_folds", "unfold"),
        Binding("ctrl+g", "editor", "editor", show=False),
        Binding("ctrl+v", "paste_image", show=False, priority=True),
        Binding("ctrl+p", "palette", show=False),
        Binding("f1", "submit('/help')", "help"),
        Binding("f2", "hide_notes", show=False),
        Binding("f3", "submit('/network')", "network"),
        Binding("ctrl+y", "submit('/copy')", show=False, priority=True),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
        Binding("ctrl+home", "end(False)", show=False),
        Binding("ctrl+end", "end(True)", show=False),
        Binding("ctrl+up", "user_message(-1)", show=False),
        Binding("ctrl+down", "user_message(1)", show=False),
    ]

    def __init__(self, root: Path, load_settings: Callable[[], Settings], banner: str) -> None:
        super().__init__()
        self.root, self.load_settings, self._banner = root, load_settings, banner
        self.chat: Chat | None = None
        self.ready = asyncio.Event()
        self.transcript, self.status = TranscriptView(), StatusLine()
        self.prompt_frame = PromptFrame()
        self.transcript.add(WelcomeEntry(root))
        self._menu, self._queue = CompletionMenu(), Static(id="queue")
        self.prompt = Prompt(root, self._menu, self._command_completions)
        self._notes_hidden = self._popup_is_wide = False
        self._submit_lock = asyncio.Lock()

    def compose(self) -> ComposeResult:
        if self._banner:
            yield Static(plain(self._banner), id="banner")
        with Horizontal(id="panes"):
            with Vertical(self.transcript, id="agent") as agent:
                agent.border_title = "agent"
            yield self._menu
        yield self._queue
        with self.prompt_frame:
            yield Static("❯", id="mark")
            yield self.prompt
        yield self.status
        yield Footer()

    async def mount_session_widgets(self, notes: NotesPane, popup: Popup) -> None:
        """Add the widgets that need a session, after the first frame has been drawn."""
        with self.app.batch_update():
            await self.query_one("#agent").mount(popup)
            await self.query_one("#panes").mount(notes)

    def submit(self, line: str) -> None:
        """Handle a line as if the user had typed it.

        Lines wait, in order, for the session to open.
        """
        self.run_worker(self._submit(line))

    async def _submit(self, line: str) -> None:
        await self.ready.wait()
        from remind.tui.commands.table import run_line

        async with self._submit_lock:
            assert self.chat
            try:
                await run_line(self.chat, line)
            except (RemindError, OSError) as error:
                self.show_error(error)

    def show_notice(self, text: str) -> None:
        self.transcript.add(NoticeEntry("•", text))

    def show_error(self, error: Exception) -> None:
        self.transcript.add(NoticeEntry("!", str(error), "$warning"))

    def show_queue(self, queued: list[str]) -> None:
        lines = [
            plain("queued  ", "$primary") + plain(one_line(text[:999], 300), MUTED)
            for text in queued
        ]
        if (more := len(lines) - MAX_QUEUE_ROWS) > 0:
            lines[:more] = [Content.styled(f"{more} more queued", FAINT)]
        self._queue.update(Content("\n").join(lines))
        self._queue.display = self.prompt.has_queue = bool(queued)

    def _command_completions(self, word: str) -> list[Completion]:
        if not self.chat:
            return []
        from remind.tui.commands.table import command_completions

        return command_completions(self.chat, word)

    @property
    def _in_notes(self) -> bool:
        return bool(self.chat and self.focused and self.chat.notes in self.focused.ancestors)

    def _update_layout(self) -> None:
        narrow = self.size.width < MIN_SPLIT_COLUMNS
        self.set_class(narrow or self._notes_hidden or self._popup_is_wide, "-notes-hidden")
        self.set_class(narrow, "-narrow")
        if self.focused:  # No widget is focused while the terminal window is inactive.
            self.set_class(self._in_notes, "-in-notes")

    def on_mount(self) -> None:
        self.watch(self, "focused", self._update_layout, init=False)

    def on_resize(self) -> None:
        self._fit_popup()

    def _fit_popup(self) -> None:
        """Lay the pop-up out beside the notes, and give it their width too if it does not fit."""
        self._popup_is_wide = False
        self._update_layout()
        self.call_after_refresh(self._widen_overflowing_popup)

    def _widen_overflowing_popup(self) -> None:
        if self.chat and self.chat.popup.overflows:
            self._popup_is_wide = True
            self._update_layout()

    def on_text_field_submitted(self, event: Prompt.Submitted) -> None:
        self.transcript.go_to(None)
        self.submit(event.text)

    def on_prompt_queue_requested(self) -> None:
        if self.chat:
            self.prompt.restore_unsent(self.chat.take_queued())

    def on_completion_menu_clicked(self) -> None:
        self.prompt.press("enter")

    def on_popup_toggled(self) -> None:
        self.set_class(bool(self.chat and self.chat.popup.question), "-asking")
        self._fit_popup()

    def on_text_area_changed(self) -> None:
        if self.chat and self.chat.popup.question:
            self.chat.popup.update()

    def on_screen_resume(self) -> None:
        if self.chat:
            self.chat.popup.pause_answer_keys()

    def on_notes_pane_reviews_requested(self) -> None:
        self.submit("/reviews")

    def on_notes_pane_step_chosen(self, event: NotesPane.StepChosen) -> None:
        if self.chat and event.session != self.chat.session.id:
            where = f"That note is from step {event.step} of another session."
            where += f" To open it: /resume {event.session}"
            self.notify(one_line(where, 200), markup=False)
        elif self.transcript.go_to_step(event.step) and self.has_class("-narrow"):
            self.prompt.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Disable the keys that apply only to the prompt while the notes have the focus."""
        in_prompt_only = action in (
            "page",
            "cycle_mode",
            "toggle_folds",
            "editor",
            "paste_image",
        ) or parameters == ("/network",)
        return not (in_prompt_only and self._in_notes)

    def action_submit(self, line: str) -> None:
        self.submit(line)

    def action_palette(self) -> None:
        if self.chat:
            from remind.tui.commands.table import show_palette

            self.run_worker(show_palette(self.chat))

    def action_escape(self) -> None:
        """Close the innermost menu or editor. If none is open, interrupt the agent."""
        chat = self.chat
        self.clear_selection()
        if self.prompt.close_menu() or not chat or chat.popup.escape():
            return
        if self._in_notes and chat.notes.escape():
            return
        if chat.busy or chat.popup.question:
            chat.interrupt()
        else:
            self.prompt.focus()

    def action_notes(self) -> None:
        if self._in_notes:
            self.set_focus(self.prompt)
        elif self.chat:
            self.add_class("-in-notes")
            self.chat.notes.focus()

    def action_hide_notes(self) -> None:
        self._notes_hidden = not self._notes_hidden
        self.set_focus(self.prompt)
        self._update_layout()

    def action_cycle_mode(self) -> None:
        if self.chat:
            self.chat.session.cycle_mode()

    def action_editor(self) -> None:
        from remind.tui.editor import edit_text

        try:
            self.prompt.put(edit_text(self.app, self.prompt.draft))
        except (RemindError, OSError) as error:
            self.show_error(error)

    async def action_paste_image(self) -> None:
        try:
            self.prompt.attach([await run_in_thread(save_clipboard_image)])
        except (RemindError, OSError) as error:
            self.show_error(error)

    def action_toggle_folds(self) -> None:
        if not self.prompt.unfold_pastes():
            self.transcript.toggle_folds()

    def action_page(self, by: int) -> None:
        self.transcript.scroll_pages(by)

    def action_end(self, last: bool) -> None:
        self.transcript.go_to(None if last else RowPosition(0))

    def action_user_message(self, direction: int) -> None:
        self.transcript.go_to_next(UserMessageEntry, direction)
