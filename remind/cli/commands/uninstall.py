"""Remove remind's hooks from another coding agent. Your notes are kept."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root
from remind.core.text import printable
from remind.hosts import all_hosts


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=list(all_hosts()))
    parser.add_argument("--user", action="store_true", help="undo `remind install --user`")


def run(args: Namespace) -> int:
    host = all_hosts()[args.host]
    file = host.hooks_file(None if args.user else current_root())
    result = "Removed the hooks from" if host.uninstall(file) else "remind has no hooks in"
    print(printable(f"{result} {file}."))
    return 0
