"""Tools from MCP servers, through the official client, which runs on a thread of its own."""

import base64
import hashlib
import json
import logging
import re
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from remind.config.settings import McpServer
from remind.core.actions import Action, Image, Outcome
from remind.core.errors import MissingExtra, RemindError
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
MAX_TOOLS = 200  # A server.
MAX_NAME = 64
MAX_DESCRIPTION = 4000
MAX_OUTPUT = 60_000


class McpServers:
    """The configured servers. No fault of theirs raises: it is a warning or a failed outcome."""

    def __init__(self, servers: Mapping[str, McpServer], log_dir: Path) -> None:
        self.tools: tuple[ToolSchema, ...] = ()
        self._waiting, self._log_dir = dict(servers), log_dir
        self._routes: dict[str, tuple[str, Client, str]] = {}  # Server, client and its own name.
        self._portal: BlockingPortal | None = None
        self._stack = ExitStack()

    def connect(self) -> list[str]:
        """Start all servers at once and list their tools. Only the first call does anything."""
        servers, self._waiting = self._waiting, {}
        if not servers:
            return []
        try:
            import mcp  # noqa: F401
            from anyio.from_thread import start_blocking_portal
        except ImportError:
            return [f"MCP servers are not connected. {MissingExtra('mcp')}"]
        # Without a handler, Python would print the client's complaints over the app.
        for library in ("mcp", "client"):
            logging.getLogger(library).addHandler(logging.NullHandler())
        portal = self._portal = self._stack.enter_context(start_blocking_portal())
        listings: dict[str, Future[Listing]] = {name: Future() for name in sorted(servers)}
        holders = {
            name: portal.start_task_soon(self._hold, name, servers[name], listing)
            for name, listing in listings.items()
        }
        wait(listings.values(), CONNECT_SECONDS)
        warnings = []
        for name, listing in listings.items():
            self._stack.callback(holders[name].cancel)
            try:
                self._offer(name, *listing.result(0))
            except Exception as error:
                holders[name].cancel()
                why = _cause(error) if listing.done() else f"no answer in {CONNECT_SECONDS:g} s"
                warnings.append(f"MCP server {name} is left out: {why}{self._last_words(name)}")
        return warnings

    def call(self, action: Action, stop: threading.Event | None = None) -> Outcome:
        if not self._portal or action.tool not in self._routes:
            return Outcome(f"There is no tool {action.tool}.", 1)
        server, client, name = self._routes[action.tool]
        pending = self._portal.start_task_soon(client.call_tool, name, action.input)
        deadline = time.monotonic() + CALL_SECONDS
        while not wait([pending], 0.05).done:
            if stop and stop.is_set():
                pending.cancel()
                return Outcome("[Interrupted by the user.]", None, "interrupted")
            if time.monotonic() > deadline:
                pending.cancel()
                return Outcome(f"[No answer in {CALL_SECONDS:g} s.]", 124, "timeout")
        try:
            return _outcome(pending.result())
        except Exception as error:
            return Outcome(f"MCP server {server}: {_cause(error)}{self._last_words(server)}", 1)

    def close(self) -> None:
        """Disconnect, and end the servers that were started here."""
        self._portal, self._waiting = None, {}
        self._stack.close()

    async def _hold(self, name: str, server: McpServer, listing: "Future[Listing]") -> None:
        """Keep a connection until cancelled. One task must both open and close it."""
        import anyio
        from mcp import Client, StdioServerParameters, stdio_client

        try:
            self._log_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._log(name).open("w") as log:
                program = StdioServerParameters(
                    command=server.command, args=list(server.args), env=server.env
                )
                async with Client(server.url or stdio_client(program, errlog=log)) as client:
                    listing.set_result((client, await _list_tools(client)))
                    await anyio.sleep_forever()
        except Exception as error:
            if not listing.done():
                listing.set_exception(error)

    def _offer(self, server: str, client: "Client", tools: list[ToolSchema]) -> None:
        for tool in tools:
            name = _valid(f"mcp__{server}__{tool['name']}")
            if name not in self._routes:
                self._routes[name] = server, client, tool["name"]
                self.tools += ({**tool, "name": name},)

    def _log(self, server: str) -> Path:
        return self._log_dir / f"{_valid(server)}.log"

    def _last_words(self, server: str) -> str:
        with suppress(OSError), self._log(server).open("rb") as log:
            log.seek(max(log.seek(0, 2) - 2000, 0))
            if line := log.read().decode("utf-8", "replace").strip().rpartition("\n")[2]:
                return f". It last said: {one_line(line, 200)} (see {log.name})"
        return ""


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
        ]
        if len(tools) > MAX_TOOLS:
            raise RemindError(f"it offers more than {MAX_TOOLS} tools")
        if not (cursor := page.next_cursor):
            break
    return sorted(tools, key=lambda tool: tool["name"])  # A steady order keeps the prompt cached.


def _valid(name: str) -> str:
    """A name that the APIs accept. One that had to change gets a hash, so that it stays unique."""
    if re.fullmatch(rf"[A-Za-z0-9_-]{{1,{MAX_NAME}}}", name):
        return name
    digest = hashlib.sha256(encodable(name).encode()).hexdigest()[:6]
    return f"{re.sub('[^A-Za-z0-9_-]', '_', name)[: MAX_NAME - 7]}_{digest}"


def _schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The APIs want a plain object at the top; the server still checks what is dropped here."""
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
        elif block.type == "image" and not image and (picture := _picture(block.data)):
            image = picture[0]
            parts.append(f"[{picture[1]}]")
        else:
            parts.append(f"[{block.type} left out]")
    if not parts and result.structured_content is not None:
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    output = printable(clip("\n".join(parts), MAX_OUTPUT))
    return Outcome(output, int(bool(result.is_error)), image=image)


def _picture(encoded: str) -> tuple[Image, str] | None:
    try:
        return as_image(base64.b64decode(encoded))
    except (ValueError, RemindError):
        return None


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return one_line(str(error) or type(error).__name__, 300).rstrip(".")
