"""Detect the second report of an event, from a host agent in which the hooks are installed twice.

Many host agents give their calls no id, so a second report looks like the agent repeating a call.
The difference is its source: a repeat comes from the same installation again.
"""

import hashlib
import time

from remind.memory.database import Database

KEPT_SECONDS = 60  # Longer than any hook's timeout, because hosts may run hooks one after another.


def is_duplicate(db: Database, session: str, event: str, installation: str) -> bool:
    """Record that `installation` reports `event`, unless another has just done so."""
    digest = hashlib.sha256(ascii((session, event)).encode()).digest()
    now = time.time()
    with db.transaction():
        db.run("DELETE FROM hook_events WHERE abs(at - ?) > ?", now, KEPT_SECONDS)
        sql = "SELECT 1 FROM hook_events WHERE digest = ? AND installation != ?"
        if db.rows(sql, digest, installation):
            return True
        db.run("REPLACE INTO hook_events VALUES (?, ?, ?)", digest, installation, now)
    return False
