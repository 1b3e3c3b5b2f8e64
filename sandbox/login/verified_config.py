"""Give git, when it runs outside the sandbox, settings that no confined process can change.

The guard, which watches git's config while confined commands run, reverts a setting that runs a
program. It does so only after the setting is written, and git could read it in between. So git gets
a private `GIT_COMMON_DIR`, which holds a copy of the settings that the guard has accepted, and
links to the rest of the repository.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from remind.sandbox.confinement.file_access import FileAccess
from remind.sandbox.confinement.git_config import INCLUDE_KEY, Entry, format_entries, parse_entries
from remind.sandbox.confinement.rules import real_path

MAX_INCLUDE_DEPTH = 10  # As in git.
WORKTREE_CONFIG = "extensions.worktreeconfig"
FALSE_VALUES = ("false", "no", "off", "0", "")


@contextmanager
def verified_common_dir(git_dir: Path, common_dir: Path, files: FileAccess) -> Iterator[Path]:
    """Yield a stand-in for `common_dir`. Settings that git saves there are then copied back."""
    with tempfile.TemporaryDirectory(prefix="remind-git-") as name:
        folder = Path(name)
        for entry in {*os.listdir(common_dir), "shallow"} - {"config", "config.lock"}:
            (folder / entry).symlink_to(common_dir / entry)
        entries = _accepted_entries(common_dir / "config", folder, files)
        if dict(entries).get(WORKTREE_CONFIG, "").lower() not in FALSE_VALUES:
            entries += _accepted_entries(git_dir / "config.worktree", folder, files)
        before = format_entries(entry for entry in entries if entry[0] != WORKTREE_CONFIG)
        (folder / "config").write_bytes(before)
        try:
            yield folder
        finally:
            if (after := (folder / "config").read_bytes()) != before:
                files.update_git_config(common_dir / "config", before, after)
            if not os.path.lexists(folder / "shallow"):  # `--unshallow` deleted only the link.
                with suppress(OSError):
                    (common_dir / "shallow").unlink()


def _accepted_entries(path: Path, folder: Path, files: FileAccess, depth: int = 0) -> list[Entry]:
    """Return the settings in `path`. Each file that it includes is copied to `folder`."""
    entries = []
    for key, value in parse_entries(files.accepted_content(real_path(path))):
        if not INCLUDE_KEY.fullmatch(key):
            entries.append((key, value))
        elif depth < MAX_INCLUDE_DEPTH:
            included = path.parent / os.path.expanduser(value)
            descriptor, copy = tempfile.mkstemp(dir=folder)
            with open(descriptor, "wb") as file:
                file.write(format_entries(_accepted_entries(included, folder, files, depth + 1)))
            entries.append((key, copy))
    return entries
