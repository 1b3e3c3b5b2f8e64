"""Check the setup and suggest fixes. This sends one small request to each model."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import add_agent_flags, current_root, settings_from


def configure(parser: ArgumentParser) -> None:
    add_agent_flags(parser)


def run(args: Namespace) -> int:
    from pathlib import Path

    from remind.cli.doctor import run_checks
    from remind.config.files import user_file
    from remind.core.text import one_line

    root = current_root()
    failed = False
    file = Path(args.config) if args.config else user_file()
    for topic, status, text in run_checks(root, settings_from(args, root), file):
        print(f"{status:<5} {topic:<12} {one_line(text, 600)}", flush=True)
        failed |= status == "FAIL"
    return int(failed)
