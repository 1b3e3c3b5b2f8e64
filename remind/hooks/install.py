"""Putting our hooks into a host's settings file, and taking them out without a trace."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from remind.config import files
from remind.core.errors import RemindError, UsageError
from remind.core.paths import data_dir
from remind.core.text import decode, sniff
from remind.hooks.hosts import Host

SETTINGS_LIMIT = 10_000_000  # Bytes.
TIMEOUT = 30  # Seconds, after which the host goes on without us.
OURS = r"""(?s)(.*/)?remind-hook['"]? [\w-]+"""

Json = dict[str, Any]


def install(host: Host, file: Path) -> bool:
    """False if the hooks were there already. Ours from another path or version are replaced."""
    before = _read(file)
    settings = _parse(before, file)
    hook = {"type": "command", "command": shlex.join([_program(), host.name]), "timeout": TIMEOUT}
    theirs, ours = _split(settings)
    if sorted(ours) == sorted((event, hook["command"]) for event in host.events):
        return False
    hooks = {event: [*groups] for event, groups in theirs.get("hooks", {}).items()}
    for event in host.events:
        hooks.setdefault(event, []).append({"hooks": [hook]})
    after = _dump({**theirs, "hooks": hooks}, like=before)
    original = _without_ours(file, before, theirs) if ours else before
    if original is not None:
        files.write(_original(file, after), original, private=True)
    files.write(file, after)
    return True


def uninstall(file: Path) -> bool:
    """False if there were no hooks of ours. A file that we made goes, as does its empty folder."""
    before = _read(file)
    theirs, ours = _split(_parse(before, file))
    if not ours:
        return False
    if (original := _without_ours(file, before, theirs)) is not None:
        files.write(file, original)
    else:
        file.resolve().unlink()
        with suppress(OSError):
            file.parent.rmdir()
    _original(file, before).unlink(missing_ok=True)
    return True


def _without_ours(file: Path, data: bytes | None, theirs: Json) -> bytes | None:
    """The very bytes that `data` replaced, unless the file has changed since; None for no file."""
    if (kept := _original(file, data)).exists():
        return kept.read_bytes()
    return _dump(theirs, like=data) if theirs else None


def _original(file: Path, installed: bytes | None) -> Path:
    """Where the file as we found it is kept. The name holds the format, and what we made of it."""
    digest = hashlib.sha256(os.fsencode(file.resolve()) + b"\0" + (installed or b"")).hexdigest()
    return data_dir() / "installs" / f"v1-{digest[:32]}"


def _program() -> str:
    beside = [
        os.path.dirname(path) for path in (sys.executable, sys.argv[0]) if os.path.isabs(path)
    ]
    found = shutil.which("remind-hook", path=os.pathsep.join([*beside, *os.get_exec_path()]))
    if not found:
        raise RemindError("remind-hook is not installed beside remind. Install remind again.")
    return os.path.abspath(found)


def _split(settings: Json) -> tuple[Json, list[tuple[str, str]]]:
    """The settings without our hooks and what only held them; and ours, by event and command."""
    hooks, ours = {}, []
    for event, groups in settings.get("hooks", {}).items():
        kept = []
        for group in groups:
            mine = [h for h in group.get("hooks", []) if re.fullmatch(OURS, str(h.get("command")))]
            ours += [(event, hook["command"]) for hook in mine]
            if not mine:
                kept.append(group)
            elif others := [hook for hook in group["hooks"] if hook not in mine]:
                kept.append({**group, "hooks": others})
        if kept or not groups:
            hooks[event] = kept
    theirs = {**settings, "hooks": hooks}
    return {key: value for key, value in theirs.items() if key != "hooks" or hooks}, ours


def _read(file: Path) -> bytes | None:
    if not file.exists():
        return None
    if not file.is_file() or file.stat().st_size > SETTINGS_LIMIT:
        raise UsageError(f"{file} is not a file of at most {SETTINGS_LIMIT:,} bytes.")
    return file.read_bytes()


def _parse(data: bytes | None, file: Path) -> Json:
    def listed(items: Any) -> bool:
        return isinstance(items, list) and all(isinstance(item, dict) for item in items)

    try:
        settings = json.loads(decode(data or b"").strip() or "{}", object_pairs_hook=_unique)
        json.dumps(settings, allow_nan=False)
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if not isinstance(hooks, dict) or not all(
            listed(groups) and all(listed(group.get("hooks", [])) for group in groups)
            for groups in hooks.values()
        ):
            raise ValueError("it should be an object, with lists of hooks by event under `hooks`")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file} cannot be parsed, and was left as it is: {error}") from None
    return dict(settings)


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    """Writing the file again would lose one of two values with the same key."""
    table: Json = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {key!r} is given twice")
        table[key] = value
    return table


def _dump(settings: Json, like: bytes | None) -> bytes:
    """With the encoding, indentation and line ends of `like`."""
    mark, encoding = sniff(like or b"")
    model = (like or b"")[len(mark) :].decode(encoding, "replace")
    indent = re.search(r"\n([ \t]+)\S", model)
    narrow = not encoding.startswith("utf")
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=narrow) + "\n"
    text = text.replace("\n", "\r\n") if "\r\n" in model else text
    return mark + text.encode(encoding, "backslashreplace")
