"""Check the set-up, and say how to mend what is wrong. Each model gets one tiny request."""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import add_agent_flags, current_root, settings_from


def configure(parser: ArgumentParser) -> None:
    add_agent_flags(parser)


def run(args: Namespace) -> int:
    from pathlib import Path

    from remind.cli.doctor import examine
    from remind.config.files import user_file
    from remind.core.text import one_line

    root = current_root()
    failed = False
    file = Path(args.config) if args.config else user_file()
    for topic, verdict, text in examine(root, settings_from(args, root), file):
        print(f"{verdict:<5} {topic:<12} {one_line(text, 600)}", flush=True)
        failed |= verdict == "FAIL"
    return int(failed)
