"""Translate a session's events, live or from its log, to the protocol's session updates."""

import re
import secrets
from collections.abc import Iterator
from typing import Literal

from acp import schema

from remind.acp import modes
from remind.acp.tool_calls import KINDS, call_title, diff_content, plain_content
from remind.agent import events as e
from remind.agent.relay import LIVE_CHARACTERS
from remind.agent.session import Session
from remind.agent.undo.notices import notice_for_user
from remind.core.actions import Action, Outcome
from remind.core.text import printable
from remind.memory.events import memory_error

Update = (
    schema.UserMessageChunk
    | schema.AgentMessageChunk
    | schema.AgentThoughtChunk
    | schema.ToolCallStart
    | schema.ToolCallProgress
    | schema.AgentPlanUpdate
    | schema.AvailableCommandsUpdate
    | schema.CurrentModeUpdate
    | schema.ConfigOptionUpdate
    | schema.UsageUpdate
)
TODO_STATUSES: dict[str, Literal["pending", "in_progress", "completed"]] = {
    "open": "pending",
    "doing": "in_progress",
    "done": "completed",
}
MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&#]")


def text_block(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(text=printable(text))


def agent_text(markdown: str) -> schema.AgentMessageChunk:
    return schema.AgentMessageChunk(content=text_block(markdown))


def escape_markdown(text: str) -> str:
    return MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


class UpdateBuilder:
    """Remembers what the client has been sent about the reply and the calls in progress."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._reply_streamed = False
        self._live_output: dict[str, str] = {}  # Has a key for each announced, unfinished call.
        self._advice: dict[str, str] = {}  # The advisory or the reminder that a call received.
        self._command_diff = ""  # What the command in progress has changed.
        self._user_call = ""  # The user's own commands have no id, and the protocol needs one.
        self._todos: list[schema.PlanEntry] = []
        self._usage = (0, 0.0)

    def for_event(self, event: e.Event) -> Iterator[Update]:
        match event:
            case e.TextStreamed("thinking", text):
                yield schema.AgentThoughtChunk(content=text_block(text))
            case e.TextStreamed(_, text):
                self._reply_streamed = True
                yield agent_text(text)
            case e.ModelReplied(_, reply):
                if reply.text and not self._reply_streamed:
                    yield agent_text(reply.text)
                self._reply_streamed = False
            case e.ModeChanged(mode):
                yield schema.CurrentModeUpdate(current_mode_id=mode)
                yield schema.ConfigOptionUpdate(config_options=[modes.mode_option(mode)])
            case _ if notice := _notice(event):
                quoted = escape_markdown(notice).replace("\n", "  \n> ")
                yield agent_text(f"\n\n> {quoted}\n\n")
            case _:
                yield from self._for_call_event(event)

    def for_changed_state(self) -> Iterator[Update]:
        """Yield the to-do list and the usage, if they differ from what the client has."""
        todos = [
            schema.PlanEntry(
                content=note.text, priority="medium", status=TODO_STATUSES[note.status]
            )
            for note in self._session.memory.todos()
        ]
        if todos != self._todos:
            self._todos = todos
            yield schema.AgentPlanUpdate(entries=todos)
        stats = self._session.stats
        if (usage := (stats.context, stats.dollars)) != self._usage:
            self._usage = usage
            yield schema.UsageUpdate(
                used=stats.context,
                size=self._session.model.context_tokens,
                cost=schema.Cost(amount=stats.dollars, currency="USD") if stats.dollars else None,
            )

    def announce(self, call: str, action: Action) -> Iterator[Update]:
        """Yield the start of a call, unless the client knows the call already."""
        if call in self._live_output:
            return
        self._live_output[call] = ""
        file = self._session.shell.cwd / action.path
        yield schema.ToolCallStart(
            tool_call_id=call,
            title=call_title(action),
            kind=KINDS[action.kind],
            status="pending",
            raw_input=action.input,
            locations=[schema.ToolCallLocation(path=str(file))] if action.path else None,
        )

    def _for_call_event(self, event: e.Event) -> Iterator[Update]:
        match event:
            case e.SubagentEvent(_, nested):
                yield from self._for_call_event(nested)
            case e.ActionStarted(call, action):
                if not call:
                    call = self._user_call = f"user-{secrets.token_hex(4)}"
                yield from self.announce(call, action)
                yield schema.ToolCallProgress(
                    tool_call_id=call, status="in_progress", title=call_title(action)
                )
            case e.OutputStreamed(call, text):
                call = call or self._user_call
                output = (self._live_output.get(call, "") + text)[-LIVE_CHARACTERS:]
                self._live_output[call] = output
                yield schema.ToolCallProgress(tool_call_id=call, content=[*plain_content(output)])
            case e.Answered(call, question) if question.advisory:
                self._advice[call] = question.advisory.text
            case e.Reminded(text, call):
                self._advice[call] = text
            case e.FilesChanged(diff=diff):
                self._command_diff = diff
            case e.ActionFinished(call, action, outcome):
                yield from self._finish(call, action, outcome)
            case e.UserRan(action, outcome):
                yield from self._finish(self._user_call, action, outcome)

    def _finish(self, call: str, action: Action, outcome: Outcome) -> Iterator[Update]:
        yield from self.announce(call, action)
        del self._live_output[call]
        content = [
            *plain_content(self._advice.pop(call, "")),
            *diff_content(outcome.diff or self._command_diff, self._session.root),
            *plain_content(outcome.output),
        ]
        self._command_diff = ""
        yield schema.ToolCallProgress(
            tool_call_id=call, status="completed" if outcome.ok else "failed", content=[*content]
        )


def _notice(event: e.Event) -> str:
    """Return the text with which the user is told of an event, or "" if there is none."""
    match event:
        case e.Warned(text) | e.TurnEnded("limit" | "stuck", text):
            return text
        case e.Reminded(text, ""):
            return f"Reminder: {text}"
        case e.Retried(reason, attempt, wait):
            return f"{reason} (retry {attempt} in {wait:.0f} s)"
        case e.ReplyDiscarded(reason):
            return f"The reply was discarded: {reason}"
        case e.Compacted():
            return "The conversation was summarised to free context."
        case e.ModelChanged(model):
            return f"The model is now {model}."
        case e.Undone() | e.Redone() | e.Rewound() | e.Recovered():
            return notice_for_user(event)
        case e.GrantDecided() | e.NetworkChanged():
            return str(event)
    error = memory_error(event)
    return error and f"Memory is degraded: {error}"
