"""Read the YAML front matter of a Markdown file, as leniently as the agents that write it.

Real files are often not valid YAML: a description contains `: `, or a glob begins with `*`. So each
top-level field is parsed by itself, and one that YAML rejects is taken as plain text.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from remind.core.errors import UsageError
from remind.core.text import one_line

OPENING = re.compile(r"\s*---[ \t]*\n")
CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
FIELD_START = re.compile(r"^([A-Za-z][\w-]*)[ \t]*:", re.MULTILINE)
# An item of a list that is written as text. A comma inside braces or parentheses is part of it.
LIST_ITEM = re.compile(r"(?:\{[^{}]*\}|\([^()]*\)|[^,\n])+")
CLOSING_MARKS = {"[": "]", "{": "}", '"': '"', "'": "'"}


@dataclass(frozen=True)
class Document:
    """A Markdown file. A field that is absent is empty."""

    body: str
    fields: dict[str, str] = field(default_factory=dict)  # The text after each name's colon.

    def text(self, name: str) -> str:
        value = self._value(name)
        return (value if isinstance(value, str) else self.fields[name]).strip()

    def items(self, name: str) -> tuple[str, ...]:
        """Return a field that is a YAML list, or text with commas between its items."""
        value = self._value(name)
        if isinstance(value, list):
            return tuple(item.strip() for item in value if isinstance(item, str) and item.strip())
        text = self.text(name)
        if text.startswith("[") and text.endswith("]"):
            text = text[1:-1]
        items = (item.strip().removeprefix("- ").strip("\"' ") for item in LIST_ITEM.findall(text))
        return tuple(filter(None, items))

    def flag(self, name: str, default: bool = False) -> bool:
        text = self.text(name).lower()
        return text in ("true", "yes", "on") if text else default

    def _value(self, name: str) -> object:
        return _parse_value(self.fields[name]) if name in self.fields else ""


def parse_document(text: str) -> Document:
    """Split a file into its fields and its body. Raises UsageError if the fields are malformed."""
    if not (opening := OPENING.match(text)):
        return Document(text.strip())
    if not (closing := CLOSING.search(text, opening.end())):
        raise UsageError("its front matter has no closing --- line")
    before_first, *pairs = FIELD_START.split(text[opening.end() : closing.start()])
    if any(line.strip()[:1] not in ("", "#") for line in before_first.splitlines()):
        raise UsageError("its front matter should be lines like `name: value`")
    fields: dict[str, str] = {}
    for name, value in zip(pairs[::2], pairs[1::2], strict=True):
        fields.setdefault(name, value)
        first, rest = value.strip()[:1], value.strip()[1:]
        if first in CLOSING_MARKS and CLOSING_MARKS[first] not in rest:
            raise UsageError(f"{one_line(name, 40)} in its front matter has an unclosed {first}")
    return Document(text[closing.end() :].strip(), fields)


@lru_cache(maxsize=4096)
def _parse_value(source: str) -> object:
    """Return the YAML value, in which every scalar is text, or None if it is not valid YAML."""
    import yaml

    with suppress(yaml.YAMLError, RecursionError):
        return yaml.load(f"value: {source}", yaml.BaseLoader)["value"]
    return None
