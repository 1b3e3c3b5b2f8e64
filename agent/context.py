"""Build the model's context (system prompt, tools and messages) from a session's events.

Messages are only appended, because the prompt cache and the signatures of thinking blocks depend
on every earlier byte. For the same reason, changing a text here affects resumed sessions. Text
that remind adds goes through `tagged`, and all other text through `escape_tags`.

Four of the tags carry guidance for the model:

- recall: notes from memory, sent with the user's message or after compaction.
- reminder: text that the memory agent wrote after it reviewed recent steps.
- advisory: the gate's reason for holding one action, such as an earlier failure of that action.
- notice: a fact about the session that does not come from memory, such as an undo by the user.
"""

import re
from typing import assert_never

from remind.agent import events as e
from remind.agent.conversation import conversation
from remind.agent.omission import omit_from_blocks, omit_from_message, omit_from_tools
from remind.agent.questions import Answer, Question
from remind.agent.undo.notices import notice_for_model
from remind.core.actions import Image, Outcome
from remind.core.text import encodable
from remind.memory.events import MemoryEvent
from remind.models import Block, Message, Reply, ToolSchema
from remind.models.blocks import without_thinking

REMIND_TAG = re.compile(r"<(?=[\s/]*remind-[a-z]+[^<>]*>)", re.IGNORECASE)
EARLIER_MESSAGES_NOTICE = (
    "The user's earlier messages follow, oldest first, and then a summary of the work. You have "
    "already acted on them. Their constraints still hold, unless a later message withdrew them."
)
UNFINISHED_CALL_OUTCOME = Outcome(
    "remind stopped here. This may have run in part, or not at all.",
    exit_code=None,
    ending="interrupted",
)

# Events by how they reach the model. The type checker rejects an event that is not handled.
MessageEvent = e.PreambleSent | e.MessageSent | e.UserRan | e.Recalled
CallEvent = e.Reminded | e.Answered | e.ActionFinished
NoticeEvent = e.Informed | e.UndoEvent | e.TurnEnded
IgnoredEvent = (
    e.ReplyDiscarded
    | e.Retried
    | e.ActionStarted
    | e.SnapshotTaken
    | e.FilesChanged
    | e.BackedUp
    | e.ModelChanged
    | e.ModeChanged
    | e.PlanAccepted
    | e.NetworkChanged
    | e.GrantDecided
    | e.Warned
    | e.SubagentEvent
    | MemoryEvent
    | e.UnloggedEvent
)


def escape_tags(text: str) -> str:
    """Escape anything in `text` that looks like one of remind's tags."""
    return REMIND_TAG.sub("&lt;", encodable(text))


def tagged(tag: str, text: str) -> str:
    return f"<remind-{tag}>\n{escape_tags(text)}\n</remind-{tag}>"


