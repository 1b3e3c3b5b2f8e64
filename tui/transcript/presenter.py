"""Turns session events into transcript entries."""

from dataclasses import replace
from typing import Protocol, assert_never

from remind.agent import events as e
from remind.agent.undo.notices import notice_for_user
from remind.core.actions import Action, Outcome
from remind.core.text import one_line
from remind.memory import events as m
from remind.memory.advice import Advisory
from remind.models import Reply
from remind.tui.transcript.action_entry import ActionEntry
from remind.tui.transcript.entries import CalloutEntry, NoticeEntry, ThinkingEntry, UserMessageEntry
from remind.tui.transcript.markdown import MarkdownEntry
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.subagent_entry import SubagentEntry

# Every event belongs to one of these groups, or is one of the two that start and end a turn.
ReplyEvent = e.TextStreamed | e.ModelReplied | e.Retried | e.ReplyDiscarded | e.Compacted
ActionEvent = (
    e.ActionStarted | e.OutputStreamed | e.ActionFinished | e.UserRan | e.Answered | e.Reminded
)
NoticeEvent = (
    e.Recalled
    | e.UndoEvent
    | e.ModelChanged
    | e.PlanAccepted
    | e.NetworkChanged
    | e.GrantDecided
    | e.Warned
    | m.MemoryFailed
)
HiddenEvent = (
    e.SessionStarted
    | e.Informed
    | e.SnapshotTaken
    | e.BackedUp
    | e.ThinkingDropped
    | e.ContentOmitted
    | e.WaitBegan
    | e.ModeChanged
    | m.ReviewStarted
    | m.Reviewed
    | m.ReminderSettled
    | m.MessagesRead
    | m.BudgetChanged
)

SUBAGENT_TOOL = "subagent"
CHOICE_LABELS = {
    "accept": "accepted; the action was not run",
    "always_accept": "accepted, now and from here on; the action was not run",
    "override": "overridden",
    "edit": "the command was edited",
    "fix": "the fix was run instead",
    "forget": "note deleted; the action was run",
    "no": "refused",
}
TURN_ENDINGS = {
    "failed": ("✗", "Failed.", "$error"),
    "limit": ("■", "Stopped at a limit.", "$warning"),
    "stuck": ("■", "Paused.", "$warning"),
    "interrupted": ("■", "Interrupted.", "$warning"),
}


def summarise_advisory(advisory: Advisory) -> str:
    """Return the advisory's text for the user, without the instructions meant for the model."""
    lines = []
    if advisory.earlier:
        lines.append(f"Failed before ({advisory.when}): {one_line(advisory.earlier, 200)}")
    lines.append(advisory.error or advisory.text)
    if advisory.fix:
        lines.append(f"What worked: {advisory.fix}")
    return "\n".join(lines)


def notice_for(event: NoticeEvent) -> PagerEntry:
    """Return the entry for an event that only adds one message to the transcript."""
    match event:
        case e.Recalled(text):
            return CalloutEntry("Recalled", "from the notes", text, "$secondary", keep=4)
        case e.Undone() | e.Redone() | e.Rewound() | e.Recovered():
            mark = "↶" if isinstance(event, e.Undone | e.Rewound) else "↷"
            return NoticeEntry(mark, notice_for_user(event), "$secondary")
        case e.PlanAccepted(plan, edited):
            return NoticeEntry(
                "✓", f"Plan accepted, as edited:\n{plan}" if edited else "Plan accepted."
            )
        case e.ModelChanged(model):
            return NoticeEntry("•", f"The model is now {model}.")
        case e.NetworkChanged() | e.GrantDecided():
            return NoticeEntry("•", str(event))
        case e.Warned(text):
            return NoticeEntry("!", text, "$warning")
        case m.MemoryFailed(message):
            return NoticeEntry("!", f"Memory: {message}", "$warning")
        case _:
            assert_never(event)


class EntryList(Protocol):
    """The transcript's view, or a sub-agent's entry in it."""

    entries: list[PagerEntry]

    def add(self, entry: PagerEntry) -> None: ...
    def discard(self, entry: PagerEntry) -> None: ...
    def redraw(self, entry: PagerEntry) -> None: ...


