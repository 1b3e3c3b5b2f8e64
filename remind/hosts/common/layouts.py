"""The ways in which host agents list hooks in a JSON settings file."""

from typing import Protocol

from remind.hosts.common.host import JsonObject


class Layout(Protocol):
    """How a host agent writes one entry in an event's list."""

    required_settings: JsonObject  # What the file must contain besides `hooks`.

    def new_entry(self, command: str, timeout: int) -> JsonObject:
        """Return an entry that runs `command` for at most `timeout` seconds."""

    def commands(self, entry: JsonObject) -> list[str]:
        """Return the commands that `entry` runs. Raises ValueError if it is malformed."""

    def without(self, entry: JsonObject, commands: list[str]) -> JsonObject | None:
        """Return `entry` without these commands, or None if nothing would be left."""


class GroupedLayout:
    """An event has groups of hooks: `[{"hooks": [HOOK, …]}, …]`."""

    required_settings: JsonObject = {}

    def new_entry(self, command: str, timeout: int) -> JsonObject:
        return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}

    def commands(self, entry: JsonObject) -> list[str]:
        hooks = entry.get("hooks", [])
        if not (isinstance(hooks, list) and all(isinstance(hook, dict) for hook in hooks)):
            raise ValueError("`hooks` in a group should be a list of objects")
        return [str(hook.get("command")) for hook in hooks]

    def without(self, entry: JsonObject, commands: list[str]) -> JsonObject | None:
        others = [hook for hook in entry["hooks"] if hook.get("command") not in commands]
        return {**entry, "hooks": others} if others else None


class FlatLayout:
    """An event has a plain list of hooks: `[HOOK, …]`."""

    required_settings: JsonObject = {"version": 1}

    def __init__(self, command_key: str, timeout_key: str) -> None:
        self._command_key = command_key
        self._timeout_key = timeout_key

    def new_entry(self, command: str, timeout: int) -> JsonObject:
        return {"type": "command", self._command_key: command, self._timeout_key: timeout}

    def commands(self, entry: JsonObject) -> list[str]:
        return [str(entry.get(self._command_key))]

    def without(self, entry: JsonObject, commands: list[str]) -> JsonObject | None:
        return None if entry.get(self._command_key) in commands else entry
