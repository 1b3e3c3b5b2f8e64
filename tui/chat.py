"""A session on the screen: what the user sends goes in, and its events come out as entries."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from remind.agent import events as e
from remind.agent.session import Session
from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.memory import events as m
from remind.tui.notes.pane import NotesPane
from remind.tui.popup.popup import Popup
from remind.tui.relay import Asked, Relay
from remind.tui.threads import run_in_thread
from remind.tui.transcript.presenter import TranscriptPresenter

if TYPE_CHECKING:
    from remind.tui.screen import MainScreen

WAITS = {
    "model": "Thinking",
    "review": "Last review (esc skips it)",
    "compaction": "Compacting",
    "snapshot": "Taking a first snapshot",
}


class Chat:
    def __init__(
        self, screen: MainScreen, session: Session, relay: Relay, notes: NotesPane, popup: Popup
    ) -> None:
        self.screen, self.session, self.notes, self.popup = screen, session, notes, popup
        self.presenter = TranscriptPresenter(screen.transcript)
        self.busy = False
        self.reviews: list[m.Reviewed] = []
        self.reminder_statuses: dict[int, m.ReminderStatus] = {}
        self._relay = relay
        self._queued: list[str] = []
        self.presenter.replay(session.history)
        for event in session.history:
            self._keep(event)
        self._pump = screen.run_worker(relay.pump(self._deliver))
        screen.status.show(session)

    def send(self, text: str) -> None:
        """Begin a turn, or queue the message for the one in progress."""
        if self.busy:
            self.session.queue(text)
            self._show_queue([*self._queued, text])
        else:
            self.work("Thinking", partial(self.session.turn, text))

    def take_queued(self) -> list[str]:
        self._show_queue([])
        return self.session.take_queued()

    def require_idle(self) -> None:
        if self.busy:
            raise RemindError("The agent is at work. Wait for it, or interrupt it with Esc.")

    def work(self, activity: str, call: Callable[[], object]) -> None:
        """Start one of the session's blocking calls."""
        self.require_idle()
        self.busy, self._relay.refusing = True, False
        self.screen.activity.begin(activity)
        self.screen.run_worker(self._work(call))

    async def _work(self, call: Callable[[], object]) -> None:
        ended: object = None
        try:
            ended = await run_in_thread(call)
        except (RemindError, OSError) as error:
            self._relay.emit(ended := e.TurnEnded("failed", str(error)))
        except Exception as error:  # A fault of ours must not cost the user their session.
            self._relay.emit(ended := e.TurnEnded("failed", f"Unexpected fault: {error!r}"))
        self._deliver(self._relay.take())
        self.busy = False
        waited = self.screen.activity.end()
        left = self.take_queued()
        went_well = (
            ended.ending == "done" if isinstance(ended, e.TurnEnded) else not self._relay.refusing
        )
        if left and went_well:
            self.send("\n\n".join(left))
            return
        self.screen.prompt.restore_unsent(left)
        if not self._relay.refusing and (waited > 10 or not self.screen.app.app_focus):
            self._ring()

    def interrupt(self) -> None:
        if self.busy:
            self.session.interrupt()
            self._relay.refuse()
            self.popup.close()
            self.screen.activity.show_activity("Stopping")

    def close(self) -> None:
        """Blocks until the session's commands have ended. Safe from any thread."""
        self.session.interrupt()
        self._relay.refuse()
        self.session.close()

    async def leave(self) -> None:
        self._pump.cancel()
        await run_in_thread(self.close)

    def _deliver(self, batch: list[e.Event | Asked]) -> None:
        if self.busy and self._relay.refusing:
            self.session.interrupt()  # An Esc may have come before the work had begun.
        for item in batch:
            if isinstance(item, Asked):
                self._ask(item)
                continue
            self.presenter.apply(item)
            self._keep(item)
            self._narrate(item)
            if isinstance(item, m.MemoryEvent):
                self.notes.show(item)
        self.screen.status.show(self.session)

    def _ask(self, asked: Asked) -> None:
        if not asked.answer.done():
            countdown = self.session.settings.app.countdown
            self.popup.ask(asked.question, asked.answer.set_result, countdown)
            self.screen.activity.show_activity("Waiting for your answer", spin=False)
            self._ring()

    def _keep(self, event: e.Event) -> None:
        match event:
            case m.Reviewed():
                self.reviews.append(event)
            case m.ReminderSettled(review, fate):
                self.reminder_statuses[review] = fate

    def _narrate(self, event: e.Event) -> None:
        show_activity = self.screen.activity.show_activity
        match event:
            case e.MessageSent(text) if text in self._queued:
                self._queued.remove(text)
                self._show_queue(self._queued)
            case e.WaitBegan(on):
                show_activity(WAITS[on])
            case e.TextStreamed(kind):
                show_activity("Writing" if kind == "text" else "Thinking")
            case e.ActionStarted(_, action):
                show_activity(f"Running {one_line(action.command[:400] or str(action)[:400], 40)}")
            case e.Answered() | e.ActionFinished():
                show_activity("Working")
            case e.Retried():
                show_activity("Trying again")

    def _show_queue(self, queued: list[str]) -> None:
        self._queued = queued
        self.screen.show_queue(queued)

    def _ring(self) -> None:
        if self.session.settings.app.bell:
            self.screen.app.bell()
