"""The screen's fold over the events: which entries each one adds or changes."""

from dataclasses import replace
from typing import assert_never

from remind.agent import events as e
from remind.core.actions import Action, Outcome
from remind.core.text import one_line
from remind.memory import events as m
from remind.memory.advice import Advisory
from remind.models import Reply
from remind.tui.transcript.action_entry import ActionEntry
from remind.tui.transcript.entries import CalloutEntry, NoticeEntry, ThinkingEntry, UserMessageEntry
from remind.tui.transcript.markdown import MarkdownEntry
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.view import TranscriptView

ANSWERS = {
    "accept": "accepted, so it was not run",
    "override": "overridden",
    "edit": "the command was edited",
    "fix": "the fix was run instead",
    "forget": "forgotten",
    "no": "refused",
}
TURN_ENDINGS = {
    "failed": ("✗", "Failed.", "$error"),
    "limit": ("■", "Stopped at a limit.", "$warning"),
    "stuck": ("■", "Paused.", "$warning"),
    "interrupted": ("■", "Interrupted.", "$warning"),
}


def gist(advisory: Advisory) -> str:
    """What it said, without the words that are only for the model."""
    earlier = (
        advisory.earlier and f"Failed before ({advisory.when}): {one_line(advisory.earlier, 200)}"
    )
    fix = advisory.fix and f"What worked: {advisory.fix}"
    return "\n".join(filter(None, (earlier, advisory.error or advisory.text, fix)))


