"""Show this repository's notes and a live feed of another agent's steps.

Run it beside an agent that uses remind's hooks or its sidecar. It follows the newest session, and
a note that you change here applies at that agent's next step.
"""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root, settings_from
from remind.cli.commands.terminal import prepare_terminal


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--config", metavar="FILE", help="read this file instead of your config.toml"
    )


def run(args: Namespace) -> int:
    prepare_terminal("remind notes list")
    from remind.tui.watch import watch

    root = current_root()
    return watch(root, settings_from(args, root))
