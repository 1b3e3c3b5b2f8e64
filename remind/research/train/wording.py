"""A review as the trained model reads and writes it, in training and on a server alike."""

import json
from dataclasses import dataclass
from typing import Literal

from remind.memory.review import request
from remind.memory.review.answer import Malformed, Update, parse
from remind.models import Message, Reply
from remind.models.openai import translate

SILENT = "silent"
Kind = Literal["silent", "notes", "reminder", "malformed"]


@dataclass(frozen=True)
class Sample:
    """What a model wrote. It is `cut` if it ran out of tokens first."""

    text: str
    cut: bool = False

    @property
    def update(self) -> Update:
        """What the reviewer would make of it: nothing, if it cannot be read."""
        reply = Reply(
            ({"type": "text", "text": self.text},), "max_tokens" if self.cut else "end_turn"
        )
        try:
            return parse(reply)
        except Malformed:
            return {}

    @property
    def kind(self) -> Kind:
        """The reviewer lets stray prose pass as silence. Here only the word itself does."""
        if self.update:
            return "reminder" if "reminder" in self.update else "notes"
        said_so = self.text.strip().rstrip(".").lower() == SILENT and not self.cut
        return "silent" if said_so else "malformed"


def prompt(input: str) -> list[Message]:
    sent = request.build(input)
    messages = [new for old in sent.messages for new in translate(old)]
    return [{"role": "system", "content": sent.system}, *messages]


def answer(update: Update) -> str:
    """Plain JSON, as in the prompt's examples: it needs no server to recognise a tool call."""
    return json.dumps(update, ensure_ascii=False) if update else SILENT
