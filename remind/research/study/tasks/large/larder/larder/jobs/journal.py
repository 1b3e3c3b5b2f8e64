"""Remembers what a job has handled, so that the job can be run again safely."""

import hashlib

from larder.core import settings


def _digest(item):
    return hashlib.sha256(str(item).encode()).hexdigest()[:16]


class Journal:
    def __init__(self, name):
        self._path = settings.home() / "data" / "journal" / name

    def unseen(self, items):
        seen = set(self._path.read_text().split()) if self._path.exists() else set()
        return [item for item in items if _digest(item) not in seen]

    def record(self, items):
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a") as file:
            file.writelines(f"{_digest(item)}\n" for item in items)
