"""Other agents' tool calls as actions."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from remind.core.actions import Action

# These only steer the conversation.
BOOKKEEPING = frozenset({
    "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "Skill", "TaskCreate", "TaskGet",
    "TaskList", "TaskUpdate", "TodoWrite", "ToolSearch", "mark_task_complete", "update_plan",
})  # fmt: skip
SHELLS = frozenset({
    "Bash", "bash", "bash_command", "exec_command", "execute_bash", "run_shell_command", "shell",
    "shell_command", "terminal",
})  # fmt: skip
MAX_EDITS = 50  # Of one call. Each is matched on its own while the host waits.


def actions(tool: str, input: Any) -> list[Action]:
    """One action, or one for each change of a call that makes several, or none."""
    fields = input if isinstance(input, dict) else {"input": input}
    if tool in BOOKKEEPING:
        return []
    if tool in SHELLS and (command := command_of(fields)):
        timeout = fields.get("timeout")
        if tool == "Bash" and isinstance(timeout, int | float):
            timeout /= 1000
        options = {"timeout": timeout, "background": fields.get("run_in_background")}
        return [Action("bash", {"command": command} | {k: v for k, v in options.items() if v})]
    match tool, fields:
        case "Read", {"file_path": str(path)}:
            return [Action("read_file", {"path": path})]
        case "Write", {"file_path": str(path), "content": str(content)}:
            return [Action("write_file", {"path": path, "content": content})]
        case "Edit", {"file_path": str(path), "old_string": str(old), "new_string": str(new)}:
            every = {"replace_all": True} if fields.get("replace_all") else {}
            return [Action("edit_file", {"path": path, "old": old, "new": new, **every})]
        case "MultiEdit", {"file_path": path, "edits": [*edits]}:
            each = [{**e, "file_path": path} for e in edits[:MAX_EDITS] if isinstance(e, dict)]
            return [action for edit in each for action in actions("Edit", edit)]
        case "NotebookEdit", {"notebook_path": str(path), "new_source": str(new)}:
            return [Action("edit_file", {"path": path, "old": "", "new": new})]
        case "apply_patch", {"command": str(patch)} | {"input": str(patch)}:
            return [*patch_actions(patch)][:MAX_EDITS] or [Action(tool, fields)]
    return [Action(tool, fields)]


def command_of(fields: dict[str, Any]) -> str:
    match fields.get("command") or fields.get("cmd") or fields.get("keystrokes"):
        case str(command) | [_, "-c" | "-lc", str(command)]:
            return command.strip()
        case [*words]:
            return shlex.join(map(str, words))
    return ""


def patch_actions(patch: str) -> Iterator[Action]:
    """Codex's patch format: a write for each new file, and an edit for each hunk."""
    _, *parts = re.split(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?", patch)
    for verb, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = name.strip()
        if verb != "Update":  # To a trigger on its path, deleting a file is emptying it.
            yield Action("write_file", {"path": path, "content": _side(body, "+")})
            continue
        for hunk in re.split(r"(?m)^@@.*\n?", body):
            old, new = _side(hunk, " -"), _side(hunk, " +")
            if old != new:
                yield Action("edit_file", {"path": path, "old": old, "new": new})
        if moved := re.match(r"\*\*\* Move to: (.+)", body):
            yield Action.bash(shlex.join(["mv", path, moved[1].strip()]))


def _side(hunk: str, signs: str) -> str:
    lines = hunk.removesuffix("\n").split("\n") if hunk else []
    return "".join(f"{line[1:]}\n" for line in lines if line[:1] in signs)
