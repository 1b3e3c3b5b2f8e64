"""List the commands and the paths that an action names."""

import os
from collections.abc import Iterator
from functools import lru_cache
from glob import iglob
from itertools import islice
from pathlib import Path
from typing import Literal

from remind.bash.commands import Expansion, ParsedCommand, ShellContext, SimpleCommand
from remind.core.actions import Action

Access = Literal["read", "write", "name"]  # With `name`, the contents are not used.
MAX_GLOB_MATCHES = 200
MAX_SCRIPT_DEPTH = 3
SHELLS = frozenset({"bash", "sh", "zsh", "dash", "eval"})
NAMING_PROGRAMS = frozenset({"cd", "ls", "find", "test", "stat", "du", "mkdir"})
WRITING_PROGRAMS = frozenset({"rm", "mv", "tee", "touch", "truncate", "chmod"})


@lru_cache(maxsize=16)
def simple_commands(text: str, cwd: Path, depth: int = 0) -> list[SimpleCommand]:
    """Return a line's commands, with those in substitutions and in the scripts of `sh -c`."""
    parsed = ParsedCommand(text, ShellContext(str(cwd)))
    commands = [*parsed.commands, *parsed.nested]
    scripts = [" ".join(command.operands) for command in commands if command.program in SHELLS]
    for script in scripts if depth < MAX_SCRIPT_DEPTH else ():
        commands += simple_commands(script, cwd, depth + 1)
    return commands


def accessed_paths(action: Action, cwd: Path) -> Iterator[tuple[Path, Access]]:
    """Yield the absolute paths that an action starting in `cwd` names. They need not exist."""
    if action.path:
        yield _absolute(cwd, action.path), "write" if action.is_edit else "read"
    for command in simple_commands(action.command, cwd) if action.command else ():
        folder = _absolute(cwd, command.context.cwd)
        for word, access in _path_words(command):
            path = _absolute(folder, word)
            yield path, access
            if isinstance(word, Expansion):
                yield from ((Path(it), access) for it in islice(iglob(str(path)), MAX_GLOB_MATCHES))


def _path_words(command: SimpleCommand) -> Iterator[tuple[str, Access]]:
    for operator, target in command.redirects:
        if not operator.endswith("&"):
            yield target, "write" if ">" in operator else "read"
    program, operands = command.program, command.operands
    if program in ("echo", "printf"):
        return
    in_place = program == "sed" and any(flag.startswith(("-i", "--in-")) for flag in command.flags)
    for number, word in enumerate(operands, 1):
        is_copy_target = program == "cp" and number == len(operands)
        if program in WRITING_PROGRAMS or in_place or is_copy_target:
            yield word, "write"
        else:
            yield word, "name" if program in NAMING_PROGRAMS else "read"


def _absolute(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(name.replace("\0", ""))))
