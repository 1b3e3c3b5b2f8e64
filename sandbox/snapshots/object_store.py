"""remind's own bare git repository that stores snapshots, with one ref for each.

It has no index, so there is no lock that can go stale, and any number of processes can share it.
Small batches of objects are written directly, because starting git takes longer than a step.
Trees hold real permission bits, which git itself reads as 644 or 755.
"""

import io
import os
import re
import shutil
import stat
import threading
import time
import zlib
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from remind.core.errors import RemindError
from remind.core.formats import check_version
from remind.core.git import run_git
from remind.sandbox.snapshots.git_objects import GitObject, pack

FORMAT_VERSION = 1
SECONDS_PER_DAY = 86_400
KEEP_DAYS = 14
KEEP_BACKUP_DAYS = 90
KEEP_SNAPSHOTS = 2000
KEEP_BYTES = 2_000_000_000
GC_THRESHOLD_BYTES = 200_000_000
BATCH_BYTES = 32_000_000
MAX_LOOSE_OBJECTS = 100
RECENT_TREES = 256
PACK_COPY_RATIO = 10  # Copying a pack is this much faster, by the byte, than compressing files.
INITIAL_FILES = {
    "HEAD": "ref: refs/heads/none\n",
    "config": "[core]\nbare = true\ncompression = 1\n[gc]\npackRefs = false\n"
    "[pack]\nthreads = 1\nwindowMemory = 64m\n[repack]\nwriteBitmaps = false\n",
    # These patterns apply only to a folder without git, which seldom has a .gitignore.
    "info/exclude": "node_modules/\n.venv/\nvenv/\n.tox/\n.*_cache/\n.DS_Store\n",
    "tidied": "",  # Its modification time is that of the last garbage collection.
    "format": str(FORMAT_VERSION),
}


class TreeEntry(NamedTuple):
    """The file mode and object id of one name in a git tree."""

    mode: int
    id: str

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


# Marks a path that is neither copied nor watched. Git sees a submodule, which needs no object.
EXCLUDED_ENTRY = TreeEntry(0o160000, "1" * 40)


