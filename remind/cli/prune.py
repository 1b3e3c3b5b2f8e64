"""`remind sessions prune`: show what is old, ask, and delete it."""

import sys

from remind.agent.pruning import Prunable, find_prunable
from remind.core.errors import RemindError, UsageError
from remind.core.text import one_line, plural

BYTES_PER_MB = 1_000_000


def prune(days: int, *, confirmed: bool) -> None:
    if days < 0:
        raise UsageError("--days must be 0 or more.")
    sizes = {found: found.size() for found in find_prunable(days)}
    if not sizes:
        print(f"Nothing has been unused for {plural(days, 'day')}.")
        return
    print(f"Unused for {plural(days, 'day')} or more:")
    for found, size in sizes.items():
        what = plural(len(found.paths), "session log") if found.kind == "logs" else found.kind
        print(f"{_megabytes(size):>12}  {what:<18}  {one_line(found.state.name, 60)}")
    if not (confirmed or _confirm(sum(sizes.values()))):
        print("Nothing was deleted." if sys.stdin.isatty() else "To delete these, add --yes.")
        return
    # A session may have been opened while the question was waiting.
    still_unused = set(find_prunable(days))
    deleted = [_delete(found) for found in sizes if found in still_unused]
    print(f"Freed {_megabytes(sum(sizes[found] for found in deleted))}.")


def _confirm(size: int) -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"Delete these {_megabytes(size)} for good? [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _delete(found: Prunable) -> Prunable:
    try:
        found.delete()
    except OSError as error:
        raise RemindError(f"Could not delete {error.filename}: {error.strerror}.") from error
    return found


def _megabytes(size: int) -> str:
    return f"{size / BYTES_PER_MB:,.1f} MB"
