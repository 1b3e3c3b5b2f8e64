"""One chat template for training and for every server.

A model's own template may drop tools, spell them its own way or add today's date, and each server
renders it a little differently. So it is rendered once, and only the fixed text is kept.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from remind.core.errors import UsageError
from remind.models import Message

CONTEXT = 16_384  # Tokens that hold the longest review and its answer.
MARKS = {"system": "@SYSTEM@", "user": "@USER@"}


@dataclass(frozen=True)
class Template:
    opening: str  # Before the system prompt.
    middle: str  # Between it and the review's input.
    closing: str  # Between that and the answer.
    start: str  # The tokenizer's own first and last tokens.
    end: str

    @classmethod
    def of(cls, render: Callable[[list[Message]], str], start: str, end: str) -> Self:
        text = render([{"role": role, "content": mark} for role, mark in MARKS.items()])
        if not (found := re.fullmatch("(?s)(.*){system}(.*){user}(.*)".format_map(MARKS), text)):
            raise UsageError("This model's chat template has no place for a system prompt.")
        return cls(found[1], found[2], found[3], start, end)

    def jinja(self) -> str:
        """For Transformers, and the servers that read its folders."""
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
        """For Ollama, which refuses a request with tools unless the template mentions them."""
        opening = self.opening.removeprefix(self.start) if adds_start else self.opening
        parts = [_quoted(opening), ".System", _quoted(self.middle), ".Prompt"]
        parts += [_quoted(self.closing), ".Response"]
        body = "".join(f"{{{{ {part} }}}}" for part in parts)
        return (
            "FROM .\n"
            f'TEMPLATE """{{{{ if .Tools }}}}{{{{ end }}}}{body}"""\n'
            f"PARAMETER stop {_quoted(self.end)}\n"
            f"PARAMETER num_ctx {min(context, CONTEXT)}\n"
            "PARAMETER temperature 0\n"
            "PARAMETER repeat_penalty 1\n"
        )


def _quoted(text: str) -> str:
    """JSON's strings are also Jinja's and Go's."""
    return json.dumps(text, ensure_ascii=False)
