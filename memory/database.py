"""The store: one SQLite file for each repository, shared by all threads and processes."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from remind.core.errors import RemindError

FILE_NAME = "memory.db"
# Format N is the first N of these, in order. A released migration never changes.
MIGRATIONS = (
    ("schema.sql", "gate/schema.sql"),
    (
        "format2/notes.sql",
        "format2/gate.sql",
        "format2/rules.sql",
        "format2/suggestions.sql",
        "format2/hooks.sql",
    ),
)

BUSY_TIMEOUT_MS = 1_000  # The wait for a lock whose holder commits nothing.
SHORT_BUSY_TIMEOUT_MS = 10  # Used after a timeout, until a write succeeds again.
MAX_LOCK_WAIT_S = 20  # The total wait while other writers keep committing.
CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class StoreError(RemindError):
    """The store cannot be read or written."""


class Database:
    """A connection that opens at first use. It raises `StoreError`, and renames a corrupt file.

    With `fall_back`, a store that cannot be opened is reported in `notices` instead. A corrupt
    store is then replaced by a new file. In other cases an in-memory database is used, which
    starts as a copy of the store if the store is readable.
    """

    def __init__(self, path: Path, *, fall_back: bool = False) -> None:
        self.path = path
        self.notices: list[str] = []
        self._fall_back = fall_back
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._in_memory = False
        self._depth = 0
        self._lock_timed_out = False

    def rows(self, sql: str, *params: object) -> list[sqlite3.Row]:
        with self._connected() as connection:
            return connection.execute(sql, params).fetchall()

    def run(self, sql: str, *params: object) -> int:
        """Run one statement that writes, and return the id of the row that it inserted."""
        with self._connected() as connection:
            in_transaction = connection.in_transaction
            with nullcontext() if in_transaction else self.transaction():
                return connection.execute(sql, params).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run the block atomically, holding the write lock. Nested calls join the outer one."""
        with self._connected() as connection:
            if connection.in_transaction:
                yield
                return
            self._begin(connection)
            with connection:
                yield

    @property
    def is_saved(self) -> bool:
        """False while the store is replaced by an in-memory database."""
        return not self._in_memory

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._connection and not self._depth and self._is_deleted():
                self._restore(self._connection)
            connection = self._connection = self._connection or self._open_or_fall_back()
            self._depth += 1
            try:
                yield connection
            except sqlite3.Error as error:
                if self._depth > 1:
                    raise  # The transaction must roll back before the file is touched.
                raise self._store_error(error) from error
            finally:
                self._depth -= 1

    def _is_deleted(self) -> bool:
        """Return whether the open file is no longer at `path`, so that writes to it are lost."""
        try:
            return not self._in_memory and self.path.stat().st_ino != self._inode
        except OSError as error:
            return isinstance(error, FileNotFoundError)

    def _restore(self, deleted: sqlite3.Connection) -> None:
        """Save the deleted store's contents again, unless another process has made a new store."""
        with closing(_connect(":memory:")) as copy, suppress(sqlite3.Error):
            try:
                deleted.backup(copy)
            finally:
                self.close()
            if not self.path.exists():
                self._connection = self._open_or_fall_back()
                copy.backup(self._connection)
                self.notices.append(f"The store {self.path} was deleted, and has been saved again.")

    def _open_or_fall_back(self) -> sqlite3.Connection:
        try:
            return self._open()
        except StoreError as error:
            cause = _primary_error_code(error.__cause__)
            if not self._fall_back or cause == sqlite3.SQLITE_BUSY:
                raise
            start_new_file = cause in CORRUPTION_CODES and os.access(self.path.parent, os.W_OK)
            warning = "" if start_new_file else " Nothing from this session will be saved."
            self.notices.append(f"{error}{warning}")
            return self._open() if start_new_file else self._open_in_memory()

    def _open_in_memory(self) -> sqlite3.Connection:
        self._in_memory = True
        copy = _connect(":memory:")
        # Without `immutable`, SQLite would have to create files in the store's folder.
        uri = f"{self.path.absolute().as_uri()}?mode=ro&immutable=1"
        with suppress(sqlite3.Error, StoreError):
            with closing(sqlite3.connect(uri, uri=True)) as stored:
                stored.backup(copy)
            return self._migrate(copy)
        copy.close()
        return self._migrate(_connect(":memory:"))

    def _open(self) -> sqlite3.Connection:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Closing a descriptor drops the process's locks on that file, so open only a new file.
            with suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
            self._inode, self._in_memory = self.path.stat().st_ino, False
            self._connection = _connect(self.path)
            self._set_busy_timeout(self._connection, self._lock_timed_out)
            return self._migrate(self._connection)
        except (sqlite3.Error, OSError) as error:
            store_error = self._store_error(error)
            self.close()
            raise store_error from error

    def _migrate(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        if self._format_version(connection) < len(MIGRATIONS):
            _use_wal(connection)
            self._begin(connection)
            with connection:
                # Another process may have migrated the store in the meantime.
                for files in MIGRATIONS[self._format_version(connection) :]:
                    for file in files:
                        for statement in _statements(Path(__file__).parent / file):
                            connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    def _format_version(self, connection: sqlite3.Connection) -> int:
        found: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if found > len(MIGRATIONS):
            self.close()
            raise StoreError(
                f"The store {self.path} is from a newer remind (format {found}) and was left "
                "untouched. Upgrade remind to use it."
            )
        return found

    def _begin(self, connection: sqlite3.Connection) -> None:
        """Take the write lock. Keep waiting only while other writers keep committing."""
        deadline = time.monotonic() + MAX_LOCK_WAIT_S
        while True:
            version_before = _data_version(connection)
            try:
                connection.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.OperationalError as error:
                if _primary_error_code(error) != sqlite3.SQLITE_BUSY:
                    raise
                timed_out = (
                    _data_version(connection) == version_before or time.monotonic() > deadline
                )
                self._set_busy_timeout(connection, timed_out)
                if timed_out:
                    raise
        if self._lock_timed_out:
            self._set_busy_timeout(connection, lock_timed_out=False)

    def _set_busy_timeout(self, connection: sqlite3.Connection, lock_timed_out: bool) -> None:
        self._lock_timed_out = lock_timed_out
        timeout = SHORT_BUSY_TIMEOUT_MS if lock_timed_out else BUSY_TIMEOUT_MS
        connection.execute(f"PRAGMA busy_timeout = {timeout}")

    def _store_error(self, error: sqlite3.Error | OSError) -> StoreError:
        if _primary_error_code(error) == sqlite3.SQLITE_BUSY:
            self._lock_timed_out = True
            return StoreError(
                f"The store {self.path} is locked by another process. "
                "remind uses it again when the lock is released."
            )
        if _primary_error_code(error) in CORRUPTION_CODES:
            with suppress(OSError):
                backup = self._move_corrupt_file()
                return StoreError(
                    f"The store was corrupt ({error}) and was moved to {backup}. "
                    "Memory continues with an empty store."
                )
        reason = error.strerror if isinstance(error, OSError) else error
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_SHMSIZE:
            reason = "the disk is full"  # SQLite says only "disk I/O error".
        return StoreError(f"The store {self.path} cannot be used: {reason}.")

    def _move_corrupt_file(self) -> Path:
        """Rename the store, then close it. Closing first would merge or delete its WAL file."""
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        backup = Path(f"{self.path}.corrupt-{stamp}")
        try:
            if self.path.stat().st_ino != self._inode:
                raise FileNotFoundError  # Another process has replaced it already.
            for suffix in ("-wal", "-shm"):
                with suppress(FileNotFoundError):
                    os.rename(f"{self.path}{suffix}", f"{backup}{suffix}")
            self.path.rename(backup)
        finally:
            self.close()
        return backup


def _primary_error_code(error: BaseException | None) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    return connection


def _data_version(connection: sqlite3.Connection) -> int:
    """Return a number that changes whenever another connection commits."""
    return int(connection.execute("PRAGMA data_version").fetchone()[0])


def _use_wal(connection: sqlite3.Connection) -> None:
    """Enable write-ahead logging, with retries, because this pragma ignores the busy timeout."""
    deadline = time.monotonic() + BUSY_TIMEOUT_MS / 1000
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _primary_error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def _statements(script: Path) -> Iterator[str]:
    """Yield a script's statements. `executescript` would commit the enclosing transaction."""
    statement = ""
    for line in script.read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
