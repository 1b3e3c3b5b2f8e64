-- Which installation of the hooks reported each recent event of a host agent. See hook_events.py.
CREATE TABLE hook_events (
    digest BLOB PRIMARY KEY,
    installation TEXT NOT NULL,
    at REAL NOT NULL
) WITHOUT ROWID;
