-- One row for each dependency that has failed. The row is kept after its note is removed, for its
-- counts.
CREATE TABLE failures (
    key TEXT PRIMARY KEY,  -- A digest of the dependency.
    cause TEXT NOT NULL,
    name TEXT NOT NULL,  -- What was blamed: a program, a file, a flag.
    file TEXT NOT NULL,  -- Writing a file of this name may fix the failure.
    action TEXT NOT NULL,
    call TEXT NOT NULL,  -- The simple command that failed. The next two say where it ran.
    cwd TEXT NOT NULL,
    environment TEXT NOT NULL,
    error TEXT NOT NULL,
    stamp TEXT,  -- The result of the cause's probe at the time, if there was a workspace.
    at REAL NOT NULL,
    session TEXT NOT NULL,
    step INTEGER NOT NULL,
    changes INTEGER NOT NULL,  -- The session's count of changes at the time.
    streak INTEGER NOT NULL,  -- Failures of this kind since the last success.
    wrong INTEGER NOT NULL,  -- Advisories that were overridden and proved wrong.
    fix TEXT NOT NULL,
    turns INTEGER NOT NULL,  -- User turns since the failure, counted only without a workspace.
    relapses INTEGER NOT NULL,  -- It was fixed, and failed again in a later session.
    live INTEGER NOT NULL,  -- No later action is known to have removed the cause.
    note TEXT REFERENCES notes (id) ON DELETE SET NULL
) WITHOUT ROWID;
CREATE INDEX failures_by_cause ON failures (cause) WHERE live;
CREATE INDEX failures_by_file ON failures (file, cause) WHERE live;
CREATE INDEX failures_that_relapse ON failures (key) WHERE relapses AND NOT live;
CREATE INDEX failures_by_step ON failures (session, step);
CREATE INDEX failures_by_note ON failures (note);

-- Actions that ran without an error but were marked as wrong.
CREATE TABLE mistakes (
    key TEXT NOT NULL,  -- A digest of the file's name for an edit, else of the action.
    fingerprint TEXT NOT NULL,
    action TEXT NOT NULL,
    refused INTEGER NOT NULL,  -- The action was rejected before it ran.
    note TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE
);
CREATE INDEX mistakes_by_key ON mistakes (key);
CREATE INDEX mistakes_by_note ON mistakes (note);

-- The rest is a session's working state, dropped some weeks after its last turn.

-- The shell's state and the count of changes. See shell_tracker.py.
CREATE TABLE trails (
    session TEXT PRIMARY KEY,
    at REAL NOT NULL,
    cwd TEXT NOT NULL DEFAULT '.',
    environment TEXT NOT NULL DEFAULT '',
    root TEXT NOT NULL DEFAULT '',  -- The repository, or else the session's first directory.
    changes INTEGER NOT NULL DEFAULT 0,
    last_change TEXT NOT NULL DEFAULT ''
);

-- The session's recent actions, any of which may later be marked as a mistake.
CREATE TABLE deeds (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    step INTEGER,  -- Null while it is only proposed.
    key TEXT NOT NULL,
    action TEXT NOT NULL,
    fingerprint TEXT NOT NULL,  -- Empty for anything but an edit.
    weight INTEGER NOT NULL,  -- A BlamePriority.
    failed_check TEXT  -- Null until a check has run on this edit; then its error, if it failed.
);
CREATE INDEX deeds_by_session ON deeds (session, step);
CREATE INDEX deeds_that_edit ON deeds (session, id) WHERE fingerprint != '';

-- Without a workspace: the text of each file as the session last wrote it.
CREATE TABLE drafts (
    session TEXT NOT NULL,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (session, path)
);

CREATE TABLE advisories (
    session TEXT NOT NULL,
    note TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    action TEXT NOT NULL,  -- A digest.
    step INTEGER NOT NULL,
    state TEXT NOT NULL,
    ask_again INTEGER NOT NULL DEFAULT 0,
    ignored INTEGER NOT NULL DEFAULT 0,  -- In this turn.
    by_user INTEGER NOT NULL DEFAULT 0,  -- It was the user who overrode it.
    PRIMARY KEY (session, note, action)
);
CREATE INDEX advisories_by_note ON advisories (note);
