"""Guess which paths a command's words name, from the command line and the files on disk."""

import glob
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from remind.bash.commands import Expansion, SimpleCommand

MAX_EXPANSIONS = 100
FOR_LOOP = re.compile(r"\bfor\s+(\w+)\s+in\s([^;\n]+)")
VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


class WordExpander:
    """Expands braces, globs, `~`, and the variables that the line itself sets."""

    def __init__(self, line: str, commands: Sequence[SimpleCommand]) -> None:
        self._values = {"PWD": ["."], "HOME": ["~"]}
        assignments = [
            (name, value) for command in commands for name, value in command.variables.items()
        ]
        for name, words in assignments + FOR_LOOP.findall(line):
            with suppress(ValueError):
                self._values.setdefault(name, []).extend(shlex.split(words))

    def paths(self, word: str, command: SimpleCommand) -> list[Path]:
        cwd = Path(command.context.cwd).expanduser()
        if not cwd.is_absolute() or not word:  # The folder depends on a variable.
            return []
        names = [os.path.expanduser(word)]
        if isinstance(word, Expansion):
            patterns = map(os.path.expanduser, self._patterns(word))
            names = [name for pattern in patterns for name in glob.glob(pattern, root_dir=cwd)]
        # With a trailing slash, a symlink stands for its target.
        return [(cwd / name).resolve() if name.endswith("/") else cwd / name for name in names]

    def existing(self, words: Sequence[str], command: SimpleCommand) -> list[Path]:
        return [it for word in words for it in self.paths(word, command) if os.path.lexists(it)]

    def _patterns(self, word: str) -> list[str]:
        patterns = [unquote(word).replace("$(pwd)", ".")]
        for each in patterns:  # The loop also visits the patterns that it appends.
            if len(patterns) >= MAX_EXPANSIONS:
                break
            if found := VARIABLE.search(each):
                choices = self._values.get(found[1] or found[2], [])
                patterns += [each.replace(found[0], choice, 1) for choice in choices]
            elif found := BRACES.search(each):
                patterns += [each.replace(found[0], choice, 1) for choice in found[1].split(",")]
        return patterns


def unquote(word: str) -> str:
    """Return a word without its quotes. Raises ValueError if one is not closed."""
    return "".join(shlex.split(word)) if isinstance(word, Expansion) else word
