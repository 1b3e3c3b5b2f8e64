"""Tell the git settings that a confined command may change from those that can run programs."""

import os
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from remind.core.git import run_git

# Any setting that is not listed is guarded, so that one from a later git is guarded too.
HARMLESS_KEY = re.compile(
    r"""branch\..+\.(merge|rebase|description|[\w-]+-merge-base)
    | branch\.(autosetupmerge|autosetuprebase|sort)
    | remote\..+\.(fetch|push|tagopt|prune|prunetags|mirror|promisor|partialclonefilter|gh-resolved)
    | submodule\.(active|recurse|.+\.(active|branch|ignore|shallow))
    | core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode
        |symlinks|autocrlf|safecrlf|eol|quotepath|whitespace|abbrev|longpaths|commentchar
        |untrackedcache|sparsecheckout|sparsecheckoutcone)
    | extensions\.(worktreeconfig|objectformat|refstorage|relativeworktrees)
    | (user|author|committer)\.(name|email)
    | (commit|tag)\.gpgsign | init\.defaultbranch | index\.(sparse|version)
    | pull\.(rebase|ff) | push\.(default|autosetupremote|followtags) | fetch\.(prune|prunetags)
    | merge\.(ff|conflictstyle) | rebase\.(autostash|autosquash|updaterefs) | gc\.auto
    | diff\.(algorithm|renames|colormoved) | lfs\.repositoryformatversion
    | (advice|color|rerere|status|log)\..+""",
    re.VERBOSE,
)
# These hold a URL, a path or a remote's name. `HELPER::ADDRESS` and unknown schemes run a program.
ADDRESS_KEY = re.compile(
    r"(remote|submodule)\..+\.(url|pushurl)|branch\..+\.(remote|pushremote)|remote\.pushdefault"
)
HARMLESS_ADDRESS = re.compile(r"(https?|ssh|git|file)://[^-].*|(?!-|[\w+.-]*(::|://)).*")

Settings = dict[str, list[str]]


def guarded_changes(old: bytes, new: bytes, git_dir: Path, root: Path) -> list[str]:
    """Return the keys that differ between two config files and are not known to be harmless.

    Raises RemindError if git cannot parse either.
    """
    return [
        key
        for key, values in _changes(old, new).items()
        if not _is_harmless(key, values, git_dir, root)
    ]


def without_changes(old: bytes, new: bytes, keys: list[str]) -> bytes:
    """Return the config file `old` with the changes in `new` applied, except those to `keys`."""
    with tempfile.TemporaryDirectory(prefix="remind-") as folder:
        (file := Path(folder, "config")).write_bytes(old)
        edit = ("config", "--file", str(file))
        for key, values in _changes(old, new).items():
            if key not in keys:
                run_git(Path("/"), *edit, "--unset-all", key, ok=(0, 5))  # 5: it was not set.
                for value in values:
                    run_git(Path("/"), *edit, "--add", key, value)
        return file.read_bytes()


def _is_harmless(key: str, values: list[str], git_dir: Path, root: Path) -> bool:
    if ADDRESS_KEY.fullmatch(key):
        return all(map(HARMLESS_ADDRESS.fullmatch, values))
    if key == "core.worktree":  # Submodules set it. Git writes files there.
        return all(Path(os.path.realpath(git_dir / name)).is_relative_to(root) for name in values)
    return bool(HARMLESS_KEY.fullmatch(key))


def _changes(old: bytes, new: bytes) -> Settings:
    """Return the new values of each key that differs. A removed key has none."""
    before, after = _parse(old), _parse(new)
    return {key: after[key] for key in {**before, **after} if before[key] != after[key]}


def _parse(text: bytes) -> Settings:
    settings: Settings = defaultdict(list)
    if text:
        arguments = ("config", "--file", "-", "--no-includes", "--null", "--list")
        for entry in run_git(Path("/"), *arguments, stdin=text).stdout.split(b"\0")[:-1]:
            key, has_value, value = os.fsdecode(entry).partition("\n")
            settings[key].append(value if has_value else "true")
    return settings
