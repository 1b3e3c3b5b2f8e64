"""Load the records into SQLite, and run one of the queries in analytics/."""

import sqlite3
from dataclasses import astuple

from larder.core import settings, store
from larder.core.errors import NotFound

QUERIES = settings.SOURCE / "analytics"


def connect():
    db = sqlite3.connect(":memory:")
    db.executescript((QUERIES / "schema.sql").read_text())
    for table in ("accounts", "products", "orders", "payments", "stock"):
        for record in store.load(table):
            _insert(db, table, astuple(record))
            for line in getattr(record, "lines", ()):
                _insert(db, "items", (record.number, *astuple(line)))
    return db


def query(name):
    path = QUERIES / f"{name}.sql"
    if not path.exists():
        raise NotFound(f"no query {name}")
    return connect().execute(path.read_text()).fetchall()


def show(name):
    return "\n".join("\t".join(map(str, row)) for row in query(name))


def _insert(db, table, values):
    width = len(db.execute(f"SELECT * FROM {table} LIMIT 0").description)
    db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * width)})", values[:width])
