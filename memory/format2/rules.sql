-- What each session did, as far as conditions and reviews need it. See work_log.py.
CREATE TABLE work (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,  -- A path or a command.
    snapshot TEXT  -- JSON: the state of the files at that time, if it was needed.
);
CREATE INDEX work_by_session ON work (session, kind, id);

-- The notes that each session's model has been sent. See deliveries.py.
CREATE TABLE deliveries (
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    route TEXT NOT NULL,
    note TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    updated REAL NOT NULL,  -- The note's `updated` at that time.
    PRIMARY KEY (session, route, note)
) WITHOUT ROWID;
CREATE INDEX deliveries_by_note ON deliveries (note);

CREATE INDEX notes_on_finish ON notes (number) WHERE on_finish;
CREATE INDEX notes_with_conditions ON notes (number)
    WHERE unless_changed != '' OR unless_ran != '';
-- The notes in Thai, Lao, Japanese or Chinese, which the word index cannot split into words.
CREATE INDEX notes_in_unspaced_scripts ON notes (number) WHERE text GLOB '*[฀-໿぀-鿿]*';
