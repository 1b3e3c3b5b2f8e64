"""The acting model's tools, as it is told of them, and the check of a call against that."""

from typing import Any

from remind.core.actions import Action
from remind.models import ToolSchema

TYPES: dict[str, type | tuple[type, ...]] = {
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
}


def _tool(
    name: str, description: str, required: list[str], **fields: tuple[str, str]
) -> ToolSchema:
    properties = {
        field: {"type": kind, "description": about} if about else {"type": kind}
        for field, (kind, about) in fields.items()
    }
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": description, "input_schema": schema}


TOOLS = (
    _tool(
        "bash",
        "Run a command in a persistent bash: directory, variables and functions last between "
        "calls. Nobody can type into it. Long output keeps its head and tail.",
        ["command"],
        command=("string", ""),
        timeout=("number", "Seconds, for a command that takes minutes"),
        background=("boolean", "Only for what never ends, such as a server: start it as a job"),
        outside=(
            "boolean",
            "Only after the sandbox refused it: ask to run it in a fresh shell outside",
        ),
    ),
    _tool(
        "read_file",
        "Read a text file, with line numbers, or look at an image.",
        ["path"],
        path=("string", "Absolute, or relative to the shell's directory"),
        offset=("integer", "First line, from 1"),
        limit=("integer", "Number of lines"),
    ),
    _tool(
        "edit_file",
        "Replace text in a file.",
        ["path", "old", "new"],
        path=("string", ""),
        old=("string", "The exact text, without line numbers; unique unless replace_all"),
        new=("string", ""),
        replace_all=("boolean", ""),
    ),
    _tool(
        "write_file",
        "Create a file and its folders, or replace one whole.",
        ["path", "content"],
        path=("string", ""),
        content=("string", ""),
    ),
    _tool(
        "jobs",
        "List background jobs; with id, read that job's output.",
        [],
        id=("integer", ""),
        stop=("boolean", "End the job"),
    ),
)
SCHEMAS: dict[str, dict[str, Any]] = {tool["name"]: tool["input_schema"] for tool in TOOLS}


def fault(action: Action, offered: tuple[ToolSchema, ...]) -> str:
    """What is wrong with a call's form, for the model to correct; nothing if it is sound."""
    names = [tool["name"] for tool in offered]
    if action.tool not in names:
        return f"There is no tool {action.tool!r}. The tools are: {', '.join(names)}."
    if not (schema := SCHEMAS.get(action.tool)):
        return ""  # An MCP server checks its own input.
    for field, about in schema["properties"].items():
        value = action.input.get(field)
        if value is None and field in schema["required"]:
            return f"{action.tool} needs {field!r}."
        if value is not None and not isinstance(value, TYPES[about["type"]]):
            return f"{field!r} must be of type {about['type']}."
    if "\0" in action.command + action.path:
        return "A command or a path cannot hold a NUL character."
    return ""
