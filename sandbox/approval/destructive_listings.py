"""Recognise a `find` or an `ls` whose files are deleted, and work out which files it selects."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from itertools import pairwise, takewhile

from remind.bash.commands import Expansion, SimpleCommand
from remind.bash.read_only_forms import has_flag
from remind.sandbox.approval.destructive_words import unquote

DELETING_PROGRAMS = {"rm", "unlink", "shred", "truncate", "rimraf"}


def is_deleted(listing: SimpleCommand, commands: Sequence[SimpleCommand]) -> bool:
    """Return whether the line that consists of `commands` deletes what `listing` selects."""
    pipeline = _pipeline_after(listing, commands)
    words = {*listing.words, *(word for it in pipeline if "xargs" in it.argv for word in it.argv)}
    expanded = [
        word
        for command in commands
        if command.program in DELETING_PROGRAMS
        for word in command.operands
        if isinstance(word, Expansion)
    ]
    is_substituted = any(listing.source in word for word in expanded)
    is_read_in_a_loop = bool(expanded) and any(it.program == "read" for it in pipeline)
    is_passed_on = bool(words & {"-delete", *DELETING_PROGRAMS})
    return "-empty" not in words and (is_passed_on or is_substituted or is_read_in_a_loop)


def listed_words(listing: SimpleCommand) -> list[str]:
    """Return the words that name the files and folders where `listing` starts."""
    if listing.program == "ls":
        return listing.operands or ["*"]
    arguments = [word for word in listing.words[1:] if word not in ("-H", "-L", "-P", "-E")]
    return list(takewhile(lambda word: word[:1] not in "-!(", arguments)) or ["."]


def selection(listing: SimpleCommand, commands: Sequence[SimpleCommand]) -> Callable[[str], bool]:
    """Return a test for the paths that may be selected, going by name patterns and `grep` alone."""
    tests = [
        (test, unquote(value))
        for (previous, test), value in zip(pairwise(listing.words), listing.words[2:], strict=False)
        if previous not in ("!", "-not")
    ]
    globs = [value.lower() for test, value in tests if test in ("-name", "-iname", "-path")]
    expressions = [value for test, value in tests if test in ("-regex", "-iregex")]
    expressions += [
        unquote(command.operands[0])
        for command in _pipeline_after(listing, commands)
        if command.program in ("grep", "egrep") and command.operands
        if not has_flag(command.flags, "-v --invert-match")
    ]

    def selects(path: str) -> bool:
        names = f"./{path.lower()}", *path.lower().split("/")
        is_named = not globs or any(fnmatch(name, each) for name in names for each in globs)
        return is_named and all(_may_match(each, f"./{path}") for each in expressions)

    return selects


def _pipeline_after(first: SimpleCommand, commands: Sequence[SimpleCommand]) -> list[SimpleCommand]:
    later = []
    for command, following in pairwise(commands[commands.index(first) :]):
        if command.next_operator != "|":
            break
        later.append(following)
    return later


def _may_match(expression: str, path: str) -> bool:
    extended = re.sub(r"\\([|()+?])", r"\1", expression)  # Basic syntax escapes these operators.
    try:
        return bool(re.search(extended, path, re.IGNORECASE))
    except re.error:
        return True
