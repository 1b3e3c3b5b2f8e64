"""A server made with the official SDK. With an argument, it serves HTTP and prints its port."""

import base64
import os
import socket
import sys

import anyio
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("test")


@server.tool()
def add(a: int, b: int) -> int:
    """Add two numbers."""
    print("noise on stderr", file=sys.stderr)
    return a + b


@server.tool(name="env.get")
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def echo(text: str, times: int = 1) -> str:
    return text * times


@server.tool()
def find_and_replace() -> str:
    return "Replaced."


@server.tool()
def picture(encoded: str) -> Image:
    return Image(data=base64.b64decode(encoded), format="gif")


@server.tool()
def fail() -> str:
    raise ToolError("no such table")


@server.tool()
async def hang() -> str:
    await anyio.sleep_forever()


@server.tool()
def pid() -> int:
    return os.getpid()


@server.tool()
def crash() -> str:
    print("out of cheese", file=sys.stderr, flush=True)
    os._exit(1)


if len(sys.argv) == 1:
    server.run()
else:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
