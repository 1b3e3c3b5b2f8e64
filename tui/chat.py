"""Connects one session to the main screen: it starts the session's work and routes its events."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from remind.agent import events as e
from remind.agent.commands.results import CommandResult
from remind.agent.questions import Answer
from remind.agent.relay import Asked, Relay
from remind.agent.session import MODE_DESCRIPTIONS, Session
from remind.core.errors import RemindError
from remind.core.text import one_line
from remind.memory import events as m
from remind.tui.commands.results import show_result
from remind.tui.notes.pane import NotesPane
from remind.tui.popup.popup import Popup
from remind.tui.threads import run_in_thread
from remind.tui.transcript.presenter import TranscriptPresenter

if TYPE_CHECKING:
    from remind.tui.screen import MainScreen

SessionWork = Callable[[], e.TurnEnded | CommandResult]

BELL_AFTER_SECONDS = 10  # Work that took longer than this rings the bell when it ends.
WAIT_LABELS = {
    "model": "Thinking",
    "review": "Final memory review (esc skips it)",
    "compaction": "Compacting",
    "snapshot": "Taking the first snapshot",
}


class Chat:
    """The controller between a `Session` and the widgets that display it."""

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
            self._record_review(event)
        self._pump = screen.run_worker(relay.pump(self._deliver))
        screen.status.show(session)

    def send(self, text: str) -> None:
        """Start a turn, or queue the message if a turn is in progress."""
        if self.busy:
            self.session.queue(text)
            self._show_queue([*self._queued, text])
        else:
            self.start_work("Thinking", partial(self.session.turn, text))

    def take_queued(self) -> list[str]:
        self._show_queue([])
        return self.session.take_queued()

    def require_idle(self) -> None:
        if self.busy:
            raise RemindError(
                "The agent is busy. Wait for it to finish, or press Esc to interrupt it."
            )

    def start_work(self, activity: str, work: SessionWork) -> None:
        """Run a blocking session call in the background, showing `activity` until it ends."""
        self.require_idle()
        self.busy, self._relay.interrupted = True, False
        self.screen.prompt_frame.begin(activity)
        self.screen.run_worker(self._run_work(work))

    async def _run_work(self, work: SessionWork) -> None:
        try:
            result = await run_in_thread(work)
        except (RemindError, OSError) as error:
            result = self._report_failure(str(error))
        except Exception as error:  # A bug in remind must not end the user's session.
            result = self._report_failure(f"Internal error in remind: {error!r}")
        self._deliver(self._relay.take())
        self.busy = False
        if isinstance(result, e.TurnEnded):
            self._after_work(succeeded=result.ending == "done")
        else:
            self._after_work(succeeded=not self._relay.interrupted)
            await show_result(self.screen, result)

    def _report_failure(self, message: str) -> e.TurnEnded:
        event = e.TurnEnded("failed", message)
        self._relay.emit(event)
        return event

    def _after_work(self, *, succeeded: bool) -> None:
        """Send the queued messages. After a failure or an interrupt, return them to the prompt."""
        seconds = self.screen.prompt_frame.end()
        queued = self.take_queued()
        if queued and succeeded:
            self.send("\n\n".join(queued))
            return
        self.screen.prompt.restore_unsent(queued)
        user_may_be_away = seconds > BELL_AFTER_SECONDS or not self.screen.app.app_focus
        if user_may_be_away and not self._relay.interrupted:
            self._ring_bell()

    def interrupt(self) -> None:
        """Stop the work in progress, and leave any open question unanswered."""
        if self.busy:
            self.session.interrupt()
            self.screen.prompt_frame.show_activity("Stopping")
        self._relay.interrupt()
        self.popup.close()

    def close(self) -> None:
        """Close the session, and block until its commands have ended. Safe from any thread."""
        self.session.interrupt()
        self._relay.interrupt()
        self.session.close()

    async def close_in_background(self) -> None:
        self._pump.cancel()
        await run_in_thread(self.close)

    def _deliver(self, batch: list[e.Event | Asked]) -> None:
        if self.busy and self._relay.interrupted:
            self.session.interrupt()  # Esc may have been pressed before the work had started.
        for item in batch:
            if isinstance(item, Asked):
                self._ask(item)
                continue
            self.presenter.apply(item)
            self._record_review(item)
            self._update_indicators(item)
            if isinstance(item, m.MemoryEvent):
                self.notes.show(item)
        self.screen.status.show(self.session)

    def _ask(self, asked: Asked) -> None:
        if not asked.answer.done():
            countdown = self.session.settings.app.countdown
            self.popup.ask(asked.question, partial(self._answer, asked), countdown)
            if self.busy:  # A background job can ask between turns.
                self.screen.prompt_frame.show_activity("Waiting for your answer", spin=False)
            self._ring_bell()

    def _answer(self, asked: Asked, answer: Answer) -> None:
        asked.answer.set_result(answer)
        if self.busy:
            self.screen.prompt_frame.show_activity("Working")

    def _record_review(self, event: e.Event) -> None:
        """Collect the data for the reviews screen."""
        match event:
            case m.Reviewed():
                self.reviews.append(event)
            case m.ReminderSettled(review, status):
                self.reminder_statuses[review] = status

    def _update_indicators(self, event: e.Event) -> None:
        """Update the activity in the prompt's frame, the queue and the notifications."""
        show_activity = self.screen.prompt_frame.show_activity
        match event:
            case e.MessageSent(text) if text in self._queued:
                self._queued.remove(text)
                self._show_queue(self._queued)
            case e.ModeChanged(mode):
                self.screen.app.clear_notifications()
                self.screen.notify(MODE_DESCRIPTIONS[mode], title=f"Mode: {mode}", timeout=3)
            case e.WaitBegan(on):
                show_activity(WAIT_LABELS[on])
            case e.TextStreamed(kind):
                show_activity("Writing" if kind == "text" else "Thinking")
            case e.ActionStarted(_, action):
                show_activity(
                    f"Running {one_line(action.command[:400] or action.summary[:400], 40)}"
                )
            case e.SubagentEvent() if not self.popup.question:
                show_activity("Waiting for a sub-agent")
            case e.Answered() | e.ActionFinished() if not self.popup.question:
                show_activity("Working")
            case e.Retried():
                show_activity("Retrying")

    def _show_queue(self, queued: list[str]) -> None:
        self._queued = queued
        self.screen.show_queue(queued)

    def _ring_bell(self) -> None:
        if self.session.settings.app.bell:
            self.screen.app.bell()
