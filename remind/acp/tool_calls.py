"""Describe an action, its output and its diff in the protocol's terms."""

from itertools import groupby
from pathlib import Path
from typing import Literal

from acp import schema

from remind.agent.markdown_export import code_block
from remind.core.actions import Action, ActionKind
from remind.core.text import one_line, printable
from remind.core.unified_diff import parse_diff

CallContent = schema.ContentToolCallContent | schema.FileEditToolCallContent
KINDS: dict[ActionKind, Literal["execute", "edit", "read", "other"]] = {
    "shell": "execute",
    "edit": "edit",
    "read": "read",
    "other": "other",
}
MAX_TITLE_CHARACTERS = 200


def call_title(action: Action) -> str:
    return one_line(action.command or action.summary, MAX_TITLE_CHARACTERS)


def markdown_content(text: str) -> list[CallContent]:
    block = schema.TextContentBlock(text=printable(text))
    return [schema.ContentToolCallContent(content=block)] if text else []


def plain_content(text: str) -> list[CallContent]:
    """Return content that a client shows as it is, rather than as Markdown."""
    return markdown_content(code_block(printable(text).rstrip())) if text.strip() else []


def diff_content(diff: str, root: Path) -> list[CallContent]:
    """Return the old and the new text of each hunk, because the protocol has no patches."""
    content: list[CallContent] = []
    hunks = groupby(parse_diff(diff), lambda line: (line.path, line.sign in ("+", "-", " ")))
    for (path, is_hunk), group in hunks:
        lines = list(group)
        old = "".join(f"{line.text}\n" for line in lines if line.sign != "+")
        new = "".join(f"{line.text}\n" for line in lines if line.sign != "-")
        if is_hunk:
            file = str(root / path)
            content.append(
                schema.FileEditToolCallContent(path=file, old_text=old or None, new_text=new)
            )
    return content
