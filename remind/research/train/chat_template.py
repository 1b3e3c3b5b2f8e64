"""One chat template for training and for every server.

A model's own template may drop tools, format them its own way or add today's date, and each server
renders it a little differently. So it is rendered once, and only the fixed text is kept.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from remind.core.errors import UsageError
from remind.models import Message

CONTEXT_TOKENS = 16_384  # Tokens that hold the longest review and its answer.
PLACEHOLDERS = {"system": "@SYSTEM@", "user": "@USER@"}


@dataclass(frozen=True)
class ChatTemplate:
    """The fixed text that a model's chat format puts around each message."""

    opening: str  # Before the system prompt.
    middle: str  # Between the system prompt and the review's input.
    closing: str  # Between the input and the answer.
    start: str  # The tokenizer's own first and last tokens.
    end: str

    @classmethod
    def of(cls, render: Callable[[list[Message]], str], start: str, end: str) -> Self:
        text = render(
            [{"role": role, "content": placeholder} for role, placeholder in PLACEHOLDERS.items()]
        )
        if not (
            found := re.fullmatch("(?s)(.*){system}(.*){user}(.*)".format_map(PLACEHOLDERS), text)
        ):
            raise UsageError(
                "This model's chat template has no place for a system prompt. "
                "Choose another base model."
            )
        return cls(found[1], found[2], found[3], start, end)

    def jinja(self) -> str:
        """Return the template for Transformers, and for servers that read its folders."""
        around = {
            "system": (self.opening, self.middle),
            "user": ("", self.closing),
            "assistant": ("", self.end),
        }
        cases = "".join(
            f"{{% if message.role == '{role}' %}}"
            f"{{{{ {_quoted(before)} + message.content + {_quoted(after)} }}}}{{% endif %}}"
            for role, (before, after) in around.items()
        )
        return f"{{% for message in messages %}}{cases}{{% endfor %}}"

    def modelfile(self, context: int, adds_start: bool) -> str:
        """Return an Ollama Modelfile. Ollama accepts tools only if it mentions them."""
        opening = self.opening.removeprefix(self.start) if adds_start else self.opening
        parts = [_quoted(opening), ".System", _quoted(self.middle), ".Prompt"]
        parts += [_quoted(self.closing), ".Response"]
        body = "".join(f"{{{{ {part} }}}}" for part in parts)
        return (
            "FROM .\n"
            f'TEMPLATE """{{{{ if .Tools }}}}{{{{ end }}}}{body}"""\n'
            f"PARAMETER stop {_quoted(self.end)}\n"
            f"PARAMETER num_ctx {min(context, CONTEXT_TOKENS)}\n"
            "PARAMETER temperature 0\n"
            "PARAMETER repeat_penalty 1\n"
        )


def _quoted(text: str) -> str:
    """Quote `text` as a JSON string, which is also valid in Jinja and Go templates."""
    return json.dumps(text, ensure_ascii=False)
