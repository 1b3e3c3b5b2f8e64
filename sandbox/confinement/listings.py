"""List folders repeatedly at little cost: a folder is read again only after it has changed."""

import os
import time
from typing import NamedTuple

# A folder that changed more recently may change again without getting a new timestamp.
SETTLED_NANOSECONDS = 50_000_000


class Listing(NamedTuple):
    names: frozenset[str] = frozenset()
    folders: tuple[str, ...] = ()  # The paths of its folders, without symbolic links.
    lowercase_names: frozenset[str] = frozenset()


class Listings:
    def __init__(self) -> None:
        self._known: dict[str, tuple[int, Listing]] = {}

    def __getitem__(self, folder: str) -> Listing:
        """Return the contents of `folder`, which are empty if it cannot be read."""
        try:
            changed = os.stat(folder).st_ctime_ns
            if (known := self._known.get(folder)) and known[0] == changed:
                return known[1]
            with os.scandir(folder) as iterator:
                entries = list(iterator)
            listing = Listing(
                frozenset(entry.name for entry in entries),
                tuple(entry.path for entry in entries if entry.is_dir(follow_symlinks=False)),
                frozenset(entry.name.lower() for entry in entries),
            )
        except OSError:
            return Listing()
        if time.time_ns() - changed > SETTLED_NANOSECONDS:
            self._known[folder] = changed, listing
        return listing
