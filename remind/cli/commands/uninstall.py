"""Remove remind's hooks from another coding agent. Your notes are kept."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from remind.cli.commands.flags import current_root
from remind.core.text import printable
from remind.hosts import all_hosts
from remind.hosts.common.host import Host


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "host", nargs="?", choices=list(all_hosts()), help="default: each agent that has the hooks"
    )
    parser.add_argument("--user", action="store_true", help="undo `remind install --user`")


def run(args: Namespace) -> int:
    root = None if args.user else current_root()
    hosts = [all_hosts()[args.host]] if args.host else _hosts_with_hooks(root)
    for host in hosts:
        file = host.hooks_file(root)
        result = "Removed the hooks from" if host.uninstall(file) else "remind has no hooks in"
        print(printable(f"{result} {file}."))
    if not hosts:
        print(f"remind has no hooks in {'your user settings' if args.user else 'this repository'}.")
    if not args.host and not args.user and _hosts_with_hooks(None):
        print("To remove the hooks for all your repositories, run `remind uninstall --user`.")
    return 0


def _hosts_with_hooks(root: Path | None) -> list[Host]:
    return [host for host in all_hosts().values() if host.installed_programs(host.hooks_file(root))]
