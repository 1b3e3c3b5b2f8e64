"""Add remind's hooks to a host agent's JSON settings file, and restore the file on removal.

The file is an object whose `hooks` key maps each event to a list of entries.
"""

import hashlib
import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any, NamedTuple

from remind.core.encoding import DecodedText, decode
from remind.core.errors import UsageError
from remind.core.files import read_decoded, write_atomically
from remind.core.paths import data_dir
from remind.core.text import printable
from remind.hosts.common import hook_files
from remind.hosts.common.host import JsonObject
from remind.hosts.common.layouts import Layout

SIZE_LIMIT = 10_000_000  # Bytes.
# Some host agents refuse the action if a hook fails, as it does once the program has been removed.
IGNORE_FAILURE = " || true"
# Matches the commands of this release and of earlier ones.
REMIND_COMMAND = r"""(?s)(.*/)?remind-hook['"]? [\w-]+( --user)?( \|\| true)?"""


class SettingsFile(NamedTuple):
    """A parsed settings file, divided into remind's hooks and everything else."""

    content: DecodedText | None  # None if the file does not exist.
    other_settings: JsonObject
    remind_hooks: list[tuple[str, str]]  # The event and the command of each.


def install(file: Path, layout: Layout, timeouts: dict[str, int], command: list[str]) -> bool:
    """Add a hook for each event in `timeouts`, replacing remind's earlier ones.

    Return False if the file already has these hooks.
    """
    current, command_line = _load(file, layout), shlex.join(command) + IGNORE_FAILURE
    if sorted(current.remind_hooks) == sorted((event, command_line) for event in timeouts):
        return False
    hooks = dict(current.other_settings.get("hooks", {}))
    for event, timeout in timeouts.items():
        hooks[event] = [*hooks.get(event, []), layout.new_entry(command_line, timeout)]
    settings = {**layout.required_settings, **current.other_settings, "hooks": hooks}
    installed = _serialise(settings, like=current.content)
    if (original := _original_bytes(file, current, layout)) is not None:
        write_atomically(_backup_path(file, installed), original, private=True)
    write_atomically(file, installed)
    if current.content:  # The new backup replaces that of an earlier install.
        _backup_path(file, current.content.data).unlink(missing_ok=True)
    if current.content and (notice := current.content.encoding_notice(file)):
        print(f"remind: {printable(notice)}", file=sys.stderr)
    return True


def uninstall(file: Path, layout: Layout) -> bool:
    """Remove remind's hooks, and return whether there were any.

    A file that `install` created is deleted, and so are the folders that this leaves empty.
    """
    current = _load(file, layout)
    if not (current.content and current.remind_hooks):
        return False
    if (original := _original_bytes(file, current, layout)) is not None:
        write_atomically(file, original)
    else:
        hook_files.delete(file)
    _backup_path(file, current.content.data).unlink(missing_ok=True)
    return True


def installed_programs(file: Path, layout: Layout) -> set[str]:
    """Return the programs that remind's hooks run. A malformed file runs none."""
    try:
        lines = [shlex.split(command) for _, command in _load(file, layout).remind_hooks]
    except (UsageError, ValueError):
        return set()
    return {word for words in lines for word in words if word.endswith("remind-hook")}


def _original_bytes(file: Path, current: SettingsFile, layout: Layout) -> bytes | None:
    """Return the file's content without remind's hooks, or None if there should be no file."""
    if current.content is None:
        return None
    if not current.remind_hooks:
        return current.content.data
    backup = _backup_path(file, current.content.data)
    if backup.exists():
        return backup.read_bytes()
    if current.other_settings not in ({}, layout.required_settings):
        return _serialise(current.other_settings, like=current.content)
    return None


def _backup_path(file: Path, installed: bytes) -> Path:
    """The name depends on the installed content, so a file that was edited has no backup."""
    digest = hashlib.sha256(os.fsencode(file.resolve()) + b"\0" + installed).hexdigest()
    return data_dir() / "installs" / f"v1-{digest[:32]}"


def _load(file: Path, layout: Layout) -> SettingsFile:
    if not file.exists():
        return SettingsFile(content=None, other_settings={}, remind_hooks=[])
    if not file.is_file():
        raise UsageError(f"{file} is not a regular file.")
    content = read_decoded(file, SIZE_LIMIT)
    try:
        return SettingsFile(content, *_split(_parse(content.text), layout))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file} cannot be parsed, so it was not changed: {error}") from None


def _parse(text: str) -> JsonObject:
    """Raise ValueError for settings that are malformed or could not be written back whole."""
    settings = json.loads(text.strip() or "{}", object_pairs_hook=_reject_duplicate_keys)
    json.dumps(settings, allow_nan=False)
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not (isinstance(hooks, dict) and all(map(_is_list_of_objects, hooks.values()))):
        raise ValueError("it should be an object, with lists of hooks by event under `hooks`")
    return dict(settings)


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> JsonObject:
    table: JsonObject = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {key!r} appears twice")
        table[key] = value
    return table


def _split(settings: JsonObject, layout: Layout) -> tuple[JsonObject, list[tuple[str, str]]]:
    """Separate remind's hooks from the rest, dropping the containers that held nothing else."""
    other_hooks, remind_hooks = {}, []
    for event, entries in settings.get("hooks", {}).items():
        kept = []
        for entry in entries:
            found = [line for line in layout.commands(entry) if re.fullmatch(REMIND_COMMAND, line)]
            remind_hooks += [(event, command) for command in found]
            remainder = layout.without(entry, found) if found else entry
            if remainder is not None:
                kept.append(remainder)
        if kept or not entries:
            other_hooks[event] = kept
    other_settings = {**settings, "hooks": other_hooks}
    if not other_hooks:
        del other_settings["hooks"]
    return other_settings, remind_hooks


def _serialise(settings: JsonObject, like: DecodedText | None) -> bytes:
    """Return `settings` as JSON with the encoding, indentation and line ends of `like`."""
    like = like or decode(b"")
    indent = re.search(r"\n([ \t]+)\S", like.text)
    is_unicode = like.encoding.startswith("utf")
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=not is_unicode)
    return like.encode(f"{text}\n", errors="backslashreplace")
