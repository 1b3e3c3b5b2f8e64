"""What the model sees: a fold over the events.

Messages are only ever appended, because the prompt cache and the signatures on thinking blocks
both depend on every earlier byte. All text that remind adds passes through `tagged`, and all
text from outside through `inert`.
"""

import re

from remind.agent import events as e
from remind.agent.questions import Answer, Question
from remind.core.actions import Image, Outcome
from remind.core.text import encodable, one_line
from remind.models import Block, Message, Reply, ToolSchema

OUR_TAGS = re.compile(r"<(?=[\s/]*remind-[a-z]+[^<>]*>)", re.IGNORECASE)
LOST = Outcome(
    "remind stopped here. This may have run in part, or not at all.", None, "interrupted"
)


def inert(text: str) -> str:
    """Disarm any imitation of our tags."""
    return OUR_TAGS.sub("&lt;", encodable(text))


def tagged(tag: str, text: str) -> str:
    return f"<remind-{tag}>\n{inert(text)}\n</remind-{tag}>"


class Context:
    def __init__(self) -> None:
        self.system = ""
        self.tools: tuple[ToolSchema, ...] = ()
        self.preamble: dict[str, str] = {}
        self.open_calls: dict[str, Block] = {}
        self._messages: list[Message] = []
        self._results: list[Block] = []  # These two make the next user message, in this order.
        self._asides: list[Block] = []
        self._prefaces: dict[str, list[str]] = {}  # What goes ahead of a call's own result.

    @property
    def messages(self) -> list[Message]:
        lost = [_result(call, LOST, []) for call in self.open_calls]
        content = [*self._results, *lost, *self._asides]
        return [*self._messages, *([{"role": "user", "content": content}] if content else [])]

    @property
    def unread_tokens(self) -> int:
        """A rough count of what has been added since the model's last reply."""
        parts = [
            block.get("content") or block.get("text") for block in self._results + self._asides
        ]
        return sum(len(part) // 3 if isinstance(part, str) else 1_500 for part in parts)

    def apply(self, event: e.Event) -> None:
        match event:
            case e.SessionStarted():
                self.system, self.tools = event.system, event.tools
                self._drop_thinking()
            case e.ThinkingDropped():
                self._drop_thinking()
            case e.Briefed(topic, text):
                self.preamble[topic] = text
                self._say(tagged(topic, text))
            case e.MessageSent(text, attachments):
                self._say(inert(text))
                for file in attachments:
                    self._say(tagged("attachment", f"{file.path}\n{file.text}"))
                    self._asides += [_image(file.image)] if file.image else []
            case e.UserRan(action, outcome):
                self._say(tagged("attachment", f"The user ran:\n{action}\n{_report(outcome)}"))
            case e.Recalled(text):
                self._say(tagged("recall", text))
            case e.Reminded(text, call) if call:
                self._prefaces.setdefault(call, []).append(tagged("reminder", text))
            case e.Reminded(text):
                self._say(tagged("reminder", text))
            case e.Informed(text):
                self._say(tagged("notice", text))
            case e.Undone(_, paths, reason):
                why = f" Their reason: {reason}" if reason else ""
                self._say(tagged("notice", f"The user undid your edits to {_few(paths)}.{why}"))
            case e.Redone(_, paths):
                self._say(tagged("notice", f"The user restored your edits to {_few(paths)}."))
            case e.TurnEnded("interrupted"):
                self._say(tagged("notice", "The user interrupted."))
            case e.TurnEnded("stuck", why):
                self._say(tagged("notice", f"You were paused. {why}"))
            case e.Answered(call, question, answer):
                self._prefaces.setdefault(call, []).extend(_verdict(question, answer))
            case e.ActionFinished(call, _, outcome) if call in self.open_calls:
                del self.open_calls[call]
                self._results.append(_result(call, outcome, self._prefaces.pop(call, [])))
            case e.ModelReplied(_, reply):
                self._add_reply(reply)
            case e.Compacted():
                self._start_over(event)

    def _say(self, text: str) -> None:
        if text.strip():
            self._asides.append({"type": "text", "text": text})

    def _add_reply(self, reply: Reply) -> None:
        content = [b for b in reply.content if b["type"] != "text" or b["text"].strip()]
        self._messages = [*self.messages, {"role": "assistant", "content": content}]
        self._results, self._asides = [], []
        self.open_calls = {call["id"]: call for call in reply.calls}

    def _drop_thinking(self) -> None:
        self._messages = [
            {**message, "content": [b for b in message["content"] if "thinking" not in b["type"]]}
            for message in self._messages
        ]

    def _start_over(self, event: e.Compacted) -> None:
        self._messages, self._results, self._asides, self.open_calls = [], [], [], {}
        for topic, text in self.preamble.items():
            self._say(tagged(topic, text))
        self._say(tagged("summary", event.summary))
        if event.notes:
            self._say(tagged("recall", event.notes))
        if event.request:
            self._say(tagged("notice", "The user's latest request follows, word for word."))
            self._say(inert(event.request))


def _verdict(question: Question, answer: Answer) -> list[str]:
    """What the model must know of a question and its answer."""
    match answer.choice:
        case "accept" if question.advisory:
            agreed = [tagged("notice", "The user saw this advisory and agrees with it.")]
            return [tagged("advisory", question.advisory.text), *(agreed if answer.by_user else [])]
        case "edit" | "fix":
            return [tagged("notice", f"The user ran this command in its place:\n{answer.text}")]
        case "no" if answer.text:
            return [tagged("notice", f"The user's reason: {answer.text}")]
    return []


def _few(paths: tuple[str, ...]) -> str:
    return one_line(", ".join(paths), 500)


def _report(outcome: Outcome) -> str:
    status = f"\n[exit code {outcome.exit_code}]" if outcome.exit_code else ""
    return (outcome.output.rstrip("\n") or "(no output)") + status


def _result(call: str, outcome: Outcome, prefaces: list[str]) -> Block:
    text = "\n".join([*prefaces, inert(_report(outcome))])
    content = [{"type": "text", "text": text}, _image(outcome.image)] if outcome.image else text
    block: Block = {"type": "tool_result", "tool_use_id": call, "content": content}
    return block if outcome.ok else {**block, "is_error": True}


def _image(image: Image) -> Block:
    source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
    return {"type": "image", "source": source}