class TranscriptPresenter:
    def __init__(self, view: TranscriptView) -> None:
        self._view = view
        self._step = 0
        self._streamed: list[
            MarkdownEntry | ThinkingEntry
        ] = []  # Shown, though the reply may yet be void.
        self._running: ActionEntry | None = None
        self._after_call: list[PagerEntry] = []  # Said about an action that has no entry yet.
        self.last_answer = ""

    def replay(self, history: list[e.Event]) -> None:
        for event in history:
            self.apply(event)
        self._close_turn()

    def apply(self, event: e.Event) -> None:
        add = self._view.add
        match event:
            case e.TextStreamed(kind, text):
                self._stream(MarkdownEntry if kind == "text" else ThinkingEntry, text)
            case e.OutputStreamed(_, text):
                if self._running:
                    self._running.add_output(text)
                    self._view.redraw(self._running)
            case e.MessageSent(text, attachments):
                add(UserMessageEntry(text, tuple(each.path for each in attachments)))
            case e.ModelReplied(step, reply):
                self._step = step
                self._reply(reply)
            case e.ActionStarted(call, action):
                self._running = self._add_call(action, by_user=not call)
            case e.ActionFinished(action=action, outcome=outcome):
                self._finish(action, outcome, by_user=False)
            case e.UserRan(action, outcome):
                self._finish(action, outcome, by_user=True)
            case e.Answered():
                self._answered(event)
            case e.Recalled(text):
                add(CalloutEntry("Recalled", "from the notes", text, "$secondary", keep=4))
            case e.Reminded(text, call):
                reminder = CalloutEntry("Reminder", "from memory", text, "$accent")
                (self._after_call.append if call else add)(reminder)
            case e.Retried(reason, attempt, wait):
                self._void()
                again = f"Trying again in {wait:.0f}s (attempt {attempt} failed)."
                add(NoticeEntry("↻", f"{reason.rstrip('.')}. {again}", "$warning"))
            case e.ReplyDiscarded(reason):
                self._void()
                add(NoticeEntry("↻", f"A reply could not be used ({reason}).", "$warning"))
            case e.Undone(step, paths, reason):
                why = f"\nRemembered as a mistake: {reason}" if reason else ""
                add(NoticeEntry("↶", f"Undid step {step}: {', '.join(paths)}{why}", "$secondary"))
            case e.Redone(step, paths):
                add(NoticeEntry("↷", f"Redid step {step}: {', '.join(paths)}", "$secondary"))
            case e.Compacted(summary):
                self._void()
                add(
                    CalloutEntry(
                        "Compacted", "the model now sees this", summary, "$primary", keep=3
                    )
                )
            case e.ModelChanged(model):
                add(NoticeEntry("•", f"The model is now {model}."))
            case e.Warned(text):
                add(NoticeEntry("!", text, "$warning"))
            case m.MemoryFailed(message):
                add(NoticeEntry("!", f"Memory: {message}", "$warning"))
            case e.TurnEnded(ending, message):
                self._close_turn()
                if ending != "done":
                    mark, default, colour = TURN_ENDINGS[ending]
                    add(NoticeEntry(mark, message or default, colour))
            case (
                e.SessionStarted()
                | e.Briefed()
                | e.Informed()
                | e.FilesChanged()
                | e.ThinkingDropped()
                | e.WaitBegan()
                | m.ReviewStarted()
                | m.Reviewed()
                | m.ReminderSettled()
                | m.BudgetChanged()
            ):
                pass
            case _:
                assert_never(event)

    def _stream(self, kind: type[MarkdownEntry | ThinkingEntry], text: str) -> None:
        if not (self._streamed and isinstance(self._streamed[-1], kind)):
            self._streamed.append(kind(streaming=True))
            self._view.add(self._streamed[-1])
        self._streamed[-1].text += text
        self._view.redraw(self._streamed[-1])

    def _void(self) -> None:
        while self._streamed:
            self._view.drop(self._streamed.pop())

    def _reply(self, reply: Reply) -> None:
        self._void()
        thought = "\n\n".join(block.get("thinking", "") for block in reply.content)
        if thought.strip():
            self._view.add(ThinkingEntry(thought, step=self._step))
        if text := reply.text.strip():
            self.last_answer = text
            self._view.add(MarkdownEntry(text, step=self._step))

    def _add_call(self, action: Action, *, by_user: bool) -> ActionEntry:
        last = self._view.entries[-1] if self._view.entries else None
        reads = isinstance(last, ActionEntry) and last.action.tool == action.tool == "read_file"
        call = ActionEntry(
            action, by_user=by_user, spaced=not reads, step=None if by_user else self._step
        )
        self._view.add(call)
        return call

    def _finish(self, action: Action, outcome: Outcome, *, by_user: bool) -> None:
        call = self._running or self._add_call(action, by_user=by_user)
        call.outcome, call.live, self._running = outcome, "", None
        self._view.redraw(call)
        while self._after_call:
            self._view.add(replace(self._after_call.pop(0), spaced=False))
        if outcome.ending == "blocked":
            self._view.add(
                NoticeEntry("!", "If that needs the network, F3 allows it.", spaced=False)
            )

    def _answered(self, event: e.Answered) -> None:
        advisory, answer = event.question.advisory, event.answer
        held = answer.choice in ("accept", "no")
        if advisory:
            how = ANSWERS.get(answer.choice, "overridden") + ("" if answer.by_user else " (timer)")
            entry = CalloutEntry(
                "Advisory", how, gist(advisory), "$warning", keep=6, step=self._step
            )
            (self._after_call.append if held else self._view.add)(entry)
        if answer.choice == "no" and answer.text:
            self._after_call.append(NoticeEntry("↳", answer.text))
        if answer.choice == "always":
            prefixes = ", ".join(event.question.prefixes)
            self._view.add(
                NoticeEntry("✓", f"Allowed from now on, in every repository: {prefixes}")
            )

    def _close_turn(self) -> None:
        """Whatever a turn left half done stays in sight, but no longer as if it were running."""
        if self._running:
            outcome = Outcome(self._running.live, ending="interrupted")
            self._finish(self._running.action, outcome, by_user=self._running.by_user)
        while self._streamed:
            self._streamed[-1].streaming = False
            self._view.redraw(self._streamed.pop())
