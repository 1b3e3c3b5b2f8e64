"""Track which notes a session's model has been sent, so that one context gets each note once."""

from collections.abc import Iterable

from remind.memory.activity import ActivityLog
from remind.memory.note import Note


class Deliveries:
    """The notes that were sent by one `route`, such as recall, in one session."""

    def __init__(self, activity: ActivityLog, route: str) -> None:
        self._activity, self._db = activity, activity.db
        self._key = (activity.session, route)

    def unsent(self, notes: Iterable[Note]) -> list[Note]:
        """Return the notes that have not been sent, or that have changed since."""
        sent = self.sent()
        return [note for note in notes if sent.get(note.id) != note.updated]

    def sent(self) -> dict[str, float]:
        """Return the id of each note that was sent, with its `updated` at that time."""
        sql = "SELECT note, updated FROM deliveries WHERE session = ? AND route = ?"
        return {row["note"]: row["updated"] for row in self._db.rows(sql, *self._key)}

    def add(self, notes: Iterable[Note]) -> None:
        sql = "INSERT OR REPLACE INTO deliveries SELECT ?, ?, id, ? FROM notes WHERE id = ?"
        for note in notes:
            with self._db.transaction():
                self._activity.ensure_session()
                self._db.run(sql, *self._key, note.updated, note.id)

    def remove(self, note_id: str) -> None:
        sql = "DELETE FROM deliveries WHERE session = ? AND route = ? AND note = ?"
        self._db.run(sql, *self._key, note_id)

    def clear(self) -> None:
        self._db.run("DELETE FROM deliveries WHERE session = ? AND route = ?", *self._key)
