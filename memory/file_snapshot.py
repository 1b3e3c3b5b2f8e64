"""Find out which files differ from an earlier state, whatever changed them.

A snapshot is a commit and the contents of the files that differ from it, so it stays small, and
committing a file does not count as changing it. Files that git ignores are left out.
"""

import hashlib
import json
import os
import stat
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.memory.workspace import CACHE_NAMES, Workspace

GIT_TIMEOUT_S = 3
MAX_FILES = 2_000  # With more differing files than this, there is no snapshot.
MAX_HASHED_BYTES = 1_000_000  # A larger file is identified by its size and time.
MISSING = "missing"
BASE_BRANCHES = ("main", "master", "trunk", "develop")


class FileSnapshot(NamedTuple):
    commit: str  # Empty outside git, and before the first commit.
    digests: dict[str, str]  # By path, for each file that differs from the commit.

    def dumps(self) -> str:
        return json.dumps(self)

    @classmethod
    def loads(cls, text: str) -> "FileSnapshot":
        return cls(*json.loads(text))


def take(root: Path) -> FileSnapshot | None:
    """Return the state of the files now, or None if git fails or too many files differ."""
    try:
        commit = _git(root, "rev-parse", "-q", "--verify", "HEAD").strip() if _in_git(root) else ""
        return FileSnapshot(commit, _digests(root, commit))
    except RemindError:
        return None


def changed_since(
    root: Path, snapshot: FileSnapshot, select: Callable[[str], bool] = bool
) -> set[str] | None:
    """Return the selected paths that differ from the snapshot, or None if that is unknown."""
    try:
        now = _digests(root, snapshot.commit, select)
    except RemindError:
        return None
    paths = filter(select, now.keys() | snapshot.digests.keys())
    return {path for path in paths if now.get(path) != snapshot.digests.get(path)}


def branch_base(root: Path) -> tuple[FileSnapshot | None, bool]:
    """Return the state at which the branch left its base, and whether it is a base branch itself.

    The base is the nearest of the remotes' default branches and BASE_BRANCHES. The base of one of
    those branches is its copy on a remote.
    """
    if not _in_git(root):
        return None, False
    patterns = [f"refs/{kind}/{name}" for kind in ("heads", "remotes/*") for name in BASE_BRANCHES]
    try:
        branch = _git(root, "symbolic-ref", "-q", "--short", "HEAD").strip()
        listing = ("for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/*/HEAD")
        refs = [line.split()[-1] for line in _git(root, *listing, *patterns).splitlines()]
        remote_copies = [ref for ref in refs if ref.split("/", 3)[3:] == [branch]]
        is_base = branch in BASE_BRANCHES or bool(remote_copies)
        bases = remote_copies if is_base else refs
        commit = _git(root, "merge-base", "HEAD", *bases).strip() if bases else ""
    except RemindError:
        return None, False
    return (FileSnapshot(commit, {}) if commit else None), is_base


def _digests(root: Path, commit: str, select: Callable[[str], bool] = bool) -> dict[str, str]:
    """Return the digest of each selected file that differs from the commit."""
    candidates = {
        path: committed
        for path, committed in _candidates(root, commit).items()
        if select(path) and CACHE_NAMES.isdisjoint(path.split("/"))
    }
    if len(candidates) > MAX_FILES:
        raise RemindError("too many files differ")
    algorithm = "sha256" if len(commit) == 64 else "sha1"
    digests = {path: _blob_id(os.path.join(root, path), algorithm) for path in candidates}
    return {path: digest for path, digest in digests.items() if digest != candidates[path]}


def _candidates(root: Path, commit: str) -> dict[str, str]:
    """Return the paths that may differ from the commit, each with its blob id in the commit."""
    if not _in_git(root):
        real = os.path.realpath(root)
        found = (path for path in Workspace(root).files() if not path.endswith("\0"))
        paths = [os.path.relpath(path, real) for path in islice(found, MAX_FILES + 1)]
        if len(paths) > MAX_FILES:
            raise RemindError("The repository has too many files for memory to detect changes.")
        return dict.fromkeys(paths, MISSING)

    listing = ("ls-files", "-z", "--others", "--exclude-standard", *([] if commit else ["-c"]))
    candidates = dict.fromkeys(_git(root, *listing).split("\0")[:-1], MISSING)
    if commit:
        comparison = ("diff-index", "--raw", "-z", "--ignore-submodules", commit, "--")
        fields = _git(root, *_without_filters(root), *comparison).split("\0")
        for change, path in zip(fields[::2], fields[1::2], strict=False):
            blob = change.split()[2]
            candidates[path] = blob if blob.strip("0") else MISSING
    return candidates


def _without_filters(root: Path) -> list[str]:
    """Return options that keep git from running the filter programs that its settings name."""
    names = _git(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").split("\0")
    if any("=" in name for name in names):
        raise RemindError("a filter's name cannot be given to git -c")
    return [word for name in names if name for word in ("-c", f"{name}=")]


def _blob_id(file: str, algorithm: str) -> str:
    """Return the id that git would give the file's contents."""
    try:
        status = os.lstat(file)
        if stat.S_ISLNK(status.st_mode):
            data = os.fsencode(os.readlink(file))
        elif not stat.S_ISREG(status.st_mode):
            return "other"
        elif status.st_size > MAX_HASHED_BYTES:
            return f"{status.st_size}:{status.st_mtime_ns}"
        else:
            with open(file, "rb", buffering=0) as stream:
                data = stream.read()
    except OSError:
        return MISSING
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest()


def _in_git(root: Path) -> bool:
    return (root / ".git").exists()


def _git(root: Path, *arguments: str) -> str:
    """Return git's output. Status 1 means that a query found nothing."""
    done = run_git(root, *arguments, user_config=True, ok=(0, 1), timeout=GIT_TIMEOUT_S)
    return os.fsdecode(done.stdout)
