"""Flags that several subcommands share, and the settings that they override."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

TYPE_CHECKING = False  # Avoids importing `typing`, which would slow down `--version`.
if TYPE_CHECKING:
    from pathlib import Path

    from remind.config.settings import Settings


def add_model_flags(parser: ArgumentParser) -> None:
    """Add the flags that choose models. A flag's `dest` is the setting that it overrides."""
    add = parser.add_argument
    add("--model", dest="agent.model", metavar="ID", help="the acting model")
    add("--memory-model", dest="memory.model", metavar="ID", help="the memory agent's model")
    add(
        "--no-memory-agent",
        dest="memory.agent",
        action="store_const",
        const=False,
        help="turn off the memory agent; known failures are still flagged",
    )
    add(
        "--provider",
        dest="agent.provider",
        metavar="NAME",
        help="the server's API, such as anthropic or openai",
    )
    add("--base-url", dest="agent.base_url", metavar="URL", help="the model server's address")
    add("--config", metavar="FILE", help="read this file instead of your config.toml")


def add_agent_flags(parser: ArgumentParser) -> None:
    add_model_flags(parser)
    add = parser.add_argument
    add(
        "--approve",
        dest="sandbox.approve",
        choices=["ask", "auto", "all"],
        help="what runs without approval: reads (ask); also edits and sandboxed commands "
        "(auto, the default); everything (all)",
    )
    add(
        "--plan",
        dest="agent.plan",
        action="store_const",
        const=True,
        help="start in plan mode: nothing changes until you accept a plan",
    )
    add(
        "--no-sandbox",
        dest="sandbox.confine",
        action="store_const",
        const=False,
        help="run commands outside the sandbox",
    )
    add(
        "--max-steps",
        dest="agent.max_steps",
        type=int,
        metavar="N",
        help="stop a turn after N steps",
    )
    add(
        "--max-cost",
        dest="agent.max_cost",
        type=float,
        metavar="DOLLARS",
        help="stop the session at this cost",
    )
    add_exclusive = parser.add_mutually_exclusive_group().add_argument
    add_exclusive(
        "--continue", dest="latest", action="store_true", help="resume the latest session"
    )
    add_exclusive("--resume", nargs="?", const="", metavar="ID", help="resume a session by its id")


def current_root() -> Path:
    from pathlib import Path

    from remind.core.errors import UsageError
    from remind.core.paths import find_root

    try:
        return find_root(Path.cwd())
    except FileNotFoundError:
        raise UsageError(
            "The current directory no longer exists. Change to another directory."
        ) from None


def settings_from(args: Namespace, root: Path) -> Settings:
    from pathlib import Path

    from remind.config.load import load

    flags = {key: value for key, value in vars(args).items() if "." in key and value is not None}
    file = getattr(args, "config", None)
    return load(root, flags, Path(file) if file else None)


def session_from(args: Namespace, root: Path) -> str | None:
    """Return the id of the session to resume, "" to let the user pick, or None for a new one."""
    from remind.agent.session_log import latest
    from remind.core.errors import UsageError

    if not args.latest:
        return None if args.resume is None else str(args.resume)
    if not (found := latest(root)):
        raise UsageError(
            "There is no session to continue here. Omit --continue to start a new one."
        )
    return found.id
