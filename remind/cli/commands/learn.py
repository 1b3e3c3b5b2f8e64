"""Learn from other agents' history: lessons that still apply, and rules that you keep asking for.

Reads Claude Code, Codex, mini-swe-agent and ATIF files. With no FILE, it offers to read this
repository's Claude Code and Codex transcripts. Nothing in them is run. Only the search for rules
calls a model, and it states its cost first.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from remind.cli.commands.flags import add_model_flags


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", type=Path)
    parser.add_argument(
        "-y", "--yes", action="store_true", help="read the history and pay for it without asking"
    )
    add_model_flags(parser)


def run(args: Namespace) -> int:
    from remind.cli.learn import learn_from_history

    return learn_from_history(args)
