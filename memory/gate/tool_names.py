"""Guess from its name whether a tool only reads, for hosts that do not declare an action's kind."""

import re

READ_WORDS = frozenset({
    "describe", "fetch", "find", "get", "glob", "grep", "list", "query", "read", "search", "show",
    "think", "view",
})  # fmt: skip
# A conjunction counts as a write, because it introduces a second verb: `find_and_tag`.
WRITE_WORDS = frozenset({
    "add", "append", "apply", "cancel", "clear", "create", "delete", "drop", "edit", "exec",
    "execute", "insert", "install", "mark", "modify", "move", "patch", "put", "refresh", "remove",
    "rename", "replace", "reset", "run", "save", "send", "set", "sync", "update", "upsert", "write",
    "and", "or", "then",
})  # fmt: skip


def looks_read_only(tool: str) -> bool:
    """Return whether the name has a word such as `get` and no word such as `replace`.

    A doubtful name counts as a write, which can lose an advisory but cannot cause a wrong one.
    """
    name = tool.rpartition("__")[2]  # In `mcp__search__reindex`, `search` is the server's name.
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    return bool(words & READ_WORDS) and not words & WRITE_WORDS
