"""The text format of a review's prompt and answer, shared by training and serving."""

import json
from dataclasses import dataclass
from typing import Literal

from remind.memory.review import request
from remind.memory.review.answer import MalformedReview, NotesUpdate, parse
from remind.models import Message, Reply
from remind.models.chat_completions import translate

SILENT = "silent"
ReviewKind = Literal["silent", "notes", "reminder", "malformed"]


@dataclass(frozen=True)
class ReviewSample:
    """A model's answer. `truncated` means that the model reached its token limit."""

    text: str
    truncated: bool = False

    @property
    def update(self) -> NotesUpdate:
        """The update that the product would parse from the text; empty if it is malformed."""
        reply = Reply(
            ({"type": "text", "text": self.text},), "max_tokens" if self.truncated else "end_turn"
        )
        try:
            return parse(reply)
        except MalformedReview:
            return {}

    @property
    def kind(self) -> ReviewKind:
        """The type of answer. Unlike at run time, only the word "silent" counts as silence."""
        if self.update:
            return "reminder" if "reminder" in self.update else "notes"
        is_silent = self.text.strip().rstrip(".").lower() == SILENT and not self.truncated
        return "silent" if is_silent else "malformed"


def prompt(input: str) -> list[Message]:
    sent = request.build(input)
    messages = [new for old in sent.messages for new in translate(old)]
    return [{"role": "system", "content": sent.system}, *messages]


def answer(update: NotesUpdate) -> str:
    """Format an update as plain JSON, so that no server has to recognise a tool call."""
    return json.dumps(update, ensure_ascii=False) if update else SILENT
