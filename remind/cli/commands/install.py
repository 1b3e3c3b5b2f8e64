"""Add remind's hooks to another coding agent. That agent's other settings are kept."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root
from remind.core.text import printable
from remind.hooks.command import hook_command
from remind.hosts import all_hosts


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=list(all_hosts()))
    parser.add_argument("--user", action="store_true", help="install for all your repositories")


def run(args: Namespace) -> int:
    host = all_hosts()[args.host]
    file = host.hooks_file(None if args.user else current_root())
    changed = host.install(file, hook_command(host))
    result = "Added the hooks to" if changed else "The hooks are already in"
    print(printable(f"{result} {file}."), host.next_steps, sep="\n")
    return 0
