import socket
import threading
import webbrowser
from argparse import Namespace
from contextlib import closing

import httpx2
import pytest
import uvicorn
from mcp.server import MCPServer
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse

from remind.agent.mcp import McpServers
from remind.cli.commands import mcp
from remind.config.settings import McpServer


async def authorization_response(request, base):
    """Answer as an authorization server that approves everybody."""
    path, query = request.url.path, request.query_params
    if "oauth-protected-resource" in path:
        return JSONResponse({"resource": f"{base}/mcp", "authorization_servers": [base]})
    if "oauth-authorization-server" in path:
        names = {"authorization": "authorize", "token": "token", "registration": "register"}
        endpoints = {f"{name}_endpoint": f"{base}/{end}" for name, end in names.items()}
        methods = {
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
        }
        return JSONResponse({"issuer": base} | endpoints | methods)
    if path == "/register":
        client = {"client_id": "c", "token_endpoint_auth_method": "none"}
        return JSONResponse(await request.json() | client, 201)
    if path == "/authorize":
        return RedirectResponse(f"{query['redirect_uri']}?code=x&state={query['state']}")
    if path == "/token":
        return JSONResponse({"access_token": "good", "token_type": "Bearer"})
    return JSONResponse({}, 401, {"WWW-Authenticate": "Bearer"})


@pytest.fixture
def url():
    tools = MCPServer("private", instructions="Ping first.")
    tools.tool(name="ping")(lambda: "pong")
    app = tools.streamable_http_app()
    listener = socket.create_server(("127.0.0.1", 0))
    base = f"http://127.0.0.1:{listener.getsockname()[1]}"

    async def guarded(scope, receive, send):
        if scope["type"] != "http" or (b"authorization", b"Bearer good") in scope["headers"]:
            return await app(scope, receive, send)
        response = await authorization_response(Request(scope, receive), base)
        return await response(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(guarded, log_config=None))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    yield f"{base}/mcp"
    server.should_exit = True
    thread.join()


def connect(server, folder):
    with closing(McpServers(folder)) as servers:
        return servers.connect({"w": server}) or [servers.tools[0].name, servers.guidance]


def test_a_header_or_a_stored_login_opens_a_server(url, repo, home, monkeypatch):
    connected = ["mcp__w__ping", "The MCP server w says:\nPing first."]
    assert connect(McpServer(url=url, headers={"Authorization": "Bearer good"}), home) == connected
    assert "remind mcp login w" in connect(McpServer(url=url), home)[0]

    (home / ".claude.json").write_text(f'{{"mcpServers": {{"w": {{"url": "{url}"}}}}}}')
    monkeypatch.setattr(webbrowser, "open", lambda page: httpx2.get(page, follow_redirects=True))
    assert mcp.run(Namespace(action="login", name="w")) == 0
    assert connect(McpServer(url=url), home) == connected
    assert mcp.run(Namespace(action="logout", name="w")) == 0
    assert "needs a login" in connect(McpServer(url=url), home)[0]
