"""Find commands that visibly destroy what undo cannot restore.

This is a guard against accidents. It uses the lenient parser, which is safe because it can only
add a question. It does not see into scripts, programs, or variables that an earlier line set.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.bash.read_only_forms import has_flag
from remind.core.errors import RemindError
from remind.sandbox.approval.destructive_git import GitCommand
from remind.sandbox.approval.destructive_listings import (
    DELETING_PROGRAMS,
    is_deleted,
    listed_words,
    selection,
)
from remind.sandbox.approval.destructive_words import WordExpander
from remind.sandbox.snapshots.at_risk import find_at_risk

COPYING_PROGRAMS = {"cp", "mv", "ln", "install", "rsync"}
OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O",), "sort": ("-o",)}
TRUNCATING_REDIRECT = re.compile(r"[\d&]?>\|?")
IN_PLACE_WITHOUT_BACKUP = re.compile(r"-[Enprsz0-9]*i|--in-place")
MAX_COPIED_ENTRIES = 10_000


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
    can_snapshot: Callable[[], bool],
    has_copy: Callable[[str], bool] = lambda path: False,
) -> str:
    """Return what `line` would destroy for good, or an empty string.

    Files count if they are in `root` or a `writable` folder. A command whose words are exactly
    one of the `allowed` prefixes is not examined. `can_snapshot` is called at most once.
    """
    # The parser drops a redirect that follows no command, as in `> file`.
    parsed = ParsedCommand(f": ; {line}", ShellContext(str(cwd)))
    commands = [*parsed.commands, *parsed.nested]
    expander, can_snapshot = WordExpander(line, commands), cache(can_snapshot)
    for command in commands:
        if tuple(command.argv) in allowed:
            continue
        if command.program == "git" and (lost := GitCommand.of(command).lost_history()):
            return f"it {lost}, which undo cannot restore"
        with suppress(OSError, ValueError, RemindError):  # Then the command will fail too.
            for paths, selects in _targets(command, commands, expander, root):
                if found := find_at_risk(root, paths, selects, writable, can_snapshot, has_copy):
                    return f"undo cannot restore {found}"
    return ""


def _targets(
    command: SimpleCommand, commands: Sequence[SimpleCommand], expander: WordExpander, root: Path
) -> Iterator[Targets]:
    written = expander.existing(_written_words(command), command)
    yield Targets([path.resolve() for path in written if path.is_file()])

    if command.program in DELETING_PROGRAMS:
        recursive = command.program == "rimraf" or has_flag(command.flags, "-r -R --recursive")
        named = expander.existing(command.operands, command)
        yield Targets([path for path in named if recursive or not path.is_dir()])
    elif command.program == "rsync" and any(flag.startswith("--delete") for flag in command.flags):
        yield Targets(expander.existing(command.operands[-1:], command))
    elif command.program in COPYING_PROGRAMS and command.operands:
        yield Targets(_overwritten(command, expander, root))
    elif command.program in ("find", "ls") and is_deleted(command, commands):
        named = expander.existing(listed_words(command), command)
        yield Targets(named, selection(command, commands))
    elif command.program == "git":
        git = GitCommand.of(command)
        yield Targets(git.cleaned_paths() + git.discarded_paths())


def _written_words(command: SimpleCommand) -> list[str]:
    """Return the words that name the files whose contents the command replaces."""
    words = [to for operator, to in command.redirects if TRUNCATING_REDIRECT.fullmatch(operator)]
    match command.program:
        case "tee" if not has_flag(command.flags, "-a --append"):
            words += command.operands
        case "sed" | "perl" if any(map(IN_PLACE_WITHOUT_BACKUP.fullmatch, command.flags)):
            words += command.operands
        case "dd":
            words += [it.removeprefix("of=") for it in command.operands if it.startswith("of=")]
        case program if output := command.value_of(*OUTPUT_OPTIONS.get(program, ())):
            words.append(output)
    return words


def _overwritten(command: SimpleCommand, expander: WordExpander, root: Path) -> list[Path]:
    """Return the files that a copy or a move replaces, and what a move takes out of `root`."""
    is_rsync = command.program == "rsync"
    keeping_flags = "-n -b --dry-run --ignore-existing" if is_rsync else "-n -i -b --no-clobber"
    keeps_existing = has_flag(command.flags, f"{keeping_flags} --backup") or (
        command.program == "ln" and not has_flag(command.flags, "-f --force")
    )
    target_word = (not is_rsync and command.value_of("-t")) or command.operands[-1]
    sources = [
        (source, word.endswith(("/.", "/") if is_rsync else "/."))
        for word in command.operands
        if word != target_word
        for source in expander.existing([word], command)
    ]
    lost = []
    for target in expander.paths(target_word, command):
        if command.program == "mv" and not target.resolve().is_relative_to(root):
            lost += [source for source, _ in sources]  # The sandbox's /tmp is temporary.
        if not keeps_existing:
            lost += filter(Path.is_file, _destinations(sources, target))
    return lost


def _destinations(sources: Sequence[tuple[Path, bool]], target: Path) -> Iterator[Path]:
    """Yield where each file lands. A source comes with whether only its contents are copied."""
    yield target
    for source, contents_only in sources if target.is_dir() else ():
        yield (copy := target if contents_only else target / source.name)
        if copy.is_dir():
            files = islice(source.rglob("*"), MAX_COPIED_ENTRIES)
            yield from (copy / file.relative_to(source) for file in files)
