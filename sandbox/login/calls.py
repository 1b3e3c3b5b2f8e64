"""Find where a command line calls programs. Nothing is allowed on the strength of this."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from remind.bash.commands import ShellContext, SimpleCommand
from remind.bash.syntax import SyntaxTree, parse

UNKNOWN_WORD = "\0"
XARGS_OPTIONS = re.compile(r"-.*|\d+|\0")


class Call(NamedTuple):
    words: list[str]  # From the program on. A word that the shell expands is UNKNOWN_WORD.
    start: int  # The byte offsets of the program's name in the command line.
    end: int

    def matches(self, argv: list[str]) -> bool:
        """Return whether running this call could have produced `argv`."""
        known = list(takewhile(lambda word: word != UNKNOWN_WORD, self.words))
        return argv[: len(known)] == known


def find_calls(command: str) -> Iterator[Call]:
    """Yield each call, also in loops and substitutions, and behind `timeout`, `env` or `xargs`."""
    tree = parse(command)
    if tree is None or tree.root.has_error:
        return
    stack = [tree.root]
    while stack:
        node = stack.pop()
        stack += reversed(node.named_children)
        if node.type == "command" and (call := _call(tree, node)):
            yield call


def _call(tree: SyntaxTree, node: Node) -> Call | None:
    parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
    words = [_literal(tree.text(part)) for part in parts]
    command = SimpleCommand(words, " ".join(words), ShellContext(), optional=False)
    own = command.words
    if command.program == "xargs":
        own = own[1 + len(list(takewhile(XARGS_OPTIONS.fullmatch, own[1:]))) :]
    if not own or command.runner:
        return None
    name = parts[len(words) - len(own)]
    return Call(own, name.start_byte, name.end_byte)


def _literal(source: str) -> str:
    if len(source) < 200 and not re.search(r"[$`*?[{(~\\]", source):
        with suppress(ValueError):
            return "".join(shlex.split(source))
    return UNKNOWN_WORD
