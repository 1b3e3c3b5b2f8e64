"""A terminal coding agent that does not make the same mistake twice."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import add_agent_flags, current_root, session_from, settings_from
from remind.cli.commands.terminal import prepare_terminal
from remind.core.errors import RemindError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", nargs="*", metavar="TASK", help="the first message")
    add_agent_flags(parser)


def run(args: Namespace) -> int:
    prepare_terminal("remind run TASK")

    from remind.tui.app import RemindApp

    root = current_root()
    resume = session_from(args, root) if args.latest else args.resume
    app = RemindApp(
        root, lambda: settings_from(args, root), task=" ".join(args.task), resume=resume
    )
    result = app.run()
    if isinstance(result, RemindError):
        raise result
    if result == "demo":
        from remind.tui import demo

        return demo.run()
    if app.main.chat and app.main.chat.session.stats.steps:
        print(f"To resume this session: remind --resume {app.main.chat.session.id}")
    return app.return_code or 0
