"""Tools from MCP servers, called through the official client on a separate thread."""

import base64
import hashlib
import json
import logging
import re
import shlex
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from remind.agent.tool import Tool, ToolContext
from remind.config.settings import McpServer
from remind.core.actions import Image, Outcome
from remind.core.errors import RemindError
from remind.core.files import tail
from remind.core.text import clip, encodable, one_line, printable
from remind.models import ToolSchema
from remind.sandbox.files.images import as_image

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal
    from mcp import Client
    from mcp.types import CallToolResult

    Listing = tuple[Client, list[ToolSchema]]

CONNECT_SECONDS = 30.0
CALL_SECONDS = 300.0
MAX_TOOLS = 200  # For each server.
MAX_NAME = 64
MAX_DESCRIPTION = 4000
MAX_OUTPUT = 60_000
CLAUDE_PARAMETER_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")


@dataclass
class McpTool(Tool[dict[str, Any]]):
    """A tool of an MCP server. The server validates the input."""

    server: str
    name: str
    description: str
    input_schema: dict[str, Any]
    call: Callable[[dict[str, Any], threading.Event], Outcome]
    kind = "other"  # A server's claim that a tool only reads is not trusted.

    def schema(self) -> ToolSchema:
        return {
            "name": self.name,
            "description": self.description,
            "input_schema": self.input_schema,
        }

    def parse(self, raw_input: dict[str, Any]) -> dict[str, Any]:
        return raw_input

    def run(self, input: dict[str, Any], context: ToolContext) -> Outcome:
        return self.call(input, context.stop)


class McpServers:
    """Connections to the configured servers. Their errors become warnings or failed outcomes."""

    def __init__(self, log_dir: Path) -> None:
        self.tools: list[McpTool] = []
        self.guidance = ""  # What the servers say about the use of their tools.
        self._log_dir = log_dir
        self._portal: BlockingPortal | None = None
        self._stack, self._closed = ExitStack(), False

    def connect(self, servers: Mapping[str, McpServer]) -> list[str]:
        """Start all servers at once, list their tools, and return warnings. Call it once."""
        if not servers or self._closed:
            return []
        from anyio.from_thread import start_blocking_portal

        silence_client_logs()
        portal = self._portal = self._stack.enter_context(start_blocking_portal())
        listings: dict[str, Future[Listing]] = {name: Future() for name in sorted(servers)}
        connections = {
            name: portal.start_task_soon(self._stay_connected, name, servers[name], listing)
            for name, listing in listings.items()
        }
        wait(listings.values(), CONNECT_SECONDS)
        warnings = []
        for name, listing in listings.items():
            self._stack.callback(connections[name].cancel)
            try:
                self._add_tools(name, *listing.result(0))
            except Exception as error:
                connections[name].cancel()
                why = (
                    error_message(error, name)
                    if listing.done()
                    else f"no answer in {CONNECT_SECONDS:g} s"
                )
                warnings.append(f"MCP server {name} is unavailable: {why}{self._stderr_hint(name)}")
        return warnings

    def drop_tools_that_claude_rejects(self) -> list[str]:
        """Drop each tool with a parameter name that would fail every request. Return warnings."""
        dropped: dict[str, list[str]] = defaultdict(list)
        for tool in list(self.tools):
            names = tool.input_schema["properties"] or ()
            if invalid := list(filterfalse(CLAUDE_PARAMETER_NAME.fullmatch, names)):
                self.tools.remove(tool)
                dropped[tool.server].append(f"{tool.name} ({invalid[0]!r})")
        return [
            f"Left out these tools of MCP server {server}, because Claude's API rejects the name "
            f"of a parameter: {one_line(', '.join(tools), 500)}."
            for server, tools in dropped.items()
        ]

    def close(self) -> None:
        """Disconnect, and end the servers that were started here."""
        self._portal, self._closed = None, True
        self._stack.close()

    def _call(
        self, server: str, client: "Client", name: str, input: dict[str, Any], stop: threading.Event
    ) -> Outcome:
        if not self._portal:
            return Outcome(f"MCP server {server} is disconnected.", exit_code=1)
        pending = self._portal.start_task_soon(client.call_tool, name, input)
        deadline = time.monotonic() + CALL_SECONDS
        while not wait([pending], 0.05).done:
            if stop.is_set():
                pending.cancel()
                return Outcome("[Interrupted by the user.]", exit_code=None, ending="interrupted")
            if time.monotonic() > deadline:
                pending.cancel()
                return Outcome(
                    f"[No answer in {CALL_SECONDS:g} s.]", exit_code=124, ending="timeout"
                )
        try:
            return _outcome(pending.result())
        except Exception as error:
            return Outcome(
                f"MCP server {server}: {error_message(error, server)}{self._stderr_hint(server)}",
                exit_code=1,
            )

    async def _stay_connected(
        self, name: str, server: McpServer, listing: "Future[Listing]"
    ) -> None:
        """Keep a connection open until cancelled. The same task must both open and close it."""
        import anyio

        from remind.agent.mcp_transport import open_client

        try:
            self._log_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._log_path(name).open("w") as log:
                async with open_client(server, log) as client:
                    listing.set_result((client, await _list_tools(client)))
                    await anyio.sleep_forever()
        except Exception as error:
            if not listing.done():
                listing.set_exception(error)

    def _add_tools(self, server: str, client: "Client", tools: list[ToolSchema]) -> None:
        if text := clip(printable(client.instructions or "").strip(), MAX_DESCRIPTION):
            self.guidance = f"{self.guidance}\n\nThe MCP server {server} says:\n{text}".strip()
        for tool in tools:
            name = _api_name(f"mcp__{server}__{tool['name']}")
            if all(name != known.name for known in self.tools):
                call = partial(self._call, server, client, tool["name"])
                self.tools.append(
                    McpTool(server, name, tool["description"], tool["input_schema"], call)
                )

    def _log_path(self, server: str) -> Path:
        return self._log_dir / f"{_api_name(server)}.log"

    def _stderr_hint(self, server: str) -> str:
        """Return a sentence that quotes the server's last line of stderr, if it wrote any."""
        path = self._log_path(server)
        line = tail(path, 2000).strip().rpartition("\n")[2]
        return f". Its last output was: {one_line(line, 200)} (see {path})" if line else ""


