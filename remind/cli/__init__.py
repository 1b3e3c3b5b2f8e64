"""The command line. Only the chosen subcommand's module is loaded, to start quickly."""

import argparse
import atexit
import gc
import io
import os
import sys
from importlib import import_module

from remind import __version__
from remind.core.errors import RemindError

COMMANDS = {
    "run": "run a task without the interactive app",
    "acp": "serve the agent to an editor, over the Agent Client Protocol",
    "demo": "watch a demo with a scripted model; needs no API key",
    "notes": "list, add, edit, remove, export and import notes",
    "sessions": "list and export sessions",
    "doctor": "check the setup and suggest fixes",
    "trust": "review and trust this repository's config, notes and MCP servers",
    "mcp": "list MCP servers, and log in to them",
    "install": "add remind's hooks to another coding agent",
    "uninstall": "remove remind's hooks from another coding agent",
    "watch": "show the notes and a live feed of another agent's steps",
    "sidecar": "serve memory to any agent over JSON lines",
    "learn": "learn failures and fixes from other agents' transcripts",
    "replay": "report the advisories that a transcript would have received",
    "study": "measure whether memory helps your model",
    "train": "train a small memory model",
}


def build_parser(command: str | None) -> argparse.ArgumentParser:
    module = import_module(f"remind.cli.commands.{command or 'app'}")
    listing = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"remind {command}" if command else "remind",
        description=module.__doc__,
        epilog=None if command else f"commands (see remind COMMAND --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"remind {__version__}")
    parser.set_defaults(run=module.run)
    module.configure(parser)
    return parser


def parse(words: list[str]) -> argparse.Namespace:
    """Parse the arguments. The command is the first word that is not a flag or a flag's value."""
    first = words[:1]
    if first and first[0].startswith("-"):
        first = build_parser(None).parse_known_args(words)[0].task[:1]
    command = first[0] if first and first[0] in COMMANDS else None
    if command:
        words.remove(command)
    parser = build_parser(command)
    args = parser.parse_args(words)
    if not command and len(args.task) == 1:
        from difflib import get_close_matches

        for suggestion in get_close_matches(args.task[0], COMMANDS, n=1, cutoff=0.8):
            parser.error(
                f"did you mean: remind {suggestion}? To send that word, type it in the app"
            )
    return args


def main(argv: list[str] | None = None) -> int:
    # Imported modules are most of the heap and never become garbage. Scanning them would take a
    # tenth of the startup time with the default threshold, and as long again at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    args = parse(sys.argv[1:] if argv is None else list(argv))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The locale may not support every character.
    try:
        return int(args.run(args))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Avoids an error at exit.
        return 1
    except (RemindError, OSError) as error:
        from remind.core.text import printable

        print(f"remind: {printable(str(error))}", file=sys.stderr)
        return error.exit_status if isinstance(error, RemindError) else 1
