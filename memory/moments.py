"""When a note is shown: its triggers and conditions, as people type them and as they are read.

A *moment* is the start of a turn, a command, an edit of a path, or the end of a turn. A *condition*
silences the note when its rule is already met.
"""

import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from remind.core.errors import UsageError
from remind.core.text import one_line
from remind.memory.note import STANDING_KINDS, Note

COMMAND_FIELDS = ("on_command", "unless_ran")
GLOB_FIELDS = ("on_path", "unless_changed")
MOMENT_FIELDS = ("on_command", "on_path", "on_finish", "unless_changed", "unless_ran")
QUOTED = r"""(?s)```(?:\w*\n)?(.*)```|`([^`]*)`|"([^"]*)"|'([^']*)'|[“‘]([^“‘]*)[”’]"""
PROMPT_SIGN = r"^(?:[$%>❯#]\s+|!\s*)"
# How people and other agents' permission rules say "with any arguments", and a sentence's period.
COMMAND_SUFFIX = r"(?::\*|\s+\*|(?<!/)(?:\.\.\.|…)|(?<=\w)\.)$"
INVALID_GLOBS = (
    (r"^[A-Za-z]:/", "is a Windows path. Give the path from the repository's root"),
    (r"^\.\./", "starts above the repository. Give the path from its root, or an absolute one"),
    (r"^!", "is a negation, which is not supported"),
    (r"^\^|\$$|\.\+|\(.*\|.*\)", "is a regular expression. Use a glob, such as gen/*.py"),
    (r"\$\{?[A-Z_]{3,}", "contains a variable, which is not expanded"),
    (r"^\w+://", "is a URL. Give the path from the repository's root"),
    (r"\n", "has several lines. Separate globs with commas"),
)


def normalize(fields: Mapping[str, Any], root: Path | None = None) -> dict[str, Any]:
    """Return `fields` with clean triggers and conditions. Raise UsageError if one cannot match."""
    if found := errors(fields):
        raise UsageError(" ".join(found.values()))
    return clean(fields, root)


def errors(fields: Mapping[str, Any]) -> dict[str, str]:
    """Return a message for each trigger or condition in `fields` that can match nothing."""
    cleaned, found = clean(fields), {}
    for name in (*COMMAND_FIELDS, *GLOB_FIELDS):
        typed = str(fields.get(name) or "").strip()
        if typed and (reason := _reason_invalid(name, cleaned[name])):
            found[name] = f"“{one_line(typed, 80)}” would never match: it {reason}."
    return found


def clean(fields: Mapping[str, Any], root: Path | None = None) -> dict[str, Any]:
    """Return `fields` with triggers and conditions in their canonical spelling."""
    cleaned = dict(fields)
    for name, value in fields.items():
        if value and name in COMMAND_FIELDS:
            cleaned[name] = clean_command(value)
        elif value and name in GLOB_FIELDS:
            cleaned[name] = clean_glob(value, str(root or ""))
    return cleaned


def clean_command(text: str) -> str:
    """Remove what surrounds a command in prose: quotes, backticks and a prompt sign."""
    text = _unquote(re.sub(PROMPT_SIGN, "", _unquote(text)))
    text = re.sub(r"^Bash\((.*)\)$", r"\1", text)
    return re.sub(COMMAND_SUFFIX, "", text).strip()


def clean_glob(text: str, root: str = "") -> str:
    """Return a glob without quotes, with forward slashes, and from `root` if it is under it."""
    glob = re.sub(r"\\(?![ \[\]])", "/", _unquote(text)).replace("\\", "")
    glob = re.sub(r"(?<!:)//+", "/", glob)
    if root and glob.startswith(("/", "~")):
        real = os.path.realpath(os.path.expanduser(glob))
        if f"{real}/".startswith(f"{root}/"):
            relative = posixpath.relpath(real, root)
            # Without a slash, a name would match at any depth.
            return relative if "/" in relative else f"/{relative}"
    return glob


def describe(note: Note) -> str:
    """Return when the note is shown, such as "before `git push`, unless `make test` passed"."""
    return ", ".join(phrases(note))


def phrases(note: Note) -> list[str]:
    """Return the note's moments and then its conditions, each as a phrase."""
    moments = (
        (note.on_command, f"before `{note.on_command}`"),
        (note.on_path, f"before editing `{note.on_path}`"),
        (note.on_finish, "at the end of a turn"),
    )
    conditions = (
        (note.unless_changed, f"unless `{note.unless_changed}` changed on this branch"),
        (note.unless_ran, f"unless `{note.unless_ran}` passed"),
    )
    found = [phrase for is_set, phrase in moments if is_set] or _moments_without_trigger(note)
    return found + [phrase for is_set, phrase in conditions if is_set]


def _moments_without_trigger(note: Note) -> list[str]:
    if note.pinned or note.kind in STANDING_KINDS:
        return ["every turn"]
    if note.kind == "failure" and note.author == "gate":
        return ["before a repeat"]
    return ["when relevant", *(f"on reading `{path}`" for path in note.rests_on[:3])]


def _unquote(text: str) -> str:
    match = re.fullmatch(QUOTED, text.strip())
    return (match[match.lastindex or 0] if match else text).strip()


def _reason_invalid(name: str, value: str) -> str:
    """Return why a cleaned trigger or condition can match nothing, or ""."""
    if not value:
        return "is empty"
    if name in GLOB_FIELDS:
        return next((reason for pattern, reason in INVALID_GLOBS if re.search(pattern, value)), "")

    from remind.bash.commands import ParsedCommand, ShellContext  # Slow to import.

    parsed = ParsedCommand(value, ShellContext())
    words = [word for command in parsed.commands for word in command.argv]
    if re.search(r"<[\w -]+>", value):
        return "contains a placeholder. Leave it out: further arguments always match"
    if parsed.malformed or not words or not re.match(r"[\w./~*@]", words[0]):
        return "is not a shell command. Give its first words, such as: git push"
    if any(word.endswith(",") for word in words):
        return "is a list. Add one note for each command"
    if re.search(r"\.[*+]|\$$", words[0]) or value.endswith((".*", "$")):
        return "is a regular expression. Give the command's first words, such as: git push"
    return ""
