"""Find the files that Markdown text imports as `@path`, and remove its block comments."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

IMPORT = re.compile(r"(?<![^\s(*])@((?:\\ |[^\s\0])+)")
CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
TRAILING_PUNCTUATION = ".,;:!?)*"


def import_names(text: str) -> Iterator[str]:
    """Yield each word that follows an `@` outside code. It need not name a file."""
    for block in _blocks(text) if "@" in text else ():
        if block.type in ("inline", "html_block"):
            for name in IMPORT.findall(COMMENT.sub(" ", CODE_SPAN.sub("`", block.content))):
                yield name.replace("\\ ", " ").partition("#")[0].rstrip(TRAILING_PUNCTUATION)


def find_import(name: str, folders: Sequence[Path]) -> Path | None:
    """Return the file that an import names in the first of `folders` that has it."""
    paths = (Path(os.path.normpath(folder / os.path.expanduser(name))) for folder in folders)
    return next(filter(os.path.isfile, paths), None)


def without_comments(text: str) -> str:
    """Remove the HTML comments that begin a block. Authors use them for notes to people."""
    lines = text.split("\n")
    for block in reversed(_blocks(text) if "<!--" in text else ()):
        if block.type == "html_block" and block.map and block.content.lstrip().startswith("<!--"):
            start, end = block.map
            rest = COMMENT.sub("", "\n".join(lines[start:end]))
            lines[start:end] = [rest] if rest.strip() else []
    return "\n".join(lines).strip()


@lru_cache(maxsize=256)
def _blocks(text: str) -> "list[Token]":
    from markdown_it import MarkdownIt

    return MarkdownIt().disable("inline").parse(text)
