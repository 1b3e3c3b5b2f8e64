"""Build the table of paths that confined commands may access. `backends` enforces it."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from remind.config.keys import keys_file
from remind.config.settings import SandboxSettings
from remind.core import paths
from remind.sandbox.confinement import seatbelt
from remind.sandbox.confinement.access import WRITABLE, Access, Rules
from remind.sandbox.confinement.backends import (
    HAS_SEPARATE_TMP,
    TMP,
    can_mount,
    wrapper_argv,
)
from remind.sandbox.confinement.git_dirs import own_git_dirs
from remind.sandbox.confinement.layers import Layer, Layers, find_stores
from remind.sandbox.confinement.patterns import PathPatterns, expand
from remind.sandbox.confinement.protected import protected_paths

# Relative to the home folder.
CREDENTIAL_PATHS = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store"),
    *(".netrc", ".git-credentials", ".pypirc", ".pgpass", ".vault-token"),
    *(".config/gh", ".config/gcloud", ".config/git/credentials", ".config/op"),
    *(".cargo/credentials.toml", ".cache/huggingface/token", ".terraform.d"),
    *(".claude", ".codex"),
    *(".local/share/keyrings", ".mozilla", ".config/google-chrome", ".config/chromium"),
    *("Library/Keychains", "Library/Cookies", "Library/Safari"),
    *(
        f"Library/Application Support/{browser}"
        for browser in ("Firefox", "Google/Chrome", "Chromium", "BraveSoftware", "Microsoft Edge")
    ),
)
# A socket accepts connections even on a read-only mount. Docker, D-Bus and key agents listen here.
SOCKET_FOLDERS = ("/run", "/var/run")
# Paths that the system needs and that may be in, or link into, the socket folders.
REQUIRED_SYSTEM_PATHS = ("/etc/resolv.conf", "/run/current-system", "/run/opengl-driver")
# Without a layer on the home folder, these give the commonest tools a private cache.
CACHE_VARIABLES = {
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "npm_config_cache": "npm",
    "npm_package_config_node_gyp_devdir": "node-gyp",
    "pnpm_config_store_dir": "pnpm",
    "YARN_CACHE_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "GOCACHE": "go",
    "GOMODCACHE": "go-modules",
    "CCACHE_DIR": "ccache",
}


def hidden_paths() -> tuple[Path, ...]:
    """Return the paths of common credentials, and of remind's own config and state."""
    own = (paths.config_dir(), paths.data_dir(), keys_file())  # The keys file may be a symlink.
    locations = (*(Path.home() / name for name in CREDENTIAL_PATHS), *own)
    return tuple(dict.fromkeys(map(real_path, locations)))


def skill_folders(hidden_by_user: Collection[Path]) -> list[Path]:
    """Return the user's skills that are inside hidden folders. The agent must read and run them."""
    folders = (real_path(Path.home() / name) / "skills" for name in (".claude", ".codex"))
    return [
        folder
        for folder in folders
        if not os.path.islink(folder) and not any(map(folder.is_relative_to, hidden_by_user))
    ]


