"""Translate the tool calls that many agents have in common to actions.

A host whose tools have other names or inputs translates those in its own module.
"""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from remind.core.actions import Action

# These tools only manage the conversation, so memory ignores them.
IGNORED_TOOLS = frozenset({
    "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "Skill", "TaskCreate", "TaskGet",
    "TaskList", "TaskUpdate", "TodoWrite", "ToolSearch", "mark_task_complete", "update_plan",
})  # fmt: skip
SHELL_TOOLS = frozenset({
    "Bash", "bash", "bash_command", "exec_command", "execute_bash", "run_shell_command", "shell",
    "shell_command", "terminal",
})  # fmt: skip
MAX_EDITS_PER_CALL = 50  # The host agent waits while the gate checks each edit.


def to_actions(tool: str, input: Any) -> list[Action]:
    """Return a call's action, or one for each change that it makes, or none if it is ignored."""
    fields = input if isinstance(input, dict) else {"input": input}
    if tool in IGNORED_TOOLS:
        return []
    if tool in SHELL_TOOLS and (command := _command_line(fields)):
        return [_shell_action(tool, command, fields)]
    return _file_actions(tool, fields)


def renamed(fields: dict[str, Any], /, **new_names: str) -> dict[str, Any]:
    """Return `fields` with some keys renamed, such as to the names that `to_actions` knows."""
    return {new_names.get(key, key): value for key, value in fields.items()}


def with_relative_paths(actions: list[Action], cwd: str) -> list[Action]:
    """Make paths relative where possible, because a host's paths may lead through a symlink."""
    prefix = os.path.join(cwd, "")
    return [
        Action(action.tool, action.input | {"path": action.path.removeprefix(prefix)})
        if action.path
        else action
        for action in actions
    ]


def _command_line(fields: dict[str, Any]) -> str:
    match fields.get("command") or fields.get("cmd") or fields.get("keystrokes"):
        case str(command) | [_, "-c" | "-lc", str(command)]:
            return command.strip()
        case [*words]:
            return shlex.join(map(str, words))
    return ""


def _shell_action(tool: str, command: str, fields: dict[str, Any]) -> Action:
    timeout = fields.get("timeout")
    if tool == "Bash" and isinstance(timeout, int | float):
        timeout /= 1000  # This tool counts in milliseconds.
    input = {"command": command, "timeout": timeout, "background": fields.get("run_in_background")}
    return Action("bash", {key: value for key, value in input.items() if value})


def _file_actions(tool: str, fields: dict[str, Any]) -> list[Action]:
    """Translate a call that reads or edits files. Any other call keeps its name and input."""
    match tool, fields:
        case "Read", {"file_path": str(path)}:
            return [Action("read_file", {"path": path})]
        case "Write", {"file_path": str(path), "content": str(content)}:
            return [Action("write_file", {"path": path, "content": content})]
        case "Edit", {"file_path": str(path), "old_string": str(old), "new_string": str(new)}:
            options = {"replace_all": True} if fields.get("replace_all") else {}
            return [Action("edit_file", {"path": path, "old": old, "new": new, **options})]
        case "MultiEdit", {"file_path": path, "edits": [*edits]}:
            return [
                action
                for edit in edits[:MAX_EDITS_PER_CALL]
                if isinstance(edit, dict)
                for action in to_actions("Edit", {**edit, "file_path": path})
            ]
        case "NotebookEdit", {"notebook_path": str(path), "new_source": str(new)}:
            return [Action("edit_file", {"path": path, "old": "", "new": new})]
        case "apply_patch", {"command": str(patch)} | {"input": str(patch)}:
            return [*_patch_actions(patch)][:MAX_EDITS_PER_CALL] or [Action(tool, fields)]
    return [Action(tool, fields)]


def _patch_actions(patch: str) -> Iterator[Action]:
    """Translate the input of `apply_patch`: a write for each new file and an edit for each hunk."""
    _, *parts = re.split(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?", patch)
    for operation, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = name.strip()
        if operation != "Update":  # A deletion becomes an empty write, so path triggers see it.
            yield Action("write_file", {"path": path, "content": _hunk_text(body, "+")})
            continue
        for hunk in re.split(r"(?m)^@@.*\n?", body):
            old, new = _hunk_text(hunk, " -"), _hunk_text(hunk, " +")
            if old != new:
                yield Action("edit_file", {"path": path, "old": old, "new": new})
        if moved := re.match(r"\*\*\* Move to: (.+)", body):
            yield Action.bash(shlex.join(["mv", path, moved[1].strip()]))


def _hunk_text(hunk: str, markers: str) -> str:
    """Return the lines that start with one of the characters in `markers`, without the marker."""
    lines = hunk.removesuffix("\n").split("\n") if hunk else []
    return "".join(f"{line[1:]}\n" for line in lines if line[:1] in markers)
