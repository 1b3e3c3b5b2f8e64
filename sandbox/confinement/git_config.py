"""Compare and edit git's settings, and tell the harmless ones from those that run programs."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Container, Iterable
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
INCLUDE_KEY = re.compile(r"include(if\..*)?\.path")
ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})

Entry = tuple[str, str]  # A key and one of its values.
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


def apply_changes(base: bytes, old: bytes, new: bytes, omit: Container[str] = ()) -> bytes:
    """Return the config file `base` with the changes from `old` to `new`, except to `omit`."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "config")).write_bytes(base)
        edit = ("config", "--file", str(file))
        for key, values in _changes(old, new).items():
            if key not in omit:
                run_git(Path("/"), *edit, "--unset-all", key, ok=(0, 5))  # 5: it was not set.
                for value in values:
                    run_git(Path("/"), *edit, "--add", key, value)
        return file.read_bytes()


def parse_entries(text: bytes) -> list[Entry]:
    """Return a config file's settings in order. Raises RemindError if git cannot parse it."""
    if not text:
        return []
    arguments = ("config", "--file", "-", "--no-includes", "--null", "--list")
    output = os.fsdecode(run_git(Path("/"), *arguments, stdin=text).stdout)
    parts = (entry.partition("\n") for entry in output.split("\0")[:-1])
    return [(key, value if has_value else "true") for key, has_value, value in parts]


def format_entries(entries: Iterable[Entry]) -> bytes:
    """Return a config file that holds these settings."""
    lines = []
    for key, value in entries:
        section, _, name = key.rpartition(".")
        section, has_subsection, subsection = section.partition(".")
        header = f'{section} "{subsection.translate(ESCAPES)}"' if has_subsection else section
        lines.append(f'[{header}]\n{name} = "{value.translate(ESCAPES)}"\n')
    return os.fsencode("".join(lines))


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
    for key, value in parse_entries(text):
        settings[key].append(value)
    return settings