class ObjectStore:
    """Reads and writes the blobs, trees and snapshot refs in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._refs = directory / "refs" / "snapshots"
        self._backups = directory / "refs" / "backups"
        self._batch: dict[str, GitObject] = {}
        self._batch_bytes = self._bytes_since_gc = 0
        # Trees that are about to be compared.
        self._recent_trees: dict[str, Mapping[str, TreeEntry]] = {}

    def open(self) -> None:
        """Create any missing files. Raises UsageError, changing nothing, for a newer format."""
        with suppress(FileNotFoundError):
            if version := (self.directory / "format").read_bytes().strip():
                found = int(version) if version.isdigit() else version
                check_version(found, FORMAT_VERSION, self.directory)
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in ("objects", "info", "refs/snapshots", "refs/backups"):
            (self.directory / folder).mkdir(parents=True, exist_ok=True)
        for name, text in INITIAL_FILES.items():
            if not (self.directory / name).exists():
                self.write(name, text.encode())

    def add_blob(self, data: bytes) -> str:
        """Queue `data` and return its object id. It is written by the next `add_snapshot`."""
        return self._queue(GitObject("blob", data))

    def add_tree(self, entries: Mapping[str, TreeEntry]) -> str:
        """Queue a tree object and return its id."""
        # Git sorts by bytes, with a slash after the name of a folder.
        rows = sorted(
            (os.fsencode(f"{name}/" if stat.S_ISDIR(mode) else name), mode, object_id)
            for name, (mode, object_id) in entries.items()
        )
        data = b"".join(
            [
                b"%o %s\0%s" % (mode, name.removesuffix(b"/"), bytes.fromhex(object_id))
                for name, mode, object_id in rows
            ]
        )
        name = self._queue(GitObject("tree", data))
        if len(self._recent_trees) >= RECENT_TREES:
            self._recent_trees.clear()
        self._recent_trees[name] = dict(entries)
        return name

    def add_snapshot(self, tree: str) -> None:
        """Record `tree` as the newest snapshot, and start garbage collection if it is due."""
        self._flush()
        if not self.renew(tree):
            self.write(self._refs / tree, f"{tree}\n".encode())
        last_gc = self.directory / "tidied"
        if (
            self._bytes_since_gc > GC_THRESHOLD_BYTES
            or last_gc.stat().st_mtime < time.time() - SECONDS_PER_DAY
        ):
            last_gc.touch()
            self._bytes_since_gc = 0
            threading.Thread(target=self.collect_garbage, name="snapshot-gc", daemon=True).start()

    def add_backup(self, tree: str) -> None:
        """Record `tree` as a backup, which the limits on snapshots do not delete."""
        self._flush()
        self.write(self._backups / tree, f"{tree}\n".encode())

    def has_backup(self, tree: str) -> bool:
        return tree in os.listdir(self._backups) if self._backups.is_dir() else False

    def has_unexpired_backup(self) -> bool:
        expiry = time.time() - KEEP_BACKUP_DAYS * SECONDS_PER_DAY
        return any(ref.stat().st_mtime >= expiry for ref in self._backups.glob("*"))

    def link_objects(self, source: Path, names: Collection[str], total_bytes: int) -> None:
        """Hard-link the packs of another object folder, and those of `names` that are loose there.

        Across file systems, a pack is copied if that is faster than storing `total_bytes` anew.
        """
        target = self.directory / "objects"
        (target / "pack").mkdir(exist_ok=True)
        for index in source.glob("pack/pack-*.idx") if names else ():
            for file in (index.with_suffix(".pack"), index):  # Git finds a pack by its index.
                self._link_or_copy(file, target / "pack" / file.name, PACK_COPY_RATIO * total_bytes)
        loose = {
            folder.name + name for folder in source.glob("??") for name in os.listdir(folder)
        }.intersection(names)
        for prefix in {name[:2] for name in loose}:
            (target / prefix).mkdir(exist_ok=True)
        for name in loose:
            with suppress(OSError):
                os.link(f"{source}/{name[:2]}/{name[2:]}", f"{target}/{name[:2]}/{name[2:]}")

    def sizes(self, names: Iterable[str]) -> dict[str, int]:
        """Return the size of each of the objects that the store has."""
        wanted = sorted(names)
        request = "".join(f"{name}\n" for name in wanted).encode()
        listing = self._git("cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=request)
        rows = zip(wanted, listing.splitlines(), strict=True)
        return {name: int(size) for name, size in rows if size.isdigit()}

    def renew(self, tree: str) -> bool:
        """Mark a snapshot as recently used. Return False if it no longer exists."""
        return bool(re.fullmatch("[0-9a-f]{40}", tree)) and _touch(self._refs / tree)

    def collect_garbage(self) -> None:
        """Delete old snapshots and pack the rest. Errors are ignored: a later run retries."""
        with suppress(OSError, RemindError):
            refs = sorted(
                ((ref.stat().st_mtime, ref) for ref in self._refs.iterdir()), reverse=True
            )
            packs = (self.directory / "objects").glob("pack/*.pack")
            # A pack that is shared with the repository takes no space of its own.
            own_bytes = sum(info.st_size for info in map(os.stat, packs) if info.st_nlink == 1)
            over_size_limit = own_bytes > KEEP_BYTES
            keep_count = min(KEEP_SNAPSHOTS, len(refs) // 2 + 1 if over_size_limit else len(refs))
            for rank, (used, ref) in enumerate(refs):
                if rank >= keep_count or used < time.time() - KEEP_DAYS * SECONDS_PER_DAY:
                    ref.unlink()
            for ref in self._backups.iterdir():
                if ref.stat().st_mtime < time.time() - KEEP_BACKUP_DAYS * SECONDS_PER_DAY:
                    ref.unlink()
            # The one-hour delay protects objects of a snapshot that another process is writing.
            self._git("gc", "--quiet", "--prune=1.hour.ago")

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        """Return the contents of each object, by id."""
        found, packed = {}, []
        for name in set(names):
            try:
                stored = zlib.decompress(self._loose_path(name).read_bytes())
                found[name] = stored.partition(b"\0")[2]
            except (FileNotFoundError, zlib.error):
                packed.append(name)
        if packed:
            wanted = "\n".join(packed).encode()
            output = io.BytesIO(self._git("cat-file", "--batch", stdin=wanted))
            for name in packed:
                size = output.readline().rpartition(b" ")[2].strip()
                if not size.isdigit():
                    raise RemindError(f"a snapshot is damaged; remove {self.directory}")
                found[name] = output.read(int(size) + 1)[:-1]
        return found

    def entries(self, tree: str) -> Mapping[str, TreeEntry]:
        if tree in self._recent_trees:
            return self._recent_trees[tree]
        rows = re.findall(rb"(\d+) ([^\0]+)\0(.{20})", self.read([tree])[tree], re.DOTALL)
        return {os.fsdecode(name): TreeEntry(int(mode, 8), raw.hex()) for mode, name, raw in rows}

    def write(self, name: Path | str, data: bytes) -> None:
        """Write a file in the store atomically."""
        temporary = self._temporary_path()
        try:
            temporary.write_bytes(data)
            temporary.replace(self.directory / name)
        except OSError:
            temporary.unlink(missing_ok=True)
            raise

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return run_git(self.directory, *arguments, git_dir=self.directory, stdin=stdin).stdout

    def _link_or_copy(self, source: Path, target: Path, max_copied_bytes: int) -> None:
        if target.exists():
            return
        try:
            os.link(source, target)
        except OSError:
            if source.stat().st_size > max_copied_bytes:
                raise
            shutil.copyfile(source, temporary := self._temporary_path())
            temporary.replace(target)

    def _temporary_path(self) -> Path:
        return self.directory / f"objects/tmp_{os.urandom(6).hex()}"  # `git gc` removes leftovers.

    def _queue(self, item: GitObject) -> str:
        self._batch[name := item.id] = item
        self._batch_bytes += len(item.data)
        if self._batch_bytes > BATCH_BYTES:
            self._flush()
        return name

    def _flush(self) -> None:
        batch, self._batch, self._batch_bytes = self._batch, {}, 0
        if len(batch) <= MAX_LOOSE_OBJECTS:
            for name, item in batch.items():
                self._write_loose(name, item)
        elif new := batch.keys() - self.sizes(batch):
            data = pack([batch[name] for name in new])
            self._git("index-pack", "--stdin", stdin=data)
            self._bytes_since_gc += len(data)

    def _write_loose(self, name: str, item: GitObject) -> None:
        path = self._loose_path(name)
        # Touching an object protects it from pruning. A system crash can leave one empty.
        if not (_touch(path) and path.stat().st_size):
            path.parent.mkdir(exist_ok=True)
            self.write(path, item.loose())
            self._bytes_since_gc += len(item.data)

    def _loose_path(self, name: str) -> Path:
        return self.directory / f"objects/{name[:2]}/{name[2:]}"


def _touch(path: Path) -> bool:
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True
