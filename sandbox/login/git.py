"""Keep git, when it runs outside the sandbox, from running anything that the agent wrote."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from remind.bash.read_only import HARMLESS_GIT_OPTIONS
from remind.bash.read_only_forms import has_flag
from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.core.paths import git_dirs
from remind.sandbox.confinement.file_versions import Version
from remind.sandbox.confinement.rules import real_path
from remind.sandbox.login.verified_config import verified_common_dir
from remind.sandbox.shell.shell import Shell

# For each subcommand: the options that name a program to run, or a file to write.
UNSAFE_FLAGS = {
    "push": "--receive-pack --exec --recurse-submodules",
    "fetch": "--upload-pack --recurse-submodules",
    "pull": "--upload-pack --recurse-submodules",
    "ls-remote": "--upload-pack --exec",
}
# A submodule has settings of its own, which a confined command may have written.
SAFE_SETTINGS = {
    "core.fsmonitor": "false",
    "diff.ignoreSubmodules": "dirty",
    "submodule.recurse": "false",
    "fetch.recurseSubmodules": "no",
    "push.recurseSubmodules": "no",
    "protocol.ext.allow": "never",
    # Maintenance would go on in the background, after the verified settings are deleted.
    "gc.auto": "0",
    "maintenance.auto": "false",
}
# These make git connect to a remote of the current repository, or change its files.
USES_REPOSITORY = re.compile(
    r"(git (push|fetch|pull|ls-remote)|gh (pr|co|issue develop|repo sync)|glab mr)( .*)?", re.DOTALL
)
SIGNING_SUBCOMMANDS = {"commit", "tag", "merge", "rebase", "cherry-pick", "revert", "am"}
# For each value of `gpg.format`: the default program, and the arguments that git signs with.
SIGNERS = {
    "openpgp": ("gpg", "--status-fd=2", "-bsau"),
    "x509": ("gpgsm", "--status-fd=2", "-bsau"),
    "ssh": ("ssh-keygen", "-Y", "sign", "-n", "git", "-f"),
}
REMOTE_URL = re.compile(r"(?!file:)[^/]+:")  # A scheme, or a host as scp writes it.


def without_global_options(argv: Sequence[str]) -> tuple[list[str], Path]:
    """Return a git command without its harmless leading options, and the folder given by `-C`."""
    words, folder = list(argv), Path()
    while words[0] == "git" and len(words) > 2:
        if words[1] == "-C":
            folder /= words.pop(2)
        elif words[1] not in HARMLESS_GIT_OPTIONS:
            break
        del words[1]
    return words, folder


def has_unsafe_flag(words: Sequence[str]) -> bool:
    flags = UNSAFE_FLAGS.get(words[1], "") if words[0] == "git" and words[1:] else ""
    return has_flag(words[2:], flags)


class Repository:
    """What git would use in `folder`. Reading it runs none of the repository's programs."""

    def __init__(self, folder: Path, root: Path, shell: Shell) -> None:
        self._folder, self._root, self._shell = folder, root, shell
        self._verified_dir: Path | None = None  # Where the settings are read, if not in `folder`.

    @property
    def is_trusted(self) -> bool:
        """Whether its settings are guarded, or are out of the sandbox's reach. True if absent."""
        # What a command writes to a copy-on-write layer is kept in a hidden folder.
        return self._is_own or not any(
            self._shell.may_write(each) or self._shell.hides(each) for each in self._git_dirs
        )

    @contextmanager
    def pinned(self, words: Sequence[str]) -> Iterator[dict[str, str]]:
        """Yield the variables that hold a call to this trusted repository's accepted settings.

        Meanwhile this object reads those settings too.
        """
        if not USES_REPOSITORY.fullmatch(" ".join(words)):
            yield {}
        elif self._is_own:
            git_dir, common_dir = self._git_dirs
            with verified_common_dir(git_dir, common_dir, self._shell.files) as folder:
                self._verified_dir = folder
                vars(self).pop("_settings", None)
                yield {"GIT_COMMON_DIR": str(folder)}
        else:  # A repository that a confined process creates in the meantime is not used.
            yield {"GIT_COMMON_DIR": str(self._git_dirs[1]) if self._git_dirs else os.devnull}

    def was_fetched(self, path: Path, version: Version | None) -> bool:
        """Return whether this version of a file is the one in the commit that was last fetched."""
        if version and self._top and path.is_relative_to(self._top[0]):
            with suppress(RemindError):
                name = f"FETCH_HEAD:{path.relative_to(self._top[0])}"
                return run_git(self._folder, "cat-file", "blob", name).stdout == version.content
        return False

    def hooks(self) -> list[Path]:
        return [
            hook
            for folder in self._paths("--git-path", "hooks")
            for hook in folder.glob("*")
            if hook.is_file() and os.access(hook, os.X_OK) and not hook.suffix
        ]

    def needs_login(self, words: Sequence[str]) -> bool:
        """Return whether a git command has a remote that the sandbox cannot reach by itself."""
        operands = [word for word in words[2:] if not word.startswith("-")]
        if words[1] == "clone":  # A public repository needs only its host.
            return any(REMOTE_URL.match(word) and not word.startswith("http") for word in operands)
        remotes = list(self._values(r"remote\.(.*)\.(?:push)?url"))
        urls = [url for name, url in remotes if name in operands[:1]]
        urls = urls or [word for word in operands[:1] if re.search(r"[:/]|^\.", word)]
        is_reachable = self._is_writable_repository if words[1] == "push" else self._is_readable
        return any(
            REMOTE_URL.match(url) or not is_reachable(url)
            for url in urls or [url for _, url in remotes]
        )

    def safe_settings(self, arguments: Sequence[str]) -> dict[str, str]:
        """Return the settings for a run outside. A local remote's own hooks would run there too."""
        configured = self._values(r"(remote\..*(?:url|default)|branch\..*remote)")
        locations = [*(each.partition("=")[2] for each in arguments), *arguments]
        locations += [value for _, value in configured]
        bases = [base for base, _ in self._values(r"url\.(.*)\.(?:push)?insteadof")]
        rewrites_to_local = not all(map(REMOTE_URL.match, bases))
        if rewrites_to_local or any(map(self._is_writable_repository, set(locations) - {"", "."})):
            return SAFE_SETTINGS | {"protocol.file.allow": "never"}
        return SAFE_SETTINGS

    def may_sign(self, words: Sequence[str]) -> bool:
        flags = "-s -u --sign --local-user" if "tag" in words else "-S --gpg-sign"
        settings = self._values(r"(commit|tag)\.gpgsign")
        is_enabled = any(value.lower() not in ("false", "no", "off", "0") for _, value in settings)
        return is_enabled or has_flag(words, flags)

    def signer(self) -> tuple[str, list[str]]:
        """Return the setting that names the signing program, and the prefix that git runs."""
        settings = dict(self._settings)
        format = settings.get("gpg.format", "openpgp")
        default, *arguments = SIGNERS.get(format, SIGNERS["openpgp"])
        if format == "openpgp":
            default = settings.get("gpg.program", default)
        key = f"gpg.{format}.program"
        return key, [os.path.expanduser(settings.get(key, default)), *arguments]

    def _is_writable_repository(self, location: str) -> bool:
        return any(map(self._shell.may_write, self._local_repositories(location)))

    def _is_readable(self, location: str) -> bool:
        return not all(map(self._shell.hides, self._local_repositories(location)))

    def _local_repositories(self, location: str) -> list[Path]:
        """Return the git directories that a remote's location may mean inside the sandbox."""
        if location.startswith("file://"):
            location = "/" + unquote(location).removeprefix("file://").partition("/")[2]
        candidates = (
            self._shell.path_outside_sandbox(folder / f"{os.path.expanduser(location)}{suffix}")
            for folder in (self._folder, *self._top)
            for suffix in ("", ".git", "/.git", ".git/.git")
        )
        return [
            real_path(path)
            for path in candidates
            if os.path.isfile(path) or os.path.exists(path / "HEAD")
        ]

    @cached_property
    def _git_dirs(self) -> list[Path]:
        """Its own git directory and the common one. Empty if there is no repository."""
        return self._paths("--git-dir", "--git-common-dir")

    @property
    def _is_own(self) -> bool:
        """Whether it is the session's repository, or a worktree of that."""
        own, folders = real_path(git_dirs(self._root)[1]), self._git_dirs
        return folders[1:] == [own] and own in (folders[0], folders[0].parent.parent)

    @cached_property
    def _top(self) -> list[Path]:
        return self._paths("--show-toplevel")

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        entries = self._git("config", "--list", "--null", git_dir=self._verified_dir).split("\0")
        return [(key, value) for key, _, value in (entry.partition("\n") for entry in entries)]

    def _values(self, pattern: str) -> Iterator[tuple[str, str]]:
        """Yield the pattern's group, and the value, for each setting whose key matches."""
        for key, value in self._settings:
            if match := re.fullmatch(pattern, key):
                yield match[1], value

    def _paths(self, *options: str) -> list[Path]:
        lines = self._git("rev-parse", *options).splitlines()
        return [real_path(self._folder / line) for line in lines]

    def _git(self, *arguments: str, git_dir: Path | None = None) -> str:
        with suppress(RemindError):  # There is no repository here.
            result = run_git(self._folder, *arguments, git_dir=git_dir, user_config=True)
            return os.fsdecode(result.stdout)
        return ""
