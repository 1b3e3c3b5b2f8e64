"""Show what in this repository needs your trust, and trust it if you agree.

Until then, remind ignores the repository's notes, its MCP servers, its settings for approval, the
sandbox and spending limits, and its links and imports that lead outside it. A file that changes
must be trusted again.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from remind.cli.commands.flags import current_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="trust the files without asking")


def run(args: Namespace) -> int:
    from remind.agent.conventions.trust_requests import trust_requests
    from remind.config import trust
    from remind.core.files import read_decoded
    from remind.core.text import printable

    root = current_root()
    requests = trust_requests(root, Path.cwd(), search=True)
    if not requests:
        print("This repository has no files that need to be trusted.")
    refused = False
    for request in requests:
        name, path = request.name, request.file
        print(f"── {name} ──\n{printable(request.text).rstrip()}\n")
        if path and (
            notice := read_decoded(path, trust.SIZE_LIMITS[path.name]).encoding_notice(name)
        ):
            print(notice)
        if args.yes or confirm(f"Trust {request.what}? [y/N] "):
            request.accept(root)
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
