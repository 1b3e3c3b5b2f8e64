"""The shadow git directory: objects, and a ref for each snapshot that is kept.

It has no index, so there is no lock to go stale, and any number of processes can share it. Small
batches of objects are written here and not by git, whose start alone would outlast a step.
Trees hold real permission bits, which git itself reads as 644 or 755.
"""

import hashlib
import io
import os
import re
import stat
import threading
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from remind.core.errors import RemindError
from remind.core.git import git

FORMAT = "1"
DAY = 86_400
KEEP_DAYS = 14
KEEP_SNAPSHOTS = 2000
KEEP_BYTES = 2_000_000_000
TIDY_BYTES = 200_000_000
BATCH_BYTES = 32_000_000
MAX_LOOSE = 100
RECENT_TREES = 256
SKELETON = {
    "HEAD": "ref: refs/heads/none\n",
    "config": "[core]\nbare = true\ncompression = 1\n[gc]\npackRefs = false\n"
    "[pack]\nthreads = 1\nwindowMemory = 64m\n[repack]\nwriteBitmaps = false\n",
    # These count only in a folder without git, which seldom has a .gitignore.
    "info/exclude": "node_modules/\n.venv/\nvenv/\n.tox/\n.*_cache/\n.DS_Store\n",
    "tidied": "",
    "format": FORMAT,
}


class Entry(NamedTuple):
    mode: int
    id: str

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


# Something lies there that was not copied. To git this is a submodule, which needs no object.
LEFT_OUT = Entry(0o160000, "1" * 40)


class Shadow:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._refs = directory / "refs" / "snapshots"
        self._batch: dict[str, bytes] = {}
        self._batch_bytes = self._untidy_bytes = 0
        self._recent: dict[str, Mapping[str, Entry]] = {}  # Trees that are about to be compared.

    def open(self) -> None:
        """Create what is missing. A newer format is refused untouched."""
        with suppress(FileNotFoundError):
            if (self.directory / "format").read_bytes().strip() not in (FORMAT.encode(), b""):
                raise RemindError(f"{self.directory} is from a newer remind; upgrade to use it")
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in ("objects", "info", "refs/snapshots"):
            (self.directory / folder).mkdir(parents=True, exist_ok=True)
        for name, text in SKELETON.items():
            if not (self.directory / name).exists():
                self.write(name, text.encode())

    def add_blob(self, data: bytes) -> str:
        """The id of `data`, which is stored by the time of `keep`."""
        name = _name("blob", data)
        self._batch[name] = data
        self._batch_bytes += len(data)
        if self._batch_bytes > BATCH_BYTES:
            self._flush()
        return name

    def add_tree(self, entries: Mapping[str, Entry]) -> str:
        rows = sorted(
            (os.fsencode(name) + b"/" * entry.is_folder, entry) for name, entry in entries.items()
        )
        data = b"".join(
            b"%o %s\0%s" % (entry.mode, name.removesuffix(b"/"), bytes.fromhex(entry.id))
            for name, entry in rows
        )
        name = _name("tree", data)
        self._store("tree", name, data)
        if len(self._recent) >= RECENT_TREES:
            self._recent.clear()
        self._recent[name] = dict(entries)
        return name

    def keep(self, tree: str) -> None:
        """Make `tree` the newest snapshot."""
        self._flush()
        if not self.renew(tree):
            self.write(self._refs / tree, f"{tree}\n".encode())
        stamp = self.directory / "tidied"
        if self._untidy_bytes > TIDY_BYTES or stamp.stat().st_mtime < time.time() - DAY:
            stamp.touch()
            self._untidy_bytes = 0
            threading.Thread(target=self.tidy, name="tidy snapshots", daemon=True).start()

    def renew(self, tree: str) -> bool:
        """Count a snapshot as new again, if it is still kept."""
        return bool(re.fullmatch("[0-9a-f]{40}", tree)) and _touch(self._refs / tree)

    def tidy(self) -> None:
        """Drop old snapshots and pack the rest. If this fails, the next time will do."""
        with suppress(OSError, RemindError):
            refs = sorted(
                ((ref.stat().st_mtime, ref) for ref in self._refs.iterdir()), reverse=True
            )
            packs = (self.directory / "objects").glob("pack/*.pack")
            heavy = sum(pack.stat().st_size for pack in packs) > KEEP_BYTES
            room = min(KEEP_SNAPSHOTS, len(refs) // 2 + 1 if heavy else len(refs))
            for rank, (used, ref) in enumerate(refs):
                if rank >= room or used < time.time() - KEEP_DAYS * DAY:
                    ref.unlink()
            # The hour's grace is for objects whose snapshot another process is still writing.
            git(self.directory, "gc", "--quiet", "--prune=1.hour.ago")

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        """The contents of these objects."""
        found, packed = {}, []
        for name in set(names):
            try:
                found[name] = zlib.decompress(self._loose(name).read_bytes()).partition(b"\0")[2]
            except (FileNotFoundError, zlib.error):
                packed.append(name)
        if packed:
            wanted = "\n".join(packed).encode()
            answers = io.BytesIO(git(self.directory, "cat-file", "--batch", stdin=wanted)[1])
            for name in packed:
                size = answers.readline().rpartition(b" ")[2].strip()
                if not size.isdigit():
                    raise RemindError(f"a snapshot is damaged; remove {self.directory}")
                found[name] = answers.read(int(size) + 1)[:-1]
        return found

    def entries(self, tree: str) -> Mapping[str, Entry]:
        if tree in self._recent:
            return self._recent[tree]
        rows = re.findall(rb"(\d+) ([^\0]+)\0(.{20})", self.read([tree])[tree], re.DOTALL)
        return {os.fsdecode(name): Entry(int(mode, 8), raw.hex()) for mode, name, raw in rows}

    def write(self, name: Path | str, data: bytes) -> None:
        """Put a whole file in the directory, or none."""
        draft = self.directory / f"objects/tmp_{os.urandom(6).hex()}"  # git prunes stray ones.
        try:
            draft.write_bytes(data)
            draft.replace(self.directory / name)
        except OSError:
            draft.unlink(missing_ok=True)
            raise

    def _flush(self) -> None:
        batch, self._batch, self._batch_bytes = self._batch, {}, 0
        if len(batch) > MAX_LOOSE:
            stream = b"".join(b"blob\ndata %d\n%s\n" % (len(data), data) for data in batch.values())
            git(self.directory, "fast-import", "--quiet", "--depth=0", stdin=stream)
            self._untidy_bytes += len(stream)
        else:
            for name, data in batch.items():
                self._store("blob", name, data)

    def _store(self, kind: str, name: str, data: bytes) -> None:
        path = self._loose(name)
        # Touching an object spares it from pruning. A crash of the machine can leave one empty.
        if not (_touch(path) and path.stat().st_size):
            path.parent.mkdir(exist_ok=True)
            self.write(path, zlib.compress(_header(kind, data) + data, 1))
            self._untidy_bytes += len(data)

    def _loose(self, name: str) -> Path:
        return self.directory / f"objects/{name[:2]}/{name[2:]}"


def _header(kind: str, data: bytes) -> bytes:
    return f"{kind} {len(data)}\0".encode()


def _name(kind: str, data: bytes) -> str:
    return hashlib.sha1(_header(kind, data) + data, usedforsecurity=False).hexdigest()


def _touch(path: Path) -> bool:
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True
