"""Build the table of paths that confined commands may access. `backends` enforces it."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from remind.config.keys import keys_file
from remind.config.settings import SandboxSettings
from remind.core import paths
from remind.core.errors import RemindError
from remind.core.git import run_git
from remind.sandbox.confinement.backends import HAS_SEPARATE_TMP, TMP, Access, wrapper_argv

# Relative to the home folder.
CREDENTIAL_PATHS = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store"),
    *(".netrc", ".git-credentials", ".pypirc", ".pgpass", ".vault-token"),
    *(".config/gh", ".config/gcloud", ".config/git/credentials", ".config/op"),
    *(".cargo/credentials.toml", ".cache/huggingface/token", ".terraform.d"),
    *(".claude", ".codex"),
    *(".local/share/keyrings", ".mozilla", ".config/google-chrome", ".config/chromium"),
    "Library/Keychains",
)
# A socket accepts connections even on a read-only mount. Docker, D-Bus and key agents listen here.
SOCKET_FOLDERS = ("/run", "/var/run") if HAS_SEPARATE_TMP else ()
# Paths that the system needs and that may be in, or link into, the socket folders.
REQUIRED_SYSTEM_PATHS = ("/etc/resolv.conf", "/run/current-system", "/run/opengl-driver")
# These files configure commands that would later run outside the sandbox.
PROTECTED_IN_GIT_DIR = ("hooks", "config", "config.worktree", "commondir", "gitdir")
PROTECTED_IN_REPOSITORY = (
    *(".remind", ".mcp.json", ".claude/settings.json", ".claude/settings.local.json"),
    *(".claude/hooks", ".codex", ".cursor/hooks.json", ".gemini/settings.json", ".opencode"),
)
PROTECTED_IN_HOME = (
    ".gitconfig",
    ".config/git",
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".zshrc",
    ".zshenv",
)
CACHE_VARIABLES = {
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "npm_config_cache": "npm",
    "npm_package_config_node_gyp_devdir": "node-gyp",
    "pnpm_config_store_dir": "pnpm",
    "YARN_CACHE_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "GOCACHE": "go",
    "CCACHE_DIR": "ccache",
}


def hidden_paths() -> tuple[Path, ...]:
    """Return the paths of common credentials, and of remind's own config and state."""
    own = (paths.config_dir(), paths.data_dir(), keys_file())  # The keys file may be a symlink.
    locations = (*(Path.home() / name for name in CREDENTIAL_PATHS), *own)
    return tuple(dict.fromkeys(map(real_path, locations)))


class Confinement:
    """The access rules for one repository. The rule on a path's nearest ancestor applies."""

    def __init__(self, root: Path, state_dir: Path, tmp: Path, settings: SandboxSettings) -> None:
        self._tmp = tmp
        self._cache = _cache_folder(state_dir) or tmp / "cache"
        self._rules: dict[Path, Access] = {Path("/"): "read"}
        if HAS_SEPARATE_TMP:
            self._rules[TMP] = "sandbox_tmp"
        self._add("hide", *map(Path, SOCKET_FOLDERS))
        self._expose_required_paths(root)
        user_hidden = (root / os.path.expanduser(name) for name in settings.hidden)
        hidden = [*hidden_paths(), *map(real_path, (state_dir, *user_hidden))]
        with suppress(OSError):
            # Create it now, so that a confined command cannot.
            paths.config_dir().mkdir(0o700, parents=True, exist_ok=True)
        self._add("hide", *hidden)
        git_dirs = _git_dirs(root)
        user_writable = (root / os.path.expanduser(name) for name in settings.writable)
        self._add("write", root, tmp, self._cache, *git_dirs, *user_writable)
        candidates = map(real_path, _protected_paths(root, git_dirs))
        protected = [path for path in candidates if self.access(path) == "write"]
        self._add("read", *protected)
        self._pin_parent_folders()
        commondirs = (folder / "commondir" for folder in git_dirs)
        self._missing_commondirs = [path for path in commondirs if not path.exists()]
        # An open descriptor stops a replacement file from reusing the inode number.
        watched = {root, *protected, *hidden} if HAS_SEPARATE_TMP else ()
        self._open_descriptors = [fd for path in watched if (fd := _open_path(path)) is not None]
        self._inodes = {path: _inode(path) for path in map(str, watched)}

    @property
    def environ(self) -> dict[str, str]:
        """Variables that point tools at the sandbox's own caches and temporary folder."""
        caches = {variable: str(self._cache / name) for variable, name in CACHE_VARIABLES.items()}
        # A hard link cannot cross mounts, and uv warns each time that it tries.
        return caches | {
            "TMPDIR": str(TMP if HAS_SEPARATE_TMP else self._tmp),
            "UV_LINK_MODE": "copy",
        }

    @property
    def is_stale(self) -> bool:
        """Whether a protected path was created or replaced, so that no mount covers it."""
        return any(_inode(path) != inode for path, inode in self._inodes.items())

    def remove_new_commondir_files(self) -> str:
        """Delete new `commondir` files, and return a notice if there were any.

        Such a file points git at another config, and a mount cannot protect a missing file.
        """
        created = [
            path for path in self._missing_commondirs if os.path.lexists(path) and not path.is_dir()
        ]
        for path in created:
            path.unlink(missing_ok=True)
        return f"The sandbox removed {created[0]}: git's config is protected." if created else ""

    def access(self, path: Path) -> Access:
        return next(
            self._rules[location] for location in (path, *path.parents) if location in self._rules
        )

    def wrapper_argv(self, network: bool) -> list[str]:
        """Return the command-line prefix that runs a program under these rules."""
        rules = sorted(self._rules.items(), key=lambda rule: len(rule[0].parts))
        return wrapper_argv(rules, self._tmp, network)

    def close(self) -> None:
        self.remove_new_commondir_files()
        while self._open_descriptors:
            os.close(self._open_descriptors.pop())

    def _add(self, access: Access, *locations: Path) -> None:
        for location in map(real_path, locations):
            if os.path.exists(location):
                self._rules[location] = access

    def _expose_required_paths(self, root: Path) -> None:
        """Keep programs and folders readable that are under /tmp or a hidden socket folder."""
        programs = [Path(entry) for entry in os.get_exec_path() if os.path.isabs(entry)]
        prefixes = [folder.parent for folder in programs if folder.name == "bin"]
        python = (Path(sys.prefix), Path(sys.base_prefix))
        for location in (
            root.parent,
            Path.home(),
            *python,
            *prefixes,
            *programs,
            *map(Path, REQUIRED_SYSTEM_PATHS),
        ):
            for name in (Path(os.path.normpath(location)), real_path(location)):
                is_masked = name not in self._rules and self.access(name) != "read"
                links_to_mask = self._rules.get(real_path(name), "read") != "read"
                if is_masked and not links_to_mask and os.path.exists(name):
                    self._rules[name] = "read"

    def _pin_parent_folders(self) -> None:
        """Mount each writable folder above a protected path, so that it cannot be renamed."""
        for path, access in list(self._rules.items()):
            if access != "write":
                writable = (folder for folder in path.parents if self.access(folder) == "write")
                self._add("write", *writable)


