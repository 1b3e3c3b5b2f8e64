"""Take remind's hooks out of Claude Code or Codex. The notes are kept."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=["claude-code", "codex"])
    parser.add_argument("--user", action="store_true", help="for all repositories, not just this")


def run(args: Namespace) -> int:
    from remind.core.text import printable
    from remind.hooks.hosts import HOSTS
    from remind.hooks.install import uninstall

    host = HOSTS[args.host]
    file = host.settings_file(None if args.user else current_root())
    done = "Took the hooks out of" if uninstall(file) else "There are no hooks of remind's in"
    print(printable(f"{done} {file}."))
    return 0