class Confinement:
    """The access rules for one repository. The rule on a path's nearest ancestor applies.

    `settings.writable` holds all the folders that the user has granted. `has_mounts` says
    whether the rules are enforced by mounts, as on Linux, or by a profile, as on macOS.
    """

    def __init__(
        self,
        root: Path,
        state_dir: Path,
        tmp: Path,
        settings: SandboxSettings,
        has_mounts: bool = HAS_SEPARATE_TMP,
    ) -> None:
        self.has_mounts = has_mounts
        self.writable_setting = settings.writable
        self._layers: dict[Path, Layer] = {}
        self._tmp = tmp
        self._cache = _cache_folder(state_dir) or tmp / "cache"
        self._rules: dict[Path, Access] = {Path("/"): "read"}
        if has_mounts:
            self._rules[TMP] = "sandbox_tmp"
            self._add("hide", *map(Path, SOCKET_FOLDERS))
        else:
            self._add("shared_tmp", *seatbelt.shared_tmp_folders())
            self._add("read", *(path for it in seatbelt.RESERVED_IN_TMP for path in TMP.glob(it)))
        self._expose_required_paths(root)
        self._patterns = PathPatterns(root, settings.hidden)
        self._matches = self._patterns.paths()
        hidden = [*hidden_paths(), real_path(state_dir), *self._matches]
        with suppress(OSError):
            # Create it now, so that a confined command cannot.
            paths.config_dir().mkdir(0o700, parents=True, exist_ok=True)
        self._add("hide", *hidden)
        self._add("read", *skill_folders(self._matches))
        self.git_dirs = own_git_dirs(root)
        user_writable = (expand(root, name) for name in settings.writable)
        self._add("write", root, tmp, self._cache, *self.git_dirs, *user_writable)
        self._protected = set(map(real_path, _read_only_paths(root, self.git_dirs)))
        protected = [path for path in self._protected if self.access(path) in WRITABLE]
        self._add("read", *protected)
        self._pin_parent_folders()
        watched = {root, *protected, *hidden}
        # An open descriptor stops a replacement file from reusing the inode number. macOS reuses
        # none, and would ask the user before a browser's folder is opened.
        held = watched if has_mounts else ()
        self._open_descriptors = [fd for path in held if (fd := _open_path(path)) is not None]
        self._inodes = {path: _inode(path) for path in map(str, watched)}

    @property
    def environ(self) -> dict[str, str]:
        """Variables that point tools at the sandbox's own caches and temporary folder."""
        caches = {variable: str(self._cache / name) for variable, name in CACHE_VARIABLES.items()}
        if self.has_layers:
            # Seeing its store on another mount, pnpm would start a new one in the repository.
            store = os.environ.get("PNPM_HOME", Path.home() / ".local/share/pnpm")
            caches = {"pnpm_config_store_dir": f"{store}/store"}
        # A hard link cannot cross mounts, and uv warns each time that it tries.
        return caches | {
            "TMPDIR": str(TMP if self.has_mounts else self._tmp),
            "UV_LINK_MODE": "copy",
        }

    @property
    def is_stale(self) -> bool:
        """Whether a protected path was created or replaced, so that no rule covers it."""
        replaced = any(_inode(path) != inode for path, inode in self._inodes.items())
        return replaced or not self._patterns.paths() <= self._matches

    @property
    def has_layers(self) -> bool:
        """Whether a layer covers the usual place of caches."""
        return self.access(real_path(Path.home() / ".cache")) == "layer"

    def add_layers(self, layers: Layers) -> None:
        """Put a layer on the home folder and on each store, where the system allows it.

        Everything in the home folder that is not a store stays read-only, so that a write which
        is meant for the user fails instead of seeming to work.
        """
        home, stores = real_path(Path.home()), find_stores(os.environ)
        for store in sorted({home, *stores}, key=lambda path: len(path.parts)):
            if self.access(store) != "read" or store in self._protected:
                continue
            if (layer := layers.prepare(store)) and can_mount(store, layer):
                self._layers[store], self._rules[store] = layer, "layer"
                if store == home:
                    self._keep_read_only(path for path in home.iterdir() if path not in stores)
        self._keep_read_only(self._protected)

    def is_protected(self, path: Path) -> bool:
        return any(path.is_relative_to(protected) for protected in self._protected)

    def _keep_read_only(self, locations: Iterable[Path]) -> None:
        self._add(
            "read",
            *[path for path in locations if not path.is_symlink() and self.access(path) == "layer"],
        )

    def access(self, path: Path) -> Access:
        rules = self._rules
        if not self.has_mounts:  # macOS ignores case, and resolving a path does not correct it.
            rules = {_casefold(location): access for location, access in rules.items()}
            path = _casefold(path)
        return next(rules[location] for location in (path, *path.parents) if location in rules)

    @property
    def table(self) -> Rules:
        return sorted(self._rules.items(), key=lambda rule: len(rule[0].parts))

    def wrapper_argv(self, network: bool, closed_ports: Collection[int]) -> list[str]:
        """Return the command-line prefix that runs a program under these rules."""
        return wrapper_argv(self.table, self._tmp, network, self._layers, closed_ports)

    def close(self) -> None:
        while self._open_descriptors:
            os.close(self._open_descriptors.pop())

    def _add(self, access: Access, *locations: Path) -> None:
        for location in map(real_path, locations):
            if os.path.exists(location):
                self._rules[location] = access

    def _expose_required_paths(self, root: Path) -> None:
        """Make programs and folders read-only that are in a temporary or a socket folder."""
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


def _read_only_paths(root: Path, git_dirs: tuple[Path, ...]) -> Iterator[Path]:
    """Yield the protected paths to mount read-only. `guard` watches those that are left out."""
    if git_dirs:
        with suppress(OSError):
            (git_dirs[-1] / "hooks").mkdir(exist_ok=True)  # Only what exists can be mounted.
    if not (root / ".git").is_dir():
        yield root / ".git"
    for path in protected_paths(root):
        # Husky writes the same hooks again at each install, in a folder that ignores itself.
        if not (path.name == "_" and os.path.exists(path / ".gitignore")):
            yield path


def real_path(path: Path | str) -> Path:
    """Resolve symlinks. Unlike `Path.resolve`, this does not raise on a symlink loop."""
    return Path(os.path.realpath(path))


@lru_cache(maxsize=1024)
def _casefold(path: Path) -> Path:
    return Path(str(path).casefold())


def _open_path(path: Path) -> int | None:
    try:
        return os.open(path, getattr(os, "O_PATH", os.O_RDONLY))
    except OSError:
        return None


def _inode(path: str) -> int | None:
    return os.stat(path).st_ino if os.access(path, os.F_OK) else None
