"""Bash syntax, by tree-sitter, behind guards for the input that crashes or stalls it."""

from functools import cache, lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

MAX_BYTES = 200_000
MAX_PIPES = 256  # Parsing time grows faster than the square of a pipeline's length.
MAX_HEREDOCS = 200  # And with the square of the number of here-documents.
# Some non-ASCII characters crash the grammar's scanner. One byte for one keeps the offsets true.
TO_ASCII = bytes(range(1, 128)).join((b"_", b"_" * 128))


class Script(NamedTuple):
    """A parsed command. Read a node with `text`: the tree itself holds masked bytes."""

    source: bytes
    root: Node

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")


@cache
def _language() -> Language:
    """From the compiled module alone: the package around it takes a hook 10 ms to import."""
    package = find_spec("tree_sitter_bash")
    folders = package.submodule_search_locations if package else None
    binding = PathFinder.find_spec("tree_sitter_bash._binding", folders)
    assert binding and binding.loader
    module = module_from_spec(binding)
    binding.loader.exec_module(module)
    return Language(module.language())


@lru_cache(maxsize=32)
def parse(command: str) -> Script | None:
    """The tree of `command`, errors and all, or None where parsing it is not safe."""
    source = command.encode("utf-8", "replace")
    if len(source) > MAX_BYTES or source.count(b"|") > MAX_PIPES:
        return None
    if source.count(b"<<") > MAX_HEREDOCS:
        return None
    return Script(source, Parser(_language()).parse(source.translate(TO_ASCII)).root_node)
