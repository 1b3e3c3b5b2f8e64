"""List this repository's sessions, or export one with its secrets redacted."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="list the sessions as a JSON array")
    export = parser.add_subparsers(dest="verb").add_parser("export", help="print a session")
    export.add_argument("id", metavar="ID", nargs="?", help="default: the latest")
    export.add_argument("--format", choices=["markdown", "json", "atif"], default="markdown")


def run(args: Namespace) -> int:
    import json

    from remind.agent import session_log
    from remind.core.errors import UsageError
    from remind.core.text import ago, one_line, plural

    root = current_root()
    if args.verb == "export":
        from remind.agent.export import FORMATS

        session = args.id or next((found.id for found in session_log.sessions(root)), None)
        if not session:
            raise UsageError("There are no sessions here yet.")
        log = session_log.read(session_log.find(session_log.log_dir(root), session))
        print(FORMATS[args.format](log), end="")
    elif args.json:
        print(json.dumps(session_log.sessions(root), default=vars, indent=2))
    else:
        lines = [
            f"{s.id}  {ago(s.updated):>9}  {plural(s.turns, 'turn'):>9}  {one_line(s.title, 70)}"
            for s in session_log.sessions(root)
        ]
        print("\n".join(lines) or "There are no sessions here yet.")
    return 0