def _cache_folder(state_dir: Path) -> Path | None:
    """Create the sandbox's cache for this repository. Return None if it is not writable."""
    with suppress(OSError):
        for folder in (state_dir, state_dir / "cache"):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return real_path(folder)
    return None


def _git_dirs(root: Path) -> tuple[Path, ...]:
    """Return the repository's git directories, if they point back to `root`.

    The check is needed because a command can write a `.git` file that names any directory.
    """
    own, common = paths.git_dirs(root)
    if own == root / ".git":
        return (own,) if own.is_dir() and not own.is_symlink() else ()
    with suppress(OSError):
        if own.parent.parent == common:
            work_tree = os.fsdecode((own / "gitdir").read_bytes()).strip().removesuffix(".git")
        else:
            work_tree = _git_config(own, "--file", "config", "core.worktree")
        if work_tree and real_path(own / work_tree) == root:
            return (own, common) if own.parent.parent == common else (own,)
    return ()


def _protected_paths(root: Path, git_dirs: tuple[Path, ...]) -> Iterator[Path]:
    """Yield the paths that must stay read-only even inside a writable folder."""
    yield from (root / name for name in PROTECTED_IN_REPOSITORY)
    yield from (Path.home() / name for name in PROTECTED_IN_HOME)
    yield paths.config_dir() / "config.toml"  # It may be a link into this repository.
    if not (root / ".git").is_dir():
        yield root / ".git"
    if git_dirs:
        with suppress(OSError):
            (git_dirs[-1] / "hooks").mkdir(exist_ok=True)  # Only what exists can be mounted.
        if hooks := _git_config(root, "--path", "core.hooksPath"):
            yield root / hooks
        for folder in _nested_git_dirs(git_dirs[-1]):
            yield from (folder / name for name in PROTECTED_IN_GIT_DIR)


def _nested_git_dirs(folder: Path) -> Iterator[Path]:
    """Yield a git directory and those of its worktrees and submodules."""
    if (folder / "HEAD").exists():
        yield folder
        inner = [*folder.glob("worktrees/*"), *folder.glob("modules/*")]
    else:
        inner = [*folder.glob("*")]  # A submodule's name may have slashes.
    for path in inner:
        if not path.is_symlink():
            yield from _nested_git_dirs(path)


def _git_config(folder: Path, *arguments: str) -> str:
    try:
        result = run_git(folder, "config", *arguments, user_config=True)
    except RemindError:  # The setting is missing, or git cannot run.
        return ""
    return os.fsdecode(result.stdout).strip()


def real_path(path: Path | str) -> Path:
    """Resolve symlinks. Unlike `Path.resolve`, this does not raise on a symlink loop."""
    return Path(os.path.realpath(path))


def _open_path(path: Path) -> int | None:
    try:
        return os.open(path, getattr(os, "O_PATH", os.O_RDONLY))
    except OSError:
        return None


def _inode(path: str) -> int | None:
    return os.stat(path).st_ino if os.access(path, os.F_OK) else None
