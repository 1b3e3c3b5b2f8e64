"""Find commands that visibly destroy what undo cannot restore.

This is a guard against accidents. It uses the lenient parser, which is safe because it can only
add a question. It does not see into scripts, programs or variables.
"""

import glob
import os
import re
import shlex
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from remind.bash.commands import Expansion, ParsedCommand, ShellContext, SimpleCommand
from remind.bash.read_only_forms import has_flag
from remind.core.errors import RemindError
from remind.sandbox.approval.destructive_git import GitCommand
from remind.sandbox.snapshots.at_risk import find_at_risk

DELETING_PROGRAMS = {"rm", "unlink", "shred", "truncate", "rimraf"}
COPYING_PROGRAMS = {"cp", "mv", "ln", "install"}
TRUNCATING_REDIRECT = re.compile(r"[\d&]?>\|?")
MAX_BRACE_EXPANSIONS = 100


class Targets(NamedTuple):
    """The paths that a command deletes or overwrites, with everything below them."""

    paths: list[Path]
    selects: Callable[[str], bool] = lambda path: True  # Narrows them to some of the files.


def destruction_objection(
    line: str,
    root: Path,
    cwd: Path,
    *,
    writable: Sequence[Path],
    allowed: Container[tuple[str, ...]],
) -> str:
    """Return what `line` would destroy for good, or an empty string.

    Files count if they are in `root` or a `writable` folder. A command whose words are exactly
    one of the `allowed` prefixes is not examined.
    """
    parsed = ParsedCommand(line, ShellContext(str(cwd)))
    commands = [*parsed.commands, *parsed.nested]
    for command, following in zip(commands, [*commands[1:], None], strict=False):
        if tuple(command.argv) in allowed:
            continue
        if command.program == "git" and (lost := GitCommand.of(command).lost_history()):
            return f"it {lost}, which undo cannot restore"
        with suppress(OSError, ValueError, RemindError):  # Then the command will fail too.
            for paths, selects in _targets(command, following, root):
                if found := find_at_risk(root, paths, selects, writable):
                    return f"undo cannot restore {found}"
    return ""


def _targets(
    command: SimpleCommand, following: SimpleCommand | None, root: Path
) -> Iterator[Targets]:
    def existing(words: Sequence[str]) -> list[Path]:
        return [path for word in words for path in _expand(word, command) if os.path.lexists(path)]

    written = [to for operator, to in command.redirects if TRUNCATING_REDIRECT.fullmatch(operator)]
    if command.program == "tee" and not has_flag(command.flags, "-a --append"):
        written += command.operands
    elif command.program == "dd":
        written += [word.removeprefix("of=") for word in command.operands if word.startswith("of=")]
    yield Targets([path.resolve() for path in existing(written) if path.is_file()])

    if command.program in DELETING_PROGRAMS:
        recursive = command.program == "rimraf" or has_flag(command.flags, "-r -R --recursive")
        yield Targets(
            [path for path in existing(command.operands) if recursive or not path.is_dir()]
        )
    elif command.program in COPYING_PROGRAMS and command.operands:
        yield Targets(_overwritten(command, existing(command.operands[:-1]), root))
    elif command.program == "rsync" and any(flag.startswith("--delete") for flag in command.flags):
        yield Targets(existing(command.operands[-1:]))
    elif command.program == "find" and _find_deletes(command, following):
        starts = list(takewhile(lambda word: word[:1] not in "-!(", command.words[1:]))
        yield Targets(existing(starts or ["."]), _find_filter(command.words))
    elif command.program == "git":
        yield Targets(GitCommand.of(command).cleaned_paths())


def _expand(word: str, command: SimpleCommand) -> list[Path]:
    """Return the paths that a word names, after the expansion of braces, globs and `~`."""
    cwd = Path(command.context.cwd).expanduser()
    if not cwd.is_absolute() or not word:  # The folder depends on a variable.
        return []
    if not isinstance(word, Expansion):
        return [cwd / os.path.expanduser(word)]
    pattern = re.sub(r"\$(PWD\b|\{PWD\}|\(pwd\))", ".", "".join(shlex.split(word)))
    patterns = [os.path.expanduser(re.sub(r"^\$(HOME\b|\{HOME\})", "~", pattern))]
    for each in patterns:  # The loop also visits the patterns that it appends.
        braces = re.search(r"\{([^{}]*,[^{}]*)\}", each)
        if braces and len(patterns) < MAX_BRACE_EXPANSIONS:
            patterns += [each.replace(braces[0], choice, 1) for choice in braces[1].split(",")]
    return [cwd / name for each in patterns for name in glob.glob(each, root_dir=cwd)]


def _overwritten(command: SimpleCommand, sources: list[Path], root: Path) -> list[Path]:
    """Return the files that a copy or a move replaces, and what a move takes out of `root`."""
    keeps_existing = has_flag(command.flags, "-n -i -b --no-clobber --backup") or (
        command.program == "ln" and not has_flag(command.flags, "-f --force")
    )
    lost = []
    for target in _expand(command.operands[-1], command):
        if command.program == "mv" and not target.resolve().is_relative_to(root):
            lost += sources  # The sandbox's /tmp does not outlive the session.
        replaced = [target / source.name for source in sources] if target.is_dir() else [target]
        lost += [path for path in replaced if path.is_file() and not keeps_existing]
    return lost


def _find_deletes(find: SimpleCommand, following: SimpleCommand | None) -> bool:
    pipes_to_xargs = following and find.next_operator == "|" and following.argv[:1] == ["xargs"]
    words = {*find.words, *(following.argv if following and pipes_to_xargs else ())}
    return "-empty" not in words and bool(words & {"-delete", *DELETING_PROGRAMS})


def _find_filter(words: list[str]) -> Callable[[str], bool]:
    """Return a test for the paths that `find` may select, going by its name patterns alone."""
    patterns = [
        ("".join(shlex.split(value)) if isinstance(value, Expansion) else value).lower()
        for (previous, test), value in zip(pairwise(words), words[2:], strict=False)
        if test in ("-name", "-iname", "-path") and previous not in ("!", "-not")
    ]

    def selects(path: str) -> bool:
        names = f"./{path.lower()}", *path.lower().split("/")
        return not patterns or any(fnmatch(name, each) for name in names for each in patterns)

    return selects
