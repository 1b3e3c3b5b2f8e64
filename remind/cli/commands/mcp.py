"""List the MCP servers of this repository, and log in to one that uses OAuth, or out of it."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from remind.cli.commands.flags import current_root
from remind.core.errors import RemindError, UsageError
from remind.core.text import one_line, printable

if TYPE_CHECKING:
    from remind.config.settings import McpServer


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "login", "logout"), default="list")
    parser.add_argument("name", nargs="?", metavar="NAME", help="the server to log in to or out of")


def run(args: Namespace) -> int:
    from remind.agent.conventions.catalog import Catalog
    from remind.config import trust
    from remind.config.load import load

    root = current_root()
    settings = load(root)
    catalog = Catalog(root, Path.cwd(), settings)
    servers = catalog.servers
    for warning in (*trust.warnings(root), *catalog.sources.problems):
        print(f"warning: {warning}", file=sys.stderr)
    if args.action == "list":
        lines = [f"{one_line(name, 100)}  ({source})" for name, (_, source) in servers.items()]
        print(printable("\n".join(lines)) or "No MCP server is configured.")
        return 0
    remote = {name: server for name, (server, _) in servers.items() if server.url}
    if args.name not in remote:
        known = one_line(", ".join(remote), 300) or "none is configured"
        raise UsageError(f"Name an MCP server that has a URL: {known}.")
    _change_login(remote[args.name], log_in=args.action == "login")
    print(f"{'Connected to' if args.action == 'login' else 'Logged out of'} {args.name}.")
    return 0


def _change_login(server: "McpServer", *, log_in: bool) -> None:
    import anyio
    from mcp.client.oauth import authorize_in_browser

    from remind.agent.mcp import error_message, silence_client_logs
    from remind.agent.mcp_transport import oauth_for, open_client

    async def connect() -> None:
        async with open_client(server, sys.stderr, authorize_in_browser) as client:
            if client.server_capabilities.tools:  # Some servers ask for a login only here.
                await client.list_tools()

    silence_client_logs()
    try:
        anyio.run(connect if log_in else oauth_for(server.url).delete_tokens)
    except Exception as error:
        raise RemindError(f"MCP server: {error_message(error)}.") from error
