"""Flags that several subcommands share, and the settings that they lead to."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

TYPE_CHECKING = False  # `--help` should not wait for these.
if TYPE_CHECKING:
    from pathlib import Path

    from remind.config.settings import Settings


def add_model_flags(parser: ArgumentParser) -> None:
    """A flag's `dest` is the setting that it overrides."""
    add = parser.add_argument
    add("--model", dest="agent.model", metavar="ID", help="the acting model")
    add("--memory-model", dest="memory.model", metavar="ID", help="the memory agent's model")
    add(
        "--no-memory-agent",
        dest="memory.agent",
        action="store_const",
        const=False,
        help="make no reviews; the gate stays on",
    )
    add("--provider", dest="agent.provider", choices=["anthropic", "openai"], help="the API spoken")
    add("--base-url", dest="agent.base_url", metavar="URL", help="the model server")
    add("--config", metavar="FILE", help="read this file in place of your config.toml")


def add_agent_flags(parser: ArgumentParser) -> None:
    add_model_flags(parser)
    add = parser.add_argument
    add(
        "--approve",
        dest="sandbox.approve",
        choices=["ask", "auto", "all"],
        help="what runs unasked: reads; also edits and confined commands (default); everything",
    )
    add(
        "--no-sandbox",
        dest="sandbox.confine",
        action="store_const",
        const=False,
        help="do not confine the shell",
    )
    add("--max-steps", dest="agent.max_steps", type=int, metavar="N", help="bound a turn")
    add("--max-cost", dest="agent.max_cost", type=float, metavar="DOLLARS", help="bound the spend")
    earlier = parser.add_mutually_exclusive_group().add_argument
    earlier("--continue", dest="latest", action="store_true", help="go on with the last session")
    earlier("--resume", nargs="?", const="", metavar="ID", help="go on with that session")


def current_root() -> Path:
    from pathlib import Path

    from remind.core.errors import UsageError
    from remind.core.paths import find_root

    try:
        return find_root(Path.cwd())
    except FileNotFoundError:
        raise UsageError("The current directory no longer exists. Change to another.") from None


def settings_from(args: Namespace, root: Path) -> Settings:
    from pathlib import Path

    from remind.config.load import load

    flags = {key: value for key, value in vars(args).items() if "." in key and value is not None}
    file = getattr(args, "config", None)
    return load(root, flags, Path(file) if file else None)


def session_from(args: Namespace, root: Path) -> str | None:
    """The id of the session to go on with; empty where the user is to pick one."""
    from remind.agent.session_log import sessions
    from remind.core.errors import UsageError

    if not args.latest:
        return None if args.resume is None else str(args.resume)
    if not (found := sessions(root)):
        raise UsageError("There is no session to continue here.")
    return found[0].id
