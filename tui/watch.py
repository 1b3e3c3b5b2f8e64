"""`remind watch`: the notes pane beside a live feed of another agent's session."""

import asyncio
from collections import deque
from contextlib import closing, suppress
from pathlib import Path

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Footer

from remind.config.settings import Settings
from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.memory import activity
from remind.memory.activity import ActivityEntry
from remind.memory.notes import Notes
from remind.tui.hangup import on_hangup
from remind.tui.notes.feed import ENTRY_STYLES, ActivityFeed
from remind.tui.notes.pane import POLL_SECONDS, NotesPane
from remind.tui.notes.reviews import ReviewsScreen
from remind.tui.theme import THEMES

MAX_ENTRIES = 2_000
MIN_SPLIT_COLUMNS = 70  # Below this width, the two panes are stacked.


class WatchApp(App[None]):
    TITLE = "remind watch"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "NoteList"
    CSS = """
    ActivityFeed { width: 1fr; border: round $border-blurred; border-title-color: $text-muted; }
    ActivityFeed { border-subtitle-color: $text-muted; }
    ActivityFeed:focus { border: round $border; border-title-color: $text-primary; }
    NotesPane { width: 42; height: 1fr; max-width: 45%; }
    #panes.narrow { layout: vertical; }
    #panes.narrow NotesPane { width: 1fr; max-width: 100%; }
    """
    BINDINGS = [
        Binding("ctrl+n", "focus_next", "feed or notes", priority=True),
        Binding("ctrl+q,ctrl+c", "quit", "quit", key_display="^q", priority=True),
    ]

    def __init__(self, notes: Notes, settings: Settings) -> None:
        super().__init__()
        self.notes, self.reviewing = notes, settings.memory.agent and settings.hooks.memory_agent
        self.feed, self.pane = ActivityFeed(), NotesPane(notes, session="", agent=self.reviewing)
        self.panes = Horizontal(self.feed, self.pane, id="panes")
        self.entries: deque[ActivityEntry] = deque(maxlen=MAX_ENTRIES)
        self.feed.border_title = "agent"
        self.register_theme(theme := THEMES.get(settings.app.theme, THEMES["dark"]))
        self.theme = theme.name

    def compose(self) -> ComposeResult:
        yield self.panes
        yield Footer()

    def on_mount(self) -> None:
        self.run_worker(self._poll_store())
        if not self.is_headless:
            on_hangup(self.notes.db.close)

    def on_resize(self, event: events.Resize) -> None:
        self.panes.set_class(event.size.width < MIN_SPLIT_COLUMNS, "narrow")

    async def _poll_store(self) -> None:
        while True:
            after = self.entries[-1].id if self.entries else 0
            with suppress(RemindError):  # The pane reports a store that cannot be read.
                if new_entries := await asyncio.to_thread(activity.feed, self.notes.db, after):
                    self._add_entries(new_entries)
            await asyncio.sleep(POLL_SECONDS)

    def _add_entries(self, new_entries: list[ActivityEntry]) -> None:
        """Display new entries.

        The view switches session only when one starts or gets a user message, so that two active
        sessions do not make it flicker.
        """
        session, seen = self.pane.session, {entry.session for entry in self.entries}
        for entry in new_entries:
            if entry.kind == "user" or entry.session not in seen:
                session = entry.session
            seen.add(entry.session)
        self.entries += new_entries
        if session != self.pane.session:
            self.pane.attach(self.notes, session, agent=self.reviewing)
            self.feed.border_subtitle = Content(f"session {one_line(session, 24)}")
        session_entries = [entry for entry in self.entries if entry.session == session]
        self.feed.show(
            [entry for entry in session_entries if entry.kind in ("action", *ENTRY_STYLES)]
        )
        for entry in session_entries[-50:]:
            self.pane.status.show_entry(entry)

    def on_notes_pane_step_chosen(self, message: NotesPane.StepChosen) -> None:
        if message.session == self.pane.session and self.feed.go_to(message.step):
            self.feed.focus()
        else:
            self.notify(f"Step {message.step} of that note's session is not in this feed.")

    def on_notes_pane_reviews_requested(self) -> None:
        with suppress(RemindError):
            self.push_screen(ReviewsScreen(*activity.reviews(self.notes.db, self.pane.session)))


def watch(root: Path, settings: Settings) -> int:
    with closing(Notes.open(root)) as notes:
        app = WatchApp(notes, settings)
        app.run()
    return app.return_code or 0
