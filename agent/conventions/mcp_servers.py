"""Read the MCP servers in `.mcp.json`, and those that the user gave to Claude Code and Codex."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from remind.agent.conventions.sources import Sources
from remind.config import trust
from remind.config.settings import McpServer
from remind.config.validate import validate
from remind.core.errors import UsageError
from remind.core.formats import convert

MAX_USER_FILE_BYTES = 50_000_000  # Claude Code also keeps its history in ~/.claude.json.
VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


@dataclass(frozen=True)
class ServerEntry:
    """A server as Claude Code or Codex describes it."""

    type: str = ""
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str | int | bool] = field(default_factory=dict)
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    http_headers: dict[str, str] = field(default_factory=dict)
    env_http_headers: dict[str, str] = field(default_factory=dict)
    bearer_token_env_var: str = ""
    enabled: bool = True
    disabled: bool = False


def find_servers(sources: Sources, turned_off: Collection[str]) -> dict[str, tuple[McpServer, str]]:
    """Return each server and its file, by name. `turned_off` names servers of `.mcp.json`."""
    servers: dict[str, tuple[McpServer, str]] = {}
    for path, name, data in _entries(sources, turned_off):
        where = f"the MCP server {name} in {sources.name(path)}"
        try:
            entry = convert(data, ServerEntry, where)
            if name not in servers and entry.enabled and not entry.disabled:
                servers[name] = _to_server(entry, name, where, sources), sources.name(path)
        except UsageError as error:
            sources.warn(f"Skipped {error}.")
    return servers


def _entries(sources: Sources, turned_off: Collection[str]) -> Iterator[tuple[Path, str, object]]:
    """Yield each entry with its file and its name, in order of precedence."""
    claude_file = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    text = sources.text(claude_file, False, MAX_USER_FILE_BYTES) if sources.use_home else ""
    claude = sources.table(claude_file, text)
    project = _section(_section(claude, "projects"), str(sources.root))
    project_file = sources.root / trust.MCP_FILE
    text = sources.text(project_file, restricted=True)
    shared = _section(sources.table(project_file, text), "mcpServers")
    if not trust.is_trusted(sources.root, project_file, text):
        shared = {}
    off = [*turned_off, *names_in(project, "disabledMcpjsonServers")]
    tables = [
        (claude_file, _section(project, "mcpServers")),
        (project_file, {name: entry for name, entry in shared.items() if name not in off}),
        (claude_file, _section(claude, "mcpServers")),
    ]
    for path in sources.in_home(".codex/config.toml"):
        codex = sources.table(path, sources.text(path, restricted=False), tomllib.loads)
        tables.append((path, _section(codex, "mcp_servers")))
    disabled = names_in(project, "disabledMcpServers")
    for path, table in tables:
        yield from ((path, name, data) for name, data in table.items() if name not in disabled)


def names_in(table: dict[str, Any], key: str) -> list[str]:
    value = table.get(key)
    return list(map(str, value)) if isinstance(value, list) else []


def _section(table: dict[str, Any], key: str) -> dict[str, Any]:
    value = table.get(key)
    return value if isinstance(value, dict) else {}


def _to_server(entry: ServerEntry, name: str, where: str, sources: Sources) -> McpServer:
    def variable(match: re.Match[str]) -> str:
        value = os.environ.get(match[1]) or match[2]
        if value is None and match[1] not in os.environ:
            sources.warn(f"{match[1]} is not set, and {where} uses it.")
            return match[0]
        return value or ""

    def expand(value: object) -> str:
        return VARIABLE.sub(variable, str(value).lower() if type(value) is bool else str(value))

    headers = entry.headers | entry.http_headers
    headers |= {header: f"${{{source}}}" for header, source in entry.env_http_headers.items()}
    if entry.bearer_token_env_var:
        headers["Authorization"] = f"Bearer ${{{entry.bearer_token_env_var}}}"
    settings = {
        "command": expand(entry.command),
        "args": [expand(argument) for argument in entry.args],
        "env": {key: expand(value) for key, value in entry.env.items()},
        "cwd": str(sources.root / expand(entry.cwd)),
        "url": expand(entry.url),
        "headers": {header: expand(value) for header, value in headers.items()},
        "sse": entry.type == "sse",
    }
    server: McpServer = validate([(f"mcp.{name}", settings)], where)[f"mcp.{name}"]
    return server
