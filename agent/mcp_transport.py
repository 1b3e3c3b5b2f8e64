"""Open the connection to one MCP server: stdio, or HTTP with headers and OAuth."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TextIO

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.oauth import AuthorizationHandler, FileOAuthStore, OAuthApp, UserAuth
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from remind.config.settings import McpServer
from remind.core.paths import data_dir

TIMEOUT = httpx2.Timeout(30, read=300)  # A server may hold a response open.


def oauth_for(url: str, log_in: AuthorizationHandler | None = None) -> UserAuth:
    """Return the user's stored login. Without `log_in`, a server that needs a new one fails."""
    store = FileOAuthStore(data_dir() / "mcp-logins", encryption_key=None)
    return OAuthApp("remind", store=store, authorization_handler=log_in).auth(url, user_id="local")


@asynccontextmanager
async def open_client(
    server: McpServer, log: TextIO, log_in: AuthorizationHandler | None = None
) -> AsyncIterator[Client]:
    """Connect to a server. A program's stderr goes to `log`."""
    if server.command:
        program = StdioServerParameters(
            command=server.command, args=list(server.args), env=server.env, cwd=server.cwd or None
        )
        async with Client(stdio_client(program, errlog=log)) as client:
            yield client
        return
    has_credentials = "authorization" in map(str.lower, server.headers) or bool(
        httpx2.URL(server.url).userinfo
    )
    auth = None if has_credentials else oauth_for(server.url, log_in)
    if server.sse:
        async with Client(sse_client(server.url, server.headers, auth=auth)) as client:
            yield client
        return
    async with (
        httpx2.AsyncClient(headers=server.headers, auth=auth, timeout=TIMEOUT) as http,
        Client(streamable_http_client(server.url, http_client=http)) as client,
    ):
        yield client
