"""Translate the names of Claude Code's tools, as its rules and definitions use them, to ours."""

from fnmatch import fnmatchcase

SEARCH_TOOLS = frozenset({"Grep", "Glob", "LS"})  # Here, the shell does their work.
OUR_NAMES = {
    "Bash": ("bash", "jobs"),
    "Read": ("read_file",),
    "Edit": ("edit_file", "write_file"),
    "MultiEdit": ("edit_file",),
    "Write": ("write_file",),
    "WebFetch": ("web_fetch",),
    "TodoWrite": ("todo",),
    "AskUserQuestion": ("ask_user",),
    "Task": ("subagent",),
    "Agent": ("subagent",),
}


def names_tool(name: str, tool: str) -> bool:
    """Return whether `name` covers our `tool`. `mcp__SERVER` covers all of that server's tools."""
    is_server = name.startswith("mcp__") and tool.startswith(f"{name}__")
    return tool in OUR_NAMES.get(name, ()) or is_server or fnmatchcase(tool, name)