class TranscriptPresenter:
    """Adds and updates the entries of a transcript as events arrive."""

    def __init__(self, view: EntryList) -> None:
        self._view = view
        self._step = 0  # From the latest `ModelReplied`.
        self._streamed: list[
            MarkdownEntry | ThinkingEntry
        ] = []  # The reply in progress, which a retry may still discard.
        self._running: ActionEntry | None = None
        self._deferred: list[PagerEntry] = []  # Entries to show after the next action's entry.
        self._subagents: dict[str, tuple[SubagentEntry, TranscriptPresenter]] = {}  # By call id.
        self._messages: list[UserMessageEntry] = []  # Every one in the log, rewound or not.
        self.last_answer = ""

    def replay(self, history: list[e.Event]) -> None:
        """Show the logged events of a resumed session."""
        for event in history:
            self.apply(event)
        self._close_turn()

    def apply(self, event: e.Event) -> None:
        if isinstance(event, e.SubagentEvent):
            self._apply_subagent_event(event)
        elif isinstance(event, ReplyEvent):
            self._apply_reply_event(event)
        elif isinstance(event, ActionEvent):
            self._apply_action_event(event)
        elif isinstance(event, NoticeEvent | e.PreambleSent):
            self._show_notice(event)
        elif isinstance(event, e.FilesChanged):
            self._show_changes(event)
        elif isinstance(event, e.MessageSent):
            paths = tuple(attachment.path for attachment in event.attachments)
            self._messages.append(UserMessageEntry(event.text, paths))
            self._view.add(self._messages[-1])
        elif isinstance(event, e.TurnEnded):
            self._close_turn()
            if event.ending != "done":
                mark, default, colour = TURN_ENDINGS[event.ending]
                self._view.add(NoticeEntry(mark, event.message or default, colour))
        elif not isinstance(event, HiddenEvent):
            assert_never(event)

    def _apply_reply_event(self, event: ReplyEvent) -> None:
        if isinstance(event, e.TextStreamed):
            self._stream(MarkdownEntry if event.kind == "text" else ThinkingEntry, event.text)
            return
        self._discard_streamed()
        add = self._view.add
        match event:
            case e.ModelReplied(step, reply):
                self._step = step
                self._show_reply(reply)
            case e.Retried(reason, attempt, wait):
                retry = f"Retrying in {wait:.0f}s (attempt {attempt} failed)."
                add(NoticeEntry("↻", f"{reason.rstrip('.')}. {retry}", "$warning"))
            case e.ReplyDiscarded(reason):
                add(NoticeEntry("↻", f"The model's reply was discarded ({reason}).", "$warning"))
            case e.Compacted(summary):
                detail = "this summary replaces the earlier messages"
                add(CalloutEntry("Compacted", detail, summary, "$primary", keep=3))
            case _:
                assert_never(event)

    def _apply_action_event(self, event: ActionEvent) -> None:
        match event:
            case e.ActionStarted(call_id, action) if action.tool == SUBAGENT_TOOL:
                entry = SubagentEntry(action, step=self._step)
                self._subagents[call_id] = entry, TranscriptPresenter(entry)
                self._view.add(entry)
            case e.ActionFinished(call_id, _, outcome) if call_id in self._subagents:
                entry, _ = self._subagents.pop(call_id)
                entry.outcome = outcome
                self._view.redraw(entry)
            case e.ActionStarted(call_id, action):
                self._running = self._add_action(action, by_user=not call_id)
            case e.OutputStreamed(text=text):
                if self._running:
                    self._running.add_output(text)
                    self._view.redraw(self._running)
            case e.ActionFinished(action=action, outcome=outcome):
                self._finish_action(action, outcome, by_user=False)
                self._show_attached(outcome.attached)
            case e.UserRan(action, outcome):
                self._finish_action(action, outcome, by_user=True)
            case e.Answered():
                self._show_answer(event)
            case e.Reminded(text, held_call_id):
                reminder = CalloutEntry("Reminder", "from memory", text, "$accent")
                self._add_or_defer(reminder, defer=bool(held_call_id))
            case _:
                assert_never(event)

    def _apply_subagent_event(self, event: e.SubagentEvent) -> None:
        if event.call in self._subagents:
            entry, presenter = self._subagents[event.call]
            presenter.apply(event.event)
            self._view.redraw(entry)

    def _show_attached(self, text: str) -> None:
        if text:
            self._view.add(CalloutEntry("Attached", "to the read", text, "$secondary", keep=4))

    def _show_notice(self, event: NoticeEvent | e.PreambleSent) -> None:
        if isinstance(event, e.Rewound) and event.conversation:
            self._discard_from(self._messages[event.message - 1])
        if not isinstance(event, e.PreambleSent):
            self._view.add(notice_for(event))
        elif event.on_touch:
            self._view.add(NoticeEntry("•", f"Loaded the instructions in {event.source}"))

    def _discard_from(self, message: UserMessageEntry) -> None:
        """Remove a message and every entry after it."""
        entries = self._view.entries
        start = next((n for n, each in enumerate(entries) if each is message), len(entries))
        for entry in reversed(entries[start:]):
            self._view.discard(entry)
        answers = [each.text for each in entries if isinstance(each, MarkdownEntry)]
        self.last_answer = answers[-1] if answers else ""

    def _show_changes(self, event: e.FilesChanged) -> None:
        if self._running:
            self._running.changes.append(event)

    def _add_or_defer(self, entry: PagerEntry, *, defer: bool) -> None:
        if defer:
            self._deferred.append(entry)
        else:
            self._view.add(entry)

    def _stream(self, kind: type[MarkdownEntry | ThinkingEntry], text: str) -> None:
        if not (self._streamed and isinstance(self._streamed[-1], kind)):
            self._streamed.append(kind(streaming=True))
            self._view.add(self._streamed[-1])
        self._streamed[-1].text += text
        self._view.redraw(self._streamed[-1])

    def _discard_streamed(self) -> None:
        while self._streamed:
            self._view.discard(self._streamed.pop())

    def _show_reply(self, reply: Reply) -> None:
        thought = "\n\n".join(block.get("thinking", "") for block in reply.content)
        if thought.strip():
            self._view.add(ThinkingEntry(thought, step=self._step))
        if text := reply.text.strip():
            self.last_answer = text
            self._view.add(MarkdownEntry(text, step=self._step))

    def _add_action(self, action: Action, *, by_user: bool) -> ActionEntry:
        last = self._view.entries[-1] if self._view.entries else None
        follows_a_read = isinstance(last, ActionEntry) and last.action.kind == "read"
        grouped = follows_a_read and action.kind == "read"
        step = None if by_user else self._step
        entry = ActionEntry(action, by_user=by_user, spaced=not grouped, step=step)
        self._view.add(entry)
        return entry

    def _finish_action(self, action: Action, outcome: Outcome, *, by_user: bool) -> None:
        entry = self._running or self._add_action(action, by_user=by_user)
        entry.outcome, entry.live, self._running = outcome, "", None
        self._view.redraw(entry)
        while self._deferred:
            self._view.add(replace(self._deferred.pop(0), spaced=False))

    def _show_answer(self, event: e.Answered) -> None:
        advisory, answer = event.question.advisory, event.answer
        held = answer.choice in ("accept", "always_accept", "no")
        if advisory:
            label = CHOICE_LABELS.get(answer.choice, "overridden") + (
                "" if answer.by_user else " (automatically)"
            )
            entry = CalloutEntry(
                "Advisory", label, summarise_advisory(advisory), "$warning", keep=6, step=self._step
            )
            self._add_or_defer(entry, defer=held)
        if answer.choice == "no" and answer.text:
            self._deferred.append(NoticeEntry("↳", answer.text))
        if answer.choice == "always":
            prefixes = ", ".join(event.question.prefixes)
            self._view.add(
                NoticeEntry("✓", f"Allowed from now on, in every repository: {prefixes}")
            )

    def _close_turn(self) -> None:
        """Mark a running action as interrupted, and a streaming reply as complete."""
        if self._running:
            outcome = Outcome(self._running.live, ending="interrupted")
            self._finish_action(self._running.action, outcome, by_user=self._running.by_user)
        for entry, presenter in self._subagents.values():
            presenter._close_turn()
            entry.outcome = Outcome(ending="interrupted")
            self._view.redraw(entry)
        while self._streamed:
            self._streamed[-1].streaming = False
            self._view.redraw(self._streamed.pop())
