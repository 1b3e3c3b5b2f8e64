"""Ranks the actions of a step by how likely a complaint about that step is to mean each one."""

from enum import IntEnum

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.memory.gate.parsed_action import ParsedAction


class BlamePriority(IntEnum):
    """When a step is marked as a mistake, its actions with the highest priority are recorded.

    The numbers are a stored format.
    """

    NONE = 0  # The action only read, was not applied, or was run by the user.
    CHECK = 1  # It ran tests, a linter or a build.
    EXTERNAL = 2  # It may have changed something outside the workspace, such as a service.
    CHANGE = 3  # It may have changed the workspace, without naming a project file to write.
    WRITE = 4  # It wrote a file outside /tmp.


def blame_priority(parsed: ParsedAction) -> BlamePriority:
    """Return the priority of an action that the agent ran."""
    if parsed.commands:
        return max(map(_command_priority, parsed.commands))
    if parsed.action.is_edit:
        return BlamePriority.WRITE
    return BlamePriority.EXTERNAL if parsed.effects else BlamePriority.NONE


def _command_priority(call: SimpleCommand) -> BlamePriority:
    if fx.is_check(call) and not fx.fixes_files(call):
        return BlamePriority.CHECK  # Even if its output is redirected to a log file.
    effects = fx.effects_of(call)
    if fx.FILES_WRITTEN in effects and not _writes_only_temporary_files(call):
        return BlamePriority.WRITE
    if fx.EXTERNAL_CHANGE in effects:
        return BlamePriority.EXTERNAL
    return BlamePriority.CHANGE if effects else BlamePriority.NONE


def _writes_only_temporary_files(call: SimpleCommand) -> bool:
    paths = [call.context.resolve(path) for path in fx.written_paths(call)]
    return bool(paths) and all(path.startswith("/tmp/") for path in paths)
