CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    session TEXT NOT NULL,
    text TEXT NOT NULL,
    record TEXT UNIQUE,  -- Identifies a transcript's record, also in the forks that copy it.
    status TEXT NOT NULL DEFAULT 'unread',  -- Or 'read', or 'deferred': read only on request.
    bad_replies INTEGER NOT NULL DEFAULT 0,  -- Unusable replies to requests that contained it.
    UNIQUE (session, text)
);
CREATE INDEX messages_to_read ON messages (at) WHERE status != 'read';

INSERT OR IGNORE INTO messages (at, session, text)
    SELECT at, session, text FROM entries
    WHERE kind = 'user' AND length(text) BETWEEN 1 AND 1000 AND text NOT LIKE '<%';

CREATE TABLE suggestions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT GENERATED ALWAYS AS ('s' || number) STORED UNIQUE,
    rule TEXT NOT NULL,  -- JSON: the text, the moment and the conditions.
    evidence TEXT NOT NULL,  -- JSON: for each of the user's quotes, the sessions that contain it.
    source TEXT NOT NULL,  -- The other agent whose memory file it came from, or ''.
    status TEXT NOT NULL DEFAULT 'open'  -- Or 'accepted' or 'dismissed'.
);
CREATE TRIGGER suggestion_added AFTER INSERT ON suggestions BEGIN
    UPDATE revision SET number = number + 1;
END;
CREATE TRIGGER suggestion_changed AFTER UPDATE ON suggestions BEGIN
    UPDATE revision SET number = number + 1;
END;

-- No session starts a background request before this time.
CREATE TABLE suggestion_pause (until REAL NOT NULL);
INSERT INTO suggestion_pause VALUES (0);
