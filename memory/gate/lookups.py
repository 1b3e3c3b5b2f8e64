"""Read-only queries on the gate's tables, for the parts of memory outside the gate."""

from remind.memory.database import Database

# A condition on a row of `notes`: the note describes a failure or a mistake that the gate delivers
# at the action. Queries that rank and limit notes need it as SQL.
IS_DELIVERED_BY_GATE = (
    "(EXISTS (SELECT 1 FROM failures WHERE note = notes.id) "
    "OR EXISTS (SELECT 1 FROM mistakes WHERE note = notes.id))"
)


def recent_failed_actions(db: Database, limit: int) -> list[str]:
    """Return the actions whose failures have a note, newest first, as `$ command` or the like."""
    sql = "SELECT action FROM failures WHERE note NOT NULL ORDER BY at DESC LIMIT ?"
    return [action for (action,) in db.rows(sql, limit)]


def delivered_note_ids(db: Database) -> set[str]:
    """Return the ids of the notes that describe the gate's failures and mistakes."""
    sql = "SELECT note FROM failures WHERE note NOT NULL UNION SELECT note FROM mistakes"
    return {note_id for (note_id,) in db.rows(sql)}
