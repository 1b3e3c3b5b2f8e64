"""Notes that ask to be delivered at a command or at a path."""

import posixpath
from fnmatch import fnmatchcase

from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand
from remind.bash.effects import written
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.note import Note


def fires(note: Note, attempt: ParsedAction) -> str | None:
    """Why `note` applies to `attempt`, if it does."""
    if note.on_command and _runs(attempt, note.on_command):
        return f"It runs `{note.on_command}`."
    if note.on_path:
        for path in _targets(attempt):
            if _covers(note.on_path, path):
                return f"It writes to {path}."
    return None


def _runs(attempt: ParsedAction, trigger: str) -> bool:
    action = attempt.action
    if action.tool != "bash":
        tool, *words = trigger.split() or [""]
        return tool == action.tool and all(word in str(action) for word in words)
    wanted = [call for call in ParsedCommand(trigger, ShellContext()).calls if call.argv]
    return bool(wanted) and all(
        any(_has(call, part.argv) for call in attempt.every_call) for part in wanted
    )


def _has(call: SimpleCommand, wanted: list[str]) -> bool:
    """Whether `call` starts that program with those words: operands in order, flags anywhere."""
    module = call.words[2:] if call.words[1:2] == ["-m"] else []
    script = call.words[1:] if call.program in ("bash", "sh", "zsh") else []
    for words in filter(None, (call.argv, call.words, module, script)):
        if posixpath.basename(words[0]) == posixpath.basename(wanted[0]):
            rest = iter(words[1:])
            if all(
                any(_is(word, want) for word in (words if want[:1] == "-" else rest))
                for want in wanted[1:]
            ):
                return True
    return False


def _is(word: str, wanted: str) -> bool:
    same = posixpath.normpath(word) == posixpath.normpath(wanted) or word.startswith(f"{wanted}=")
    return same or "*" in wanted and fnmatchcase(word, wanted)


def _targets(attempt: ParsedAction) -> list[str]:
    if attempt.action.is_edit:
        return [attempt.place.resolve(attempt.action.path)]
    return [call.place.resolve(path) for call in attempt.every_call for path in written(call)]


def _covers(glob: str, path: str) -> bool:
    """As in .gitignore, a folder covers all under it, and a bare name matches at any depth."""
    glob = glob.removeprefix("./").rstrip("/")
    globs = {glob, glob.replace("**/", ""), glob.removesuffix("/**").removesuffix("/*")}
    if "/" not in glob or path.startswith("/"):
        globs |= {f"*/{pattern}" for pattern in globs}
    folder = "/*" not in glob
    return any(fnmatchcase(path, g) or folder and fnmatchcase(path, f"{g}/*") for g in globs)
