"""Serve the agent to an editor, over the Agent Client Protocol on stdin and stdout.

The editor starts this command, and chooses the folder. See docs/editors.md.
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from remind.cli.commands.flags import add_agent_flags, session_from, settings_from
from remind.core.errors import UsageError


def configure(parser: ArgumentParser) -> None:
    add_agent_flags(parser)


def run(args: Namespace) -> int:
    import asyncio

    from remind.acp.server import AcpServer

    if args.resume == "":
        raise UsageError("--resume needs a session's id here. See: remind sessions")
    asyncio.run(AcpServer(partial(settings_from, args), partial(session_from, args)).serve())
    return 0
