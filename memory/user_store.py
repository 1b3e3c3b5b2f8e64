"""The user's store, which holds the notes of scope `user` for all repositories.

It has the format of a repository's store. Each repository's store keeps a copy of every such note,
so that queries, search and advisories need no second database. A change to a copy is written
through at once, and other repositories get it at their next `refresh`.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from remind.core.paths import data_dir
from remind.memory.database import FILE_NAME, Database

# Columns that describe a row's place in one store, and are never copied.
LOCAL_COLUMNS = frozenset(("number", "id", "touched", "used"))


def user_store_path() -> Path:
    return data_dir() / FILE_NAME


class UserStore:
    """Keeps the copies in `local` in step with the user's store, `db`.

    The file is created by the first write, so it costs nothing until scope `user` is used.
    """

    def __init__(self, db: Database, local: Database) -> None:
        self.db = db
        self._local = local

    def publish(self, id: str) -> None:
        """Write a local note through if its scope is `user`, or withdraw it if it no longer is."""
        if not self._local.is_saved:  # The user has been told. The note must still apply now.
            return
        for row in self._local.rows("SELECT * FROM notes WHERE id = ?", id):
            if row["scope"] == "user":
                uid = row["uid"] or os.urandom(8).hex()
                self._local.run("UPDATE notes SET uid = ? WHERE id = ? AND uid IS NULL", uid, id)
                with self._writing():
                    _upsert(self.db, _shared_columns(dict(row)) | {"uid": uid})
            elif row["uid"]:
                self.withdraw(id)

    def withdraw(self, id: str) -> None:
        """Delete a local note from the user's store, and so from all other repositories."""
        for (uid,) in self._local.rows("SELECT uid FROM notes WHERE id = ? AND uid NOT NULL", id):
            with self._writing():
                self.db.run("DELETE FROM notes WHERE uid = ?", uid)
            self._local.run("UPDATE notes SET uid = NULL WHERE id = ?", id)

    def refresh(self) -> None:
        """Bring the local copies up to date."""
        if not self.db.path.exists() or self._version() == self._copied_version():
            return
        with self._local.transaction():
            version = self._version()
            wanted, copies = _rows_by_uid(self.db), _rows_by_uid(self._local)
            for uid in copies.keys() - wanted.keys():
                self._local.run("DELETE FROM notes WHERE uid = ?", uid)
            for uid, row in wanted.items():
                if row != copies.get(uid):
                    self._copy(row, copies.get(uid))
            self._local.run("UPDATE revision SET user_store = ?", version)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Write a local change through. Copies that were up to date then need no `refresh`."""
        with self._local.transaction(), self.db.transaction():
            was_current = self.db.path.exists() and self._version() == self._copied_version()
            yield
            if was_current:
                self._local.run("UPDATE revision SET user_store = ?", self._version())

    def _copy(self, row: dict[str, Any], old: dict[str, Any] | None) -> None:
        """Store a copy. An edit of a person's note counts as a change by the user here too."""
        is_edit = old is None or old["updated"] != row["updated"]
        if is_edit and row["author"] == "user" and (old or not row["removed"]):
            row = row | {"touched": self._local.rows("SELECT number + 1 FROM revision")[0][0]}
        _upsert(self._local, row)

    def _version(self) -> str:
        """Return a value that changes with every note, and when the file is replaced."""
        [(number,)] = self.db.rows("SELECT number FROM revision")
        return f"{self.db.path.stat().st_ino}:{number}"

    def _copied_version(self) -> str:
        return str(self._local.rows("SELECT user_store FROM revision")[0][0])


def _rows_by_uid(db: Database) -> dict[str, dict[str, Any]]:
    rows = db.rows("SELECT * FROM notes WHERE uid NOT NULL ORDER BY number")
    return {row["uid"]: _shared_columns(dict(row)) for row in rows}


def _shared_columns(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in LOCAL_COLUMNS}


def _upsert(db: Database, row: dict[str, Any]) -> None:
    changes = ", ".join(f"{name} = excluded.{name}" for name in row)
    db.run(
        f"INSERT INTO notes ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) "
        f"ON CONFLICT (uid) WHERE uid NOT NULL DO UPDATE SET {changes}",
        *row.values(),
    )
