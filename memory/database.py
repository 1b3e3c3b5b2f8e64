"""The store: one SQLite file a repository, shared by every thread and process."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from remind.core.errors import RemindError

FILE_NAME = "memory.db"
# Format N is the first N of these, in order. A released one never changes.
MIGRATIONS = (("schema.sql", "gate/schema.sql"),)

PATIENCE_MS = 1_000  # For a lock whose holder commits nothing.
IMPATIENCE_MS = 10  # Once that has run out, until a write gets through again.
LONGEST_QUEUE_S = 20  # Behind writers that do commit.
CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class StoreError(RemindError):
    """The store cannot be read or written."""


class Database:
    """Opens at first use. Every fault is a `StoreError`, and a corrupt file is set aside.

    With `fall_back`, a store that cannot be opened is reported in `notices` and work goes on: in a
    fresh file if it was corrupt, or else in memory, on a copy of it if it can still be read.
    """

    def __init__(self, path: Path, *, fall_back: bool = False) -> None:
        self.path = path
        self.notices: list[str] = []
        self._fall_back = fall_back
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._depth = 0
        self._impatient = False

    def rows(self, sql: str, *params: object) -> list[sqlite3.Row]:
        with self._connected() as connection:
            return connection.execute(sql, params).fetchall()

    def run(self, sql: str, *params: object) -> int:
        """Make one change, and return the id of the row that it inserted."""
        with self._connected() as connection:
            joined = connection.in_transaction
            with nullcontext() if joined else self.transaction():
                return connection.execute(sql, params).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and alone: it takes the write lock at once. An inner one joins it."""
        with self._connected() as connection:
            if connection.in_transaction:
                yield
                return
            self._begin(connection)
            with connection:
                yield

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            connection = self._connection = self._connection or self._open_somehow()
            self._depth += 1
            try:
                yield connection
            except sqlite3.Error as error:
                if self._depth > 1:
                    raise  # The transaction must roll back before the file is touched.
                raise self._explain(error) from error
            finally:
                self._depth -= 1

    def _open_somehow(self) -> sqlite3.Connection:
        try:
            return self._open()
        except StoreError as error:
            cause = _code(error.__cause__)
            if not self._fall_back or cause == sqlite3.SQLITE_BUSY:
                raise
            fresh = cause in CORRUPT and os.access(self.path.parent, os.W_OK)
            self.notices.append(f"{error}{'' if fresh else ' Nothing is kept past this session.'}")
            return self._open() if fresh else self._stand_in()

    def _stand_in(self) -> sqlite3.Connection:
        copy = _connect(":memory:")
        # Any other way of reading it would first have to write beside it.
        address = f"{self.path.absolute().as_uri()}?mode=ro&immutable=1"
        with suppress(sqlite3.Error, StoreError):
            with closing(sqlite3.connect(address, uri=True)) as stored:
                stored.backup(copy)
            return self._migrate(copy)
        copy.close()
        return self._migrate(_connect(":memory:"))

    def _open(self) -> sqlite3.Connection:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Closing a descriptor drops the process's locks on that file, so never open a live one.
            with suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
            self._inode = self.path.stat().st_ino
            self._connection = _connect(self.path)
            self._set_patience(self._connection, self._impatient)
            return self._migrate(self._connection)
        except (sqlite3.Error, OSError) as error:
            fault = self._explain(error)
            self.close()
            raise fault from error

    def _migrate(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        if self._format(connection) < len(MIGRATIONS):
            _use_wal(connection)
            self._begin(connection)
            with connection:
                # Another process may have got there first.
                for files in MIGRATIONS[self._format(connection) :]:
                    for file in files:
                        for statement in _statements(Path(__file__).parent / file):
                            connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    def _format(self, connection: sqlite3.Connection) -> int:
        found: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if found > len(MIGRATIONS):
            self.close()
            raise StoreError(
                f"The store {self.path} is from a newer remind (format {found}) and was left "
                "untouched. Upgrade remind to use it."
            )
        return found

    def _begin(self, connection: sqlite3.Connection) -> None:
        """Queue behind writers that make progress; give up soon on one that only holds the lock."""
        deadline = time.monotonic() + LONGEST_QUEUE_S
        while True:
            seen = _commits(connection)
            try:
                connection.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:
                    raise
                stuck = _commits(connection) == seen or time.monotonic() > deadline
                self._set_patience(connection, stuck)
                if stuck:
                    raise
        if self._impatient:
            self._set_patience(connection, False)

    def _set_patience(self, connection: sqlite3.Connection, impatient: bool) -> None:
        self._impatient = impatient
        connection.execute(f"PRAGMA busy_timeout = {IMPATIENCE_MS if impatient else PATIENCE_MS}")

    def _explain(self, error: sqlite3.Error | OSError) -> StoreError:
        if _code(error) == sqlite3.SQLITE_BUSY:
            self._impatient = True
            return StoreError(f"The store {self.path} is locked by another process.")
        if _code(error) in CORRUPT:
            with suppress(OSError):
                kept = self._set_aside()
                return StoreError(f"The store was corrupt ({error}) and is set aside as {kept}.")
        reason = error.strerror if isinstance(error, OSError) else error
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_SHMSIZE:
            reason = "the disk is full"  # SQLite says only "disk I/O error".
        return StoreError(f"The store {self.path} cannot be used: {reason}.")

    def _set_aside(self) -> Path:
        """Rename before closing, which would otherwise fold the log into the file or delete it."""
        kept = Path(f"{self.path}.corrupt-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
        try:
            if self.path.stat().st_ino != self._inode:
                raise FileNotFoundError  # Another process has replaced it already.
            for suffix in ("-wal", "-shm"):
                with suppress(FileNotFoundError):
                    os.rename(f"{self.path}{suffix}", f"{kept}{suffix}")
            self.path.rename(kept)
        finally:
            self.close()
        return kept


def _code(error: BaseException | None) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    return connection


def _commits(connection: sqlite3.Connection) -> int:
    """A number that changes whenever another connection commits."""
    return int(connection.execute("PRAGMA data_version").fetchone()[0])


def _use_wal(connection: sqlite3.Connection) -> None:
    """This one statement does not wait for a lock, and processes that start together race here."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def _statements(script: Path) -> Iterator[str]:
    """One at a time, because `executescript` would commit the transaction around them."""
    statement = ""
    for line in script.read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
