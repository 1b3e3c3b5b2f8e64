"""List this repository's sessions, export one with its secrets redacted, or prune old ones."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="list the sessions as a JSON array")
    verbs = parser.add_subparsers(dest="verb")
    export = verbs.add_parser("export", help="print a session")
    export.add_argument("id", metavar="ID", nargs="?", help="default: the latest")
    export.add_argument("--format", choices=["markdown", "json", "atif"], default="markdown")
    prune = verbs.add_parser("prune", help="free all repositories' old logs, snapshots and caches")
    prune.add_argument(
        "--days", type=int, default=30, metavar="N", help="keep what was used in N days (30)"
    )
    prune.add_argument("--yes", action="store_true", help="delete without asking")


def run(args: Namespace) -> int:
    import json

    from remind.agent import session_log
    from remind.core.errors import UsageError
    from remind.core.text import ago, one_line, plural

    if args.verb == "prune":
        from remind.cli.prune import prune

        prune(args.days, confirmed=args.yes)
        return 0

    root = current_root()
    if args.verb == "export":
        from remind.agent.export import FORMATS

        session = args.id or ((found := session_log.latest(root)) and found.id)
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
