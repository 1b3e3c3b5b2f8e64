"""Parse bash with tree-sitter, guarding against input that crashes or stalls the parser."""

from functools import cache, lru_cache
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

MAX_BYTES = 200_000
MAX_PIPES = 256  # Parsing time grows faster than the square of a pipeline's length.
MAX_HEREDOCS = 200  # Parsing time grows with the square of the number of here-documents.
# Some non-ASCII characters crash the grammar's scanner. This table replaces NUL and each non-ASCII
# byte with one underscore, so that byte offsets stay valid.
TO_ASCII = b"_" + bytes(range(1, 128)) + b"_" * 128


class SyntaxTree(NamedTuple):
    """A parsed command line. Read a node's source with `text`: the nodes hold masked bytes."""

    source: bytes
    root: Node

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")


@cache
def _language() -> Language:
    import tree_sitter_bash  # Slow to import, and a hook for a file tool parses no command.

    return Language(tree_sitter_bash.language())


@lru_cache(maxsize=32)
def parse(command: str) -> SyntaxTree | None:
    """Return the syntax tree of `command`, which may contain errors, or None if it is too large."""
    source = command.encode("utf-8", "replace")
    if len(source) > MAX_BYTES or source.count(b"|") > MAX_PIPES:
        return None
    if source.count(b"<<") > MAX_HEREDOCS:
        return None
    return SyntaxTree(source, Parser(_language()).parse(source.translate(TO_ASCII)).root_node)
