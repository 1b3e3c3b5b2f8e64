"""Read-only queries on the gate's tables, for the parts of memory outside the gate."""

from remind.memory.database import Database

RECENT_FAILURES = 100
# A condition on a row of `notes`: the note describes a failure or a mistake that the gate delivers
# at the action. Queries that rank and limit notes need it as SQL.
IS_DELIVERED_BY_GATE = (
    "(EXISTS (SELECT 1 FROM failures WHERE note = notes.id) "
    "OR EXISTS (SELECT 1 FROM mistakes WHERE note = notes.id))"
)


def recent_failed_actions(db: Database) -> list[str]:
    """Return the latest actions whose failures have a note, newest first."""
    sql = "SELECT action FROM failures WHERE note NOT NULL ORDER BY at DESC LIMIT ?"
    return [action for (action,) in db.rows(sql, RECENT_FAILURES)]