class Context:
    def __init__(self) -> None:
        self._events: list[e.Event] = []
        self._reset()

    def _reset(self) -> None:
        self.system = ""
        self.tools: tuple[ToolSchema, ...] = ()
        self.preamble: dict[str, str] = {}
        self.instruction_files: dict[str, str] = {}  # The text that was sent for each file.
        self.open_calls: dict[str, Block] = {}  # Tool calls that have no result yet, by id.
        self._call_order: list[str] = []  # The ids of the last reply's calls.
        self._messages: list[Message] = []
        # The next user message consists of the tool results, followed by the other blocks.
        self._results: list[Block] = []
        self._other_blocks: list[Block] = []
        self._prefaces: dict[str, list[str]] = {}  # Text to put before each call's result.

    @property
    def messages(self) -> list[Message]:
        unfinished = [_result_block(call, UNFINISHED_CALL_OUTCOME, []) for call in self.open_calls]
        # Parallel calls finish in any order, and some servers pair results with calls by position.
        results = sorted(
            [*self._results, *unfinished],
            key=lambda result: self._call_order.index(result["tool_use_id"]),
        )
        content = [*results, *self._other_blocks]
        return [*self._messages, *([{"role": "user", "content": content}] if content else [])]

    @property
    def unread_tokens(self) -> int:
        """An estimate of the tokens added since the model's last reply."""
        parts = [
            block.get("content") or block.get("text")
            for block in self._results + self._other_blocks
        ]
        return sum(len(part) // 3 if isinstance(part, str) else 1_500 for part in parts)

    def apply(self, event: e.Event) -> None:
        self._events.append(event)
        if isinstance(event, e.Rewound) and event.conversation:
            self._reset()
            for kept in conversation(self._events):
                self._apply(kept)
        else:
            self._apply(event)

    def _apply(self, event: e.Event) -> None:
        match event:
            case e.SessionStarted():
                self.system, self.tools = event.system, event.tools
                self._drop_thinking()
            case e.ThinkingDropped():
                self._drop_thinking()
            case e.ContentOmitted(parts):
                self._omit(parts)
            case e.ModelReplied(_, reply):
                self._add_reply(reply)
            case e.Compacted():
                self._replace_history(event)
            case _:
                self._append(event)

    def _append(self, event: MessageEvent | CallEvent | NoticeEvent | IgnoredEvent) -> None:
        if isinstance(event, MessageEvent):
            self._append_message(event)
        elif isinstance(event, CallEvent):
            self._append_to_call(event)
        elif isinstance(event, NoticeEvent):
            if notice := _notice(event):
                self._add_text(tagged("notice", notice))
        elif not isinstance(event, IgnoredEvent):
            assert_never(event)

    def _append_message(self, event: MessageEvent) -> None:
        match event:
            case e.PreambleSent(topic, text, source):
                (self.instruction_files if source else self.preamble)[source or topic] = text
                self._add_text(tagged(topic, text))
            case e.MessageSent(text, attachments, expansion):
                self._add_text(escape_tags(text))
                self._add_text(escape_tags(expansion))
                for file in attachments:
                    self._add_text(tagged("attachment", f"{file.path}\n{file.text}"))
                    self._other_blocks += [_image_block(file.image)] if file.image else []
            case e.UserRan():
                self._add_text(user_command_text(event))
            case e.Recalled(text):
                self._add_text(tagged("recall", text))
            case _:
                assert_never(event)

    def _append_to_call(self, event: CallEvent) -> None:
        match event:
            case e.Reminded(text, call) if call:
                self._prefaces.setdefault(call, []).append(tagged("reminder", text))
            case e.Reminded(text):
                self._add_text(tagged("reminder", text))
            case e.Answered(call, question, answer):
                self._prefaces.setdefault(call, []).extend(_describe_answer(question, answer))
            case e.ActionFinished(call, _, outcome):
                if self.open_calls.pop(call, None):
                    self._results.append(_result_block(call, outcome, self._prefaces.pop(call, [])))
            case _:
                assert_never(event)

    def _add_text(self, text: str) -> None:
        if text.strip():
            self._other_blocks.append({"type": "text", "text": text})

    def _add_reply(self, reply: Reply) -> None:
        content = [b for b in reply.content if b["type"] != "text" or b["text"].strip()]
        self._messages = [*self.messages, {"role": "assistant", "content": content}]
        self._results, self._other_blocks = [], []
        self.open_calls = {call["id"]: call for call in reply.calls}
        self._call_order = list(self.open_calls)

    def _drop_thinking(self) -> None:
        self._messages = [without_thinking(message) for message in self._messages]

    def _omit(self, parts: tuple[str, ...]) -> None:
        self._results = omit_from_blocks(self._results, parts)
        self._other_blocks = omit_from_blocks(self._other_blocks, parts)
        messages = [omit_from_message(message, parts) for message in self._messages]
        tools = omit_from_tools(self.tools, parts)
        if (messages, tools) != (self._messages, self.tools):
            self._messages, self.tools = messages, tools
            self._drop_thinking()

    def _replace_history(self, event: e.Compacted) -> None:
        self._messages, self._results, self._other_blocks, self.open_calls = [], [], [], {}
        for topic, text in self.preamble.items():
            self._add_text(tagged(topic, text))
        for text in self.instruction_files.values():
            self._add_text(tagged("instructions", text))
        if event.earlier:
            self._add_text(tagged("notice", EARLIER_MESSAGES_NOTICE))
            for text in event.earlier:
                self._add_text(escape_tags(text))
        self._add_text(tagged("summary", event.summary))
        if event.notes:
            self._add_text(tagged("recall", event.notes))
        if event.request:
            self._add_text(tagged("notice", _request_notice(event.ending)))
            self._add_text(escape_tags(event.request))


def _request_notice(ending: e.TurnEnding | None) -> str:
    """Return the text that introduces the user's latest request after a compaction."""
    notice = "The user's latest request follows, word for word."
    if ending is None:
        return notice
    if ending == "done":
        return (
            f"{notice} You have already answered it, and its turn has ended. Its constraints "
            "still hold, but do not repeat what you did for it."
        )
    return (
        f"{notice} Its turn ended early ({ending}). Continue it only if the user asks, and do not "
        "repeat what you did for it."
    )


def user_command_text(event: e.UserRan) -> str:
    return tagged("attachment", f"The user ran:\n{event.action}\n{_format_output(event.outcome)}")


def _notice(event: NoticeEvent) -> str:
    """Return the text that notifies the model of the event, or "" if there is none."""
    match event:
        case e.Informed(text):
            return text
        case e.Undone() | e.Redone() | e.Rewound() | e.Recovered():
            return notice_for_model(event)
        case e.TurnEnded("interrupted"):
            return "The user interrupted."
        case e.TurnEnded(ending, message):
            return f"You were paused. {message}" if ending == "stuck" else ""
        case _:
            assert_never(event)


def _describe_answer(question: Question, answer: Answer) -> list[str]:
    """Return the texts that report a question and its answer to the model."""
    match answer.choice:
        case "accept" | "always_accept" if question.advisory:
            agreed = [tagged("notice", "The user saw this advisory and agrees with it.")]
            return [tagged("advisory", question.advisory.text), *(agreed if answer.by_user else [])]
        case "edit" | "fix":
            return [tagged("notice", f"The user ran this command in its place:\n{answer.text}")]
        case "no" if answer.text:
            return [tagged("notice", f"The user's reason: {answer.text}")]
    return []


def _format_output(outcome: Outcome) -> str:
    status = f"\n[exit code {outcome.exit_code}]" if outcome.exit_code else ""
    return (outcome.output.rstrip("\n") or "(no output)") + status


def _result_block(call: str, outcome: Outcome, prefaces: list[str]) -> Block:
    attached = [tagged("attachment", outcome.attached)] if outcome.attached else []
    # The advisory that held a call is its whole result.
    output = [escape_tags(_format_output(outcome))] if outcome.ran or outcome.output else []
    text = "\n".join([*prefaces, *output, *attached])
    content = (
        [{"type": "text", "text": text}, _image_block(outcome.image)] if outcome.image else text
    )
    block: Block = {"type": "tool_result", "tool_use_id": call, "content": content}
    # The Messages API rejects an error result that holds an image.
    return block if outcome.ok or outcome.image else {**block, "is_error": True}


def _image_block(image: Image) -> Block:
    source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
    return {"type": "image", "source": source}
