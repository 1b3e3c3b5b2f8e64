"""Match the command words and the globs of notes against actions and paths."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.bash.effects import written_paths
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.moments import clean_command, clean_glob
from remind.memory.note import Note

MAX_BRACE_GROUPS = 2
MAX_BRACE_OPTIONS = 12


def trigger_reason(note: Note, parsed: ParsedAction) -> str | None:
    """Return a sentence that says why the note's trigger matches the action, or None."""
    if note.on_command and _runs_command(parsed, note.on_command):
        return f"It runs `{note.on_command}`."
    if note.on_path:
        for path in _paths_written_by(parsed):
            if matches_glob(path, note.on_path, parsed.context.root):
                return f"It writes to {path}."
    return None


def _runs_command(parsed: ParsedAction, trigger: str) -> bool:
    """Return whether the action runs every command in `trigger`.

    For an action outside the shell, a trigger is a tool's name followed by words of its input.
    """
    action = parsed.action
    if action.kind != "shell":
        tool, *words = clean_command(trigger).split() or [""]
        return tool == action.tool and all(word in str(action) for word in words)
    patterns = command_patterns(trigger)
    return bool(patterns) and all(
        any(matches_command(command, pattern) for command in parsed.all_commands)
        for pattern in patterns
    )


def command_patterns(words: str) -> list[list[str]]:
    """Return the words of each command in a note's `on_command` or `unless_ran`."""
    commands = ParsedCommand(clean_command(words), ShellContext()).commands if words else []
    return [command.argv for command in commands if command.argv]


def matching_commands(words: str, commands: Sequence[SimpleCommand]) -> list[SimpleCommand]:
    """Return the commands that match any command in `words`."""
    patterns = command_patterns(words)
    return [each for each in commands if any(matches_command(each, one) for one in patterns)]


def matches_command(command: SimpleCommand, pattern: list[str]) -> bool:
    """Match `command` as written, without wrappers, and as the module or script that it runs."""
    forms = [command.argv, command.words]
    if command.words[1:2] == ["-m"]:
        forms.append(command.words[2:])
    if command.program in ("bash", "sh", "zsh"):
        forms.append(command.words[1:])
    return any(_matches_words(words, pattern) for words in forms if words)


def _matches_words(words: list[str], pattern: list[str]) -> bool:
    """Require the pattern's program, its operands in order, and its flags in any position."""
    if not _matches_word(posixpath.basename(words[0]), posixpath.basename(pattern[0])):
        return False
    remaining = iter(words[1:])  # Each operand is searched for after the previous one.
    for wanted in pattern[1:]:
        candidates = words if wanted.startswith("-") else remaining
        if not any(_matches_word(word, wanted) for word in candidates):
            return False
    return True


def _matches_word(word: str, wanted: str) -> bool:
    if posixpath.normpath(word) == posixpath.normpath(wanted) or word.startswith(f"{wanted}="):
        return True
    return "*" in wanted and fnmatchcase(word, wanted)


def _paths_written_by(parsed: ParsedAction) -> list[str]:
    if parsed.action.is_edit:
        return [parsed.context.resolve(parsed.action.path)]
    return [
        command.context.resolve(path)
        for command in parsed.all_commands
        for path in written_paths(command)
    ]


def matches_glob(path: str, glob: str, root: str = "") -> bool:
    """Match a path, which is relative if it is under `root`, against a glob or a list of globs.

    As in .gitignore, a folder matches everything under it, a bare name matches at any depth, and
    a leading slash stands for the root. `*` also matches `/`, and `{a,b}` matches either.
    """
    path = posixpath.expanduser(path)
    return any(fnmatchcase(path, pattern) for pattern in _patterns(glob, root, path[:1] == "/"))


@lru_cache(maxsize=1_000)
def _patterns(globs: str, root: str, for_absolute_path: bool) -> set[str]:
    """Return the `fnmatch` patterns that together match what `globs` stands for."""
    patterns = set()
    for alternative in _expand_braces(clean_glob(globs)):
        for part in {alternative, *re.split(r",\s*", alternative)} - {""}:
            glob = posixpath.normpath(posixpath.expanduser(clean_glob(part, root)))
            patterns |= _patterns_for_one(glob, for_absolute_path, is_root_known=bool(root))
    return patterns


def _patterns_for_one(glob: str, for_absolute_path: bool, *, is_root_known: bool) -> set[str]:
    if glob in (".", "/", "/."):
        return set() if for_absolute_path and is_root_known else {"*"}
    relative = glob.removeprefix("/")
    # Brackets are often part of a name, as in app/[id]/page.tsx.
    patterns = {relative, relative.replace("[", "[[]"), relative.replace("**/", "")}
    patterns.add(relative.removesuffix("/**").removesuffix("/*"))
    if for_absolute_path and is_root_known and glob != relative:
        patterns = {f"/{pattern}" for pattern in patterns}
    elif "/" not in glob or for_absolute_path:
        patterns |= {f"*/{pattern}" for pattern in patterns}
    if "/*" not in relative:  # The glob may name a folder.
        patterns |= {f"{pattern}/*" for pattern in patterns}
    return patterns


def _expand_braces(glob: str) -> list[str]:
    expanded = [glob]
    for match in list(re.finditer(r"\{([^{}]*,[^{}]*)\}", glob))[:MAX_BRACE_GROUPS]:
        options = match[1].split(",")[:MAX_BRACE_OPTIONS]
        expanded = [each.replace(match[0], one.strip(), 1) for each in expanded for one in options]
    return expanded
