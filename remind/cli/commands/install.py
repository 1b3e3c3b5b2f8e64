"""Add remind's hooks to another coding agent. That agent's other settings are kept."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root
from remind.core.errors import UsageError
from remind.core.text import printable
from remind.hooks.command import hook_command
from remind.hosts import all_hosts
from remind.hosts.common.host import Host


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "host", nargs="?", choices=list(all_hosts()), help="default: offer each agent that is found"
    )
    parser.add_argument("--user", action="store_true", help="install for all your repositories")


def run(args: Namespace) -> int:
    installed = False
    for host in [all_hosts()[args.host]] if args.host else _hosts_on_this_machine():
        file = host.hooks_file(None if args.user else current_root())
        if args.host or _confirm(f"Add remind to {host.title}, in {file}? [y/N] "):
            changed = host.install(file, hook_command(host, for_user=args.user))
            result = "Added the hooks to" if changed else "The hooks are already in"
            print(printable(f"{result} {file}."), host.next_steps, sep="\n")
            if not args.user:
                print("Do not commit that file: it contains a path on this machine.")
            installed = True
    if installed:
        print("Run `remind watch` in another terminal to see the notes.")
    else:
        print("Nothing was installed. To name an agent, run `remind install NAME`.")
    return 0


def _hosts_on_this_machine() -> list[Host]:
    hosts = all_hosts()
    if not (found := [host for host in hosts.values() if host.is_present()]):
        raise UsageError(f"No supported agent was found. Name one of: {', '.join(hosts)}.")
    print(f"Found: {', '.join(host.name for host in found)}.")
    return found


def _confirm(question: str) -> bool:
    try:
        return input(printable(question)).strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False
