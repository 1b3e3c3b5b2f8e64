"""Add remind's hooks to Claude Code or Codex. The rest of that agent's settings is kept."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=["claude-code", "codex"])
    parser.add_argument("--user", action="store_true", help="for all repositories, not just this")


def run(args: Namespace) -> int:
    from remind.core.text import printable
    from remind.hooks.hosts import HOSTS
    from remind.hooks.install import install

    host = HOSTS[args.host]
    file = host.settings_file(None if args.user else current_root())
    done = "Added the hooks to" if install(host, file) else "The hooks are already in"
    print(printable(f"{done} {file}."), host.next_steps, sep="\n")
    return 0
