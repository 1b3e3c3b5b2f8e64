"""Find the data at some paths that no snapshot copies and no tool can make again."""

import os
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from remind.sandbox.files.contents import read_bytes
from remind.sandbox.snapshots.generated import is_cache, is_generated, is_generated_folder
from remind.sandbox.snapshots.ignore_rules import IgnoreRules
from remind.sandbox.snapshots.object_store import ObjectStore
from remind.sandbox.snapshots.stamps import stamp_of
from remind.sandbox.snapshots.uncopied import MAX_FILE_BYTES, REASON_TEXTS, Reason

MAX_ENTRIES = 100_000  # The search gives up after the level of folders that passes this.
PROGRAM_SIGNATURES = (b"\x7fELF", b"\xcf\xfa\xed\xfe")  # Linux and macOS.


def find_at_risk(
    root: Path,
    paths: Sequence[Path],
    selects: Callable[[str], bool],
    writable: Sequence[Path],
    can_snapshot: Callable[[], bool],
    has_copy: Callable[[str], bool],
) -> str:
    """Describe the first such file at or below `paths` that `selects` accepts, or return "".

    A path outside `root` counts only if it is in a `writable` folder, and an ordinary file only
    if no snapshot can be taken. `can_snapshot` takes one, and `has_copy` says whether the latest
    holds a file. Raises RemindError.
    """
    inside = []
    for path in map(_resolve_parent, paths):
        if path.is_relative_to(root):
            inside.append(str(path.relative_to(root)))
        elif root.is_relative_to(path):
            inside.append(".")
        elif _is_data_in(writable, path) and selects(str(path)):
            return f"{path} ({REASON_TEXTS['outside']})"
    # The search starts git, so skip the files that were copied before and still are.
    inside = [name for name in inside if not (has_copy(name) and can_snapshot() and has_copy(name))]
    if not inside:
        return ""
    with tempfile.TemporaryDirectory() as empty_store:  # Its rules apply to a folder without git.
        ObjectStore(Path(empty_store)).open()
        for name, reason in _search(root, inside, IgnoreRules(root, Path(empty_store))):
            if selects(name) and not (reason == "no_snapshot" and can_snapshot()):
                return f"{name} ({REASON_TEXTS[reason]})"
    return ""


def _search(root: Path, names: list[str], rules: IgnoreRules) -> Iterator[tuple[str, Reason]]:
    """Yield each file with why it may have no copy. One git call checks each level of folders."""
    above = {str(folder) for name in names for folder in PurePath(name).parents[:-1]}
    generated = _select_generated(root, above, rules.select_ignored(above), rules)
    level = [name for name in names if generated.isdisjoint(map(str, PurePath(name).parents))]
    entries_left = MAX_ENTRIES
    while level and entries_left > 0:
        entries_left -= len(level)
        ignored = rules.select_ignored([name for name in level if name != "."])
        generated, below = _select_generated(root, level, ignored, rules), []
        for name in level:
            base, (mode, size, *_) = os.path.basename(name), stamp_of(root / name)
            if ".git" in name.split("/"):
                if not base.endswith(".lock"):
                    yield name, "git"
            elif is_cache(base) or name in generated:
                continue
            elif stat.S_ISDIR(mode):
                below += _children(root, name)
            elif _holds_data(root / name):
                by_size: Reason = "large" if size > MAX_FILE_BYTES else "no_snapshot"
                yield name, "ignored" if name in ignored else by_size
        level = below


def _select_generated(
    root: Path, names: Iterable[str], ignored: set[str], rules: IgnoreRules
) -> set[str]:
    return {
        name
        for name in names
        if name != "." and not rules.is_tracked(name)
        if (name in ignored and is_generated(os.path.basename(name)))
        or is_generated_folder(root / name)
    }


def _children(root: Path, folder: str) -> list[str]:
    with suppress(OSError):
        return [os.path.normpath(f"{folder}/{name}") for name in sorted(os.listdir(root / folder))]
    return []


def _resolve_parent(path: Path) -> Path:
    """Resolve symlinks except the last part, since deleting a link leaves its target."""
    return path.resolve() if path.name == ".." else path.parent.resolve() / path.name


def _is_data_in(folders: Sequence[Path], path: Path) -> bool:
    return any(
        path.is_relative_to(folder)
        and not any(map(is_generated, (folder.name, *path.relative_to(folder).parts)))
        for folder in folders
    )


def _holds_data(path: Path) -> bool:
    """Return whether `path` is a regular file that is neither empty nor a compiled program."""
    mode, size, *_ = stamp_of(path)
    if not (stat.S_ISREG(mode) and size):
        return False
    return not (os.access(path, os.X_OK) and read_bytes(path, 4).startswith(PROGRAM_SIGNATURES))
