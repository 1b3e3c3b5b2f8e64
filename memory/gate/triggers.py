"""Matches a note's trigger (`on_command` or `on_path`) against a proposed action."""

import posixpath
from fnmatch import fnmatchcase

from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.bash.effects import written_paths
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.note import Note


def trigger_reason(note: Note, parsed: ParsedAction) -> str | None:
    """Return a sentence that says why the note's trigger matches the action, or None."""
    if note.on_command and _runs_command(parsed, note.on_command):
        return f"It runs `{note.on_command}`."
    if note.on_path:
        for path in _paths_written_by(parsed):
            if _matches_glob(path, note.on_path):
                return f"It writes to {path}."
    return None


def _runs_command(parsed: ParsedAction, trigger: str) -> bool:
    """Return whether the action runs every command in `trigger`.

    For an action outside the shell, a trigger is a tool's name followed by words of its input.
    """
    action = parsed.action
    if action.kind != "shell":
        tool, *words = trigger.split() or [""]
        return tool == action.tool and all(word in str(action) for word in words)
    patterns = [
        command.argv for command in ParsedCommand(trigger, ShellContext()).commands if command.argv
    ]
    return bool(patterns) and all(
        any(_matches_command(command, pattern) for command in parsed.all_commands)
        for pattern in patterns
    )


def _matches_command(command: SimpleCommand, pattern: list[str]) -> bool:
    """Match `command` as written, without wrappers, and as the module or script that it runs."""
    forms = [command.argv, command.words]
    if command.words[1:2] == ["-m"]:
        forms.append(command.words[2:])
    if command.program in ("bash", "sh", "zsh"):
        forms.append(command.words[1:])
    return any(_matches_words(words, pattern) for words in forms if words)


def _matches_words(words: list[str], pattern: list[str]) -> bool:
    """Require the pattern's program, its operands in order, and its flags in any position."""
    if posixpath.basename(words[0]) != posixpath.basename(pattern[0]):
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


def _matches_glob(path: str, glob: str) -> bool:
    """As in .gitignore, a folder matches everything under it, and a bare name at any depth."""
    glob = glob.removeprefix("./").rstrip("/")
    patterns = {glob, glob.replace("**/", ""), glob.removesuffix("/**").removesuffix("/*")}
    if "/" not in glob or path.startswith("/"):
        patterns |= {f"*/{pattern}" for pattern in patterns}
    if "/*" not in glob:  # The glob may name a folder.
        patterns |= {f"{pattern}/*" for pattern in patterns}
    return any(fnmatchcase(path, pattern) for pattern in patterns)