async def _list_tools(client: "Client") -> list[ToolSchema]:
    tools: list[ToolSchema] = []
    cursor = None
    while client.server_capabilities.tools:
        page = await client.list_tools(cursor=cursor)
        tools += [
            {
                "name": tool.name,
                "description": clip(encodable(tool.description or tool.name), MAX_DESCRIPTION),
                "input_schema": _schema(tool.input_schema),
            }
            for tool in page.tools
            # Such a tool must be called as a task, so an ordinary call always fails.
            if not (tool.execution and tool.execution.task_support == "required")
        ]
        if len(tools) > MAX_TOOLS:
            raise RemindError(f"it offers more than {MAX_TOOLS} tools")
        if not (cursor := page.next_cursor):
            break
    return sorted(tools, key=lambda tool: tool["name"])  # A stable order keeps the prompt cached.


def _api_name(name: str) -> str:
    """Return a name that model APIs accept. A changed name gets a hash, so that it stays unique."""
    if re.fullmatch(rf"[A-Za-z0-9_-]{{1,{MAX_NAME}}}", name):
        return name
    digest = hashlib.sha256(encodable(name).encode()).hexdigest()[:6]
    return f"{re.sub('[^A-Za-z0-9_-]', '_', name)[: MAX_NAME - 7]}_{digest}"


def _schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Drop top-level combinators, which model APIs reject. The server still enforces them."""
    kept = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf", "allOf")}
    return {"properties": {}, **kept, "type": "object"}


def _outcome(result: "CallToolResult") -> Outcome:
    parts: list[str] = []
    image: Image | None = None
    for block in result.content:
        if block.type == "text":
            parts.append(block.text)
        elif block.type == "resource":
            parts.append(getattr(block.resource, "text", f"[binary data: {block.resource.uri}]"))
        elif block.type == "resource_link":
            parts.append(f"[{block.name}: {block.uri}]")
        elif block.type == "image" and not image and (decoded := _decode_image(block.data)):
            image = decoded[0]
            parts.append(f"[{decoded[1]}]")
        else:
            parts.append(f"[{block.type} omitted]")
    if not _is_shown(result.structured_content, "\n".join(parts)):
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    output = printable(clip("\n".join(parts), MAX_OUTPUT))
    return Outcome(output, int(bool(result.is_error)), image=image)


def _is_shown(value: object, text: str) -> bool:
    """Return whether `text` has every value of a structured result. Most servers send both."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return all(_is_shown(item, text) for item in items)
    spellings = (str(value), json.dumps(value), json.dumps(value, ensure_ascii=False))
    return value is None or any(spelling in text for spelling in spellings)


def _decode_image(encoded: str) -> tuple[Image, str] | None:
    try:
        return as_image(base64.b64decode(encoded))
    except (ValueError, RemindError):
        return None


def silence_client_logs() -> None:
    """Without a handler, Python would print the client's log messages over the app."""
    for library in ("mcp", "client"):
        logging.getLogger(library).addHandler(logging.NullHandler())


def error_message(error: BaseException, server: str = "NAME") -> str:
    from mcp.client.oauth import AuthorizationRequiredError

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, AuthorizationRequiredError):
        return f"it needs a login. Run `remind mcp login {shlex.quote(server)}`"
    return one_line(str(error) or type(error).__name__, 300).rstrip(".")
