"""Show this repository's .remind/config.toml and .remind/notes.toml, and trust them if you agree.

Until then, the repository's notes are ignored, as are its settings for servers, approval, the
sandbox and spending limits. A file that changes must be trusted again.
"""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="trust the files without asking")


def run(args: Namespace) -> int:
    from remind.config import trust
    from remind.core.files import read_decoded
    from remind.core.text import printable

    root = current_root()
    paths = trust.pending(root)
    if not paths:
        print("This repository has no files that need to be trusted.")
    refused = False
    for path in paths:
        name, text = path.relative_to(root), trust.content(path)
        print(f"── {name} ──\n{printable(text).rstrip()}\n")
        if notice := read_decoded(path, trust.SIZE_LIMITS[path.name]).encoding_notice(name):
            print(notice)
        if args.yes or confirm(f"Trust {trust.describe_restricted(path)} in {name}? [y/N] "):
            trust.trust(root, path, text)
            print(f"Trusted {name}.")
        else:
            print(f"Did not trust {name}.")
            refused = True
    return int(refused)


def confirm(question: str) -> bool:
    try:
        return input(question).strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False
