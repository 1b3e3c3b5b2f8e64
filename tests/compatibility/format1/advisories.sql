-- Stores of format 1, one for each case of advisories.toml. Never change this file.
-- Each is this schema followed by its own rows. The triggers rebuild the word index.
PRAGMA user_version = 1;
CREATE TABLE notes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT GENERATED ALWAYS AS ('n' || number) STORED UNIQUE,
    kind TEXT NOT NULL,
    scope TEXT NOT NULL,
    text TEXT NOT NULL,
    author TEXT NOT NULL,
    created REAL NOT NULL,
    updated REAL NOT NULL,
    session TEXT NOT NULL DEFAULT '',
    step INTEGER,
    status TEXT NOT NULL DEFAULT 'open',
    pinned INTEGER NOT NULL DEFAULT 0,
    muted INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,
    unverified INTEGER NOT NULL DEFAULT 0,
    rests_on TEXT NOT NULL DEFAULT '',  -- JSON: each path's digest when the note was written.
    on_command TEXT NOT NULL DEFAULT '',
    on_path TEXT NOT NULL DEFAULT '',
    fix TEXT NOT NULL DEFAULT '',
    warned INTEGER NOT NULL DEFAULT 0,
    heeded INTEGER NOT NULL DEFAULT 0,
    wrong INTEGER NOT NULL DEFAULT 0,
    quote TEXT NOT NULL DEFAULT '',
    topic TEXT NOT NULL DEFAULT '',
    touched INTEGER NOT NULL DEFAULT 0,
    used INTEGER NOT NULL DEFAULT 0,  -- How often it was recalled or cited.
    removed INTEGER NOT NULL DEFAULT 0  -- By the user. The row stays, so that it is not rewritten.
);
CREATE INDEX notes_by_kind ON notes (kind, scope, session);
CREATE INDEX notes_by_session ON notes (session);
CREATE INDEX notes_of_the_agent ON notes (scope) WHERE author = 'memory';
CREATE INDEX notes_with_triggers ON notes (number) WHERE on_command != '' OR on_path != '';
CREATE INDEX notes_on_files ON notes (number) WHERE rests_on != '' AND NOT stale;
CREATE INDEX notes_pinned ON notes (number) WHERE pinned;
CREATE INDEX notes_by_topic ON notes (topic) WHERE topic != '';
CREATE INDEX notes_touched ON notes (touched);
CREATE VIRTUAL TABLE note_words USING fts5 (text, tokenize = 'porter unicode61');
CREATE TABLE revision (number INTEGER NOT NULL);
CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
    UPDATE revision SET number = number + 1;
    INSERT INTO note_words (rowid, text) SELECT new.number, new.text
        WHERE new.kind != 'failure' OR new.author != 'gate';
END;
CREATE TRIGGER note_changed AFTER UPDATE ON notes WHEN new.used = old.used BEGIN
    UPDATE revision SET number = number + 1;
END;
CREATE TRIGGER note_reworded AFTER UPDATE OF text, kind ON notes BEGIN
    DELETE FROM note_words WHERE rowid = old.number;
    INSERT INTO note_words (rowid, text) SELECT new.number, new.text
        WHERE new.kind != 'failure' OR new.author != 'gate';
END;
CREATE TRIGGER note_deleted AFTER DELETE ON notes BEGIN
    UPDATE revision SET number = number + 1;
    DELETE FROM note_words WHERE rowid = old.number;
END;
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    updated REAL NOT NULL DEFAULT 0,
    step INTEGER NOT NULL DEFAULT 0,
    cwd TEXT NOT NULL DEFAULT '',
    told INTEGER NOT NULL DEFAULT 0,  -- The revision up to which the agent knows the user's edits.
    continued INTEGER NOT NULL DEFAULT 0,  -- A last review has already continued this turn.
    reviewed INTEGER NOT NULL DEFAULT 0,  -- The last entry that the memory agent has read.
    lease_pid INTEGER NOT NULL DEFAULT 0,  -- The process with a review in flight.
    lease_at REAL NOT NULL DEFAULT 0,
    faults INTEGER NOT NULL DEFAULT 0,  -- Reviews that failed in a row.
    rest_until REAL NOT NULL DEFAULT 0,
    context INTEGER NOT NULL DEFAULT 0,  -- Tokens of conversation, estimated.
    agent_tokens INTEGER NOT NULL DEFAULT 0,
    agent_cost REAL DEFAULT 0,  -- Dollars; null once a price was unknown.
    memory_tokens INTEGER NOT NULL DEFAULT 0,
    memory_cost REAL DEFAULT 0,
    budget TEXT NOT NULL DEFAULT 'full'
);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    session TEXT NOT NULL,
    step INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    exit_code INTEGER,
    ending TEXT NOT NULL,
    detail TEXT NOT NULL,
    note TEXT NOT NULL  -- The note that gave an advisory.
);
CREATE INDEX entries_by_session ON entries (session, id);
CREATE INDEX entries_by_kind ON entries (session, kind, id);
CREATE TABLE reminders (
    review INTEGER PRIMARY KEY,  -- The entry of the review that wrote it.
    session TEXT NOT NULL,
    step INTEGER NOT NULL,  -- The last step, entry and revision of the notes that the review saw.
    entry INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    text TEXT NOT NULL,
    cites TEXT NOT NULL,
    fate TEXT NOT NULL DEFAULT ''
);
CREATE INDEX reminders_by_session ON reminders (session, fate);
CREATE TABLE failures (
    key TEXT PRIMARY KEY,  -- A digest of the need.
    cause TEXT NOT NULL,
    name TEXT NOT NULL,  -- What was blamed: a program, a file, a flag.
    file TEXT NOT NULL,  -- Writing a file of this name may mend it.
    action TEXT NOT NULL,
    call TEXT NOT NULL,  -- The words of the call that failed, and where it ran.
    cwd TEXT NOT NULL,
    environment TEXT NOT NULL,
    error TEXT NOT NULL,
    stamp TEXT,  -- How the workspace looked, if there was one.
    at REAL NOT NULL,
    session TEXT NOT NULL,
    step INTEGER NOT NULL,
    changes INTEGER NOT NULL,  -- The session's count of changes at the time.
    streak INTEGER NOT NULL,  -- Failures of this kind since the last success.
    wrong INTEGER NOT NULL,  -- Advisories that were overridden and proved wrong.
    fix TEXT NOT NULL,
    turns INTEGER NOT NULL,  -- Turns of the user since, counted only without a workspace.
    relapses INTEGER NOT NULL,  -- It was mended, and was back in a later session.
    live INTEGER NOT NULL,  -- As far as the actions tell, the cause holds.
    note TEXT REFERENCES notes (id) ON DELETE SET NULL
) WITHOUT ROWID;
CREATE INDEX failures_by_cause ON failures (cause) WHERE live;
CREATE INDEX failures_by_file ON failures (file, cause) WHERE live;
CREATE INDEX failures_that_relapse ON failures (key) WHERE relapses AND NOT live;
CREATE INDEX failures_by_step ON failures (session, step);
CREATE INDEX failures_by_note ON failures (note);
CREATE TABLE mistakes (
    key TEXT NOT NULL,  -- A digest of the file's name for an edit, else of the action.
    fingerprint TEXT NOT NULL,
    action TEXT NOT NULL,
    refused INTEGER NOT NULL,  -- It never ran.
    note TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE
);
CREATE INDEX mistakes_by_key ON mistakes (key);
CREATE INDEX mistakes_by_note ON mistakes (note);
CREATE TABLE trails (
    session TEXT PRIMARY KEY,
    at REAL NOT NULL,
    cwd TEXT NOT NULL DEFAULT '.',
    environment TEXT NOT NULL DEFAULT '',
    root TEXT NOT NULL DEFAULT '',  -- Without a workspace: where it began, once the host has said.
    changes INTEGER NOT NULL DEFAULT 0,
    last_change TEXT NOT NULL DEFAULT ''
);
CREATE TABLE deeds (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    step INTEGER,  -- Null while it is only proposed.
    key TEXT NOT NULL,
    action TEXT NOT NULL,
    fingerprint TEXT NOT NULL,  -- Empty for anything but an edit.
    weight INTEGER NOT NULL,  -- How surely a complaint about its step is about it.
    failed_check TEXT  -- Null until a check has run on this edit; then its error, if it failed.
);
CREATE INDEX deeds_by_session ON deeds (session, step);
CREATE INDEX deeds_that_edit ON deeds (session, id) WHERE fingerprint != '';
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

-- Store: program
INSERT INTO notes VALUES (1, 'failure', 'repo', '`rg a` failed: rg: command not found', 'gate', 1.79830290379345393179e+09, 1.79830290379345393179e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290378623986239e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 15, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290377359652519e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290378625893589e+09, 'earlier-1', 1, 'action', '$ rg a', 127, 'exited', 'bash: line 1: rg: command not found', '');
INSERT INTO failures VALUES ('9f2d4f63b635ca71ef0a8a73', 'program', 'rg', 'rg', '$ rg a', 'rg a', '.', '', 'rg: command not found', NULL, 1.79830290379345393179e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290379319691655e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '446ada6b94826d0c278d946f', '$ rg a', '', 0, NULL);

-- Store: program, in an environment
INSERT INTO notes VALUES (1, 'failure', 'repo', '`source .venv/bin/activate && ruff check` failed: ruff: command not found', 'gate', 1.79830290387288713451e+09, 1.79830290387288713451e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290385810971261e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 25, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290384586834913e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290385812711709e+09, 'earlier-1', 1, 'action', '$ source .venv/bin/activate && ruff check', 127, 'exited', 'bash: ruff: command not found', '');
INSERT INTO failures VALUES ('c041c0ce55d0ede069020fc9', 'program', 'ruff', 'ruff', '$ source .venv/bin/activate && ruff check', 'ruff check', '.', 'source .venv/bin/activate', 'ruff: command not found', NULL, 1.79830290387288713451e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290387262582783e+09, '.', 'source .venv/bin/activate', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'c08127c29fe55067c7f3c506', '$ source .venv/bin/activate && ruff check', '', 2, NULL);

-- Store: program, as a launcher
INSERT INTO notes VALUES (1, 'failure', 'repo', '`gtimeout 5 ls` failed: gtimeout: command not found', 'gate', 1.79830290394026517863e+09, 1.79830290394026517863e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290393872952456e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 18, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290393388390543e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.798302903938750267e+09, 'earlier-1', 1, 'action', '$ gtimeout 5 ls', 127, 'exited', 'bash: gtimeout: command not found', '');
INSERT INTO failures VALUES ('0a4498761786b99a076c7a37', 'program', 'gtimeout', 'gtimeout', '$ gtimeout 5 ls', 'gtimeout 5 ls', '.', '', 'gtimeout: command not found', NULL, 1.79830290394026517863e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029039400091171e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'e805013834eada52b341c788', '$ gtimeout 5 ls', '', 0, NULL);

-- Store: program, in a workspace
INSERT INTO notes VALUES (1, 'failure', 'repo', '`frobnicate a` failed: frobnicate: command not found', 'gate', 1.79830290402386403086e+09, 1.79830290402386403086e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290402228665357e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 18, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290401786851888e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290402230405805e+09, 'earlier-1', 1, 'action', '$ frobnicate a', 127, 'exited', 'bash: frobnicate: command not found', '');
INSERT INTO failures VALUES ('07806e7196ba908b598a1ce9', 'program', 'frobnicate', 'frobnicate', '$ frobnicate a', 'frobnicate a', '.', '', 'frobnicate: command not found', '', 1.79830290402386403086e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290402362823493e+09, '.', '', '/home/user/project', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '7994de69b4e92909d7d3b2a8', '$ frobnicate a', '', 3, NULL);

-- Store: tool
INSERT INTO notes VALUES (1, 'failure', 'repo', '`uv run ruff check` failed: error: Failed to spawn: `ruff`', 'gate', 1.79830290411046552663e+09, 1.79830290411046552663e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290410358166692e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 18, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290409785938264e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290410360145569e+09, 'earlier-1', 1, 'action', '$ uv run ruff check', 2, 'exited', 'error: Failed to spawn: `ruff`', '');
INSERT INTO failures VALUES ('6abf6f14e5870ae82cbb451c', 'tool', 'ruff', 'ruff', '$ uv run ruff check', 'uv run ruff check', '.', '', 'error: Failed to spawn: `ruff`', NULL, 1.79830290411046552663e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290411025142671e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '8d86c768da893894e26d295b', '$ uv run ruff check', '', 1, NULL);

-- Store: tool, on a path of its own
INSERT INTO notes VALUES (1, 'failure', 'repo', '`cd web && PATH=bin lint a` failed: lint: command not found', 'gate', 1.79830290417993474008e+09, 1.79830290417993474008e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.7983029041783730983e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 20, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290417391586306e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290417839241024e+09, 'earlier-1', 1, 'action', '$ cd web && PATH=bin lint a', 127, 'exited', 'bash: lint: command not found', '');
INSERT INTO failures VALUES ('d73a4984704b06c9de78a68c', 'tool', 'lint', 'lint', '$ cd web && PATH=bin lint a', 'PATH=bin lint a', 'web', '', 'lint: command not found', NULL, 1.79830290417993474008e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029041797237396e+09, 'web', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '5bf50ff86c8c125424ec509c', '$ cd web && PATH=bin lint a', '', 3, NULL);

-- Store: module
INSERT INTO notes VALUES (1, 'failure', 'repo', '`python -m pytest` failed: python: No module named pytest', 'gate', 1.79830290426218724255e+09, 1.79830290426218724255e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290425916910169e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 18, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290424991106985e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290425918650626e+09, 'earlier-1', 1, 'action', '$ python -m pytest', 1, 'exited', 'python: No module named pytest', '');
INSERT INTO failures VALUES ('b51435432ac705673a209855', 'module', 'pytest', 'pytest', '$ python -m pytest', 'python -m pytest', '.', '', 'python: No module named pytest', NULL, 1.79830290426218724255e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290426196980481e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'fd2deac568e226ea3aeb778a', '$ python -m pytest', '', 1, NULL);

-- Store: module, of node
INSERT INTO notes VALUES (1, 'failure', 'repo', '`NODE_PATH=lib node -e "require(''zod'')"` failed: Error: Cannot find module ''zod''', 'gate', 1.79830290433748340604e+09, 1.79830290433748340604e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290433074593543e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 25, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290432588028905e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290433076238638e+09, 'earlier-1', 1, 'action', '$ NODE_PATH=lib node -e "require(''zod'')"', 1, 'exited', 'Error: Cannot find module ''zod''', '');
INSERT INTO failures VALUES ('c5dd988a76cb484a42b9bb3a', 'module', 'zod', 'zod', '$ NODE_PATH=lib node -e "require(''zod'')"', 'NODE_PATH=lib node -e ''require(''"''"''zod''"''"'')''', '.', '', 'Error: Cannot find module ''zod''', NULL, 1.79830290433748340604e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290433315205574e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'f804c6946fd7d98ae5e6ec8b', '$ NODE_PATH=lib node -e "require(''zod'')"', '', 3, NULL);

-- Store: module, named by a setting
INSERT INTO notes VALUES (1, 'failure', 'repo', '`PYTHONPATH=src python -c "run(apps=[''shop''])"` failed: ModuleNotFoundError: No module named ''shop''', 'gate', 1.79830290441959428785e+09, 1.79830290441959428785e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290441805434225e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 32, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290440594506261e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290441807389258e+09, 'earlier-1', 1, 'action', '$ PYTHONPATH=src python -c "run(apps=[''shop''])"', 1, 'exited', 'ModuleNotFoundError: No module named ''shop''', '');
INSERT INTO failures VALUES ('06a41b989c15842dd727c71f', 'module', 'shop', 'shop', '$ PYTHONPATH=src python -c "run(apps=[''shop''])"', 'PYTHONPATH=src python -c ''run(apps=[''"''"''shop''"''"''])''', '.', '', 'ModuleNotFoundError: No module named ''shop''', NULL, 1.79830290441959428785e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029044193871021e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '96ba00ee76836c8628dc009e', '$ PYTHONPATH=src python -c "run(apps=[''shop''])"', '', 3, NULL);

-- Store: module, in a workspace
INSERT INTO notes VALUES (1, 'failure', 'repo', '`python -m frob` failed: python: No module named frob', 'gate', 1.79830290449442601209e+09, 1.79830290449442601209e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.7983029044941904545e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 16, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290448993635179e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.7983029044942109585e+09, 'earlier-1', 1, 'action', '$ python -m frob', 1, 'exited', 'python: No module named frob', '');
INSERT INTO failures VALUES ('8cfd7d2d8802466f85610093', 'module', 'frob', 'frob', '$ python -m frob', 'python -m frob', '.', '', 'python: No module named frob', NULL, 1.79830290449442601209e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029044953753948e+09, '.', '', '/home/user/project', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '74691440960094d2657f14d5', '$ python -m frob', '', 3, NULL);

-- Store: project
INSERT INTO notes VALUES (1, 'failure', 'repo', '`cargo build` failed: error: could not find `Cargo.toml` in `/a`', 'gate', 1.79830290456807041169e+09, 1.79830290456807041169e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290456592607499e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 20, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.7983029045618538857e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290456594347947e+09, 'earlier-1', 1, 'action', '$ cargo build', 101, 'exited', 'error: could not find `Cargo.toml` in `/a`', '');
INSERT INTO failures VALUES ('0c24bf1f12ea88fc5f1ce320', 'project', 'cargo', 'cargo.toml', '$ cargo build', 'cargo build', '.', '', 'error: could not find `Cargo.toml` in `/a`', NULL, 1.79830290456807041169e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290456787610054e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'f1e51d1fb89503bfa9a9e952', '$ cargo build', '', 1, NULL);

-- Store: project, for one verb
INSERT INTO notes VALUES (1, 'failure', 'repo', '`go test ./...` failed: go: go.mod file not found in current directory', 'gate', 1.7983029046432752609e+09, 1.7983029046432752609e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290464187932011e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 22, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290463785982127e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290464189743995e+09, 'earlier-1', 1, 'action', '$ go test ./...', 1, 'exited', 'go: go.mod file not found in current directory', '');
INSERT INTO failures VALUES ('fc2d49d1bf0aed6ac60b7a5f', 'project', 'go', 'go.mod', '$ go test ./...', 'go test ./...', '.', '', 'go: go.mod file not found in current directory', NULL, 1.7983029046432752609e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290464305806155e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '2b37d2168e3824085ee13e46', '$ go test ./...', '', 1, NULL);

-- Store: target
INSERT INTO notes VALUES (1, 'failure', 'repo', '`npm run ship` failed: npm error Missing script: "ship"', 'gate', 1.79830290467471837993e+09, 1.79830290467471837993e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.7983029046680052281e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 17, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290466365361212e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290466802287098e+09, 'earlier-1', 1, 'action', '$ npm run ship', 1, 'exited', 'npm error Missing script: "ship"', '');
INSERT INTO failures VALUES ('f39922ca4912820ea56796a8', 'target', 'ship', 'package.json', '$ npm run ship', 'npm run ship', '.', '', 'npm error Missing script: "ship"', NULL, 1.79830290467471837993e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290467446756363e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'ef9fe59335578f5fd04256dd', '$ npm run ship', '', 3, NULL);

-- Store: target, in a workspace
INSERT INTO notes VALUES (1, 'failure', 'repo', '`make -C docs ship` failed: make: *** No rule to make target ''ship''. Stop.', 'gate', 1.79830290471637916564e+09, 1.79830290471637916564e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290471417212488e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 24, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290470991921427e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290471419095999e+09, 'earlier-1', 1, 'action', '$ make -C docs ship', 2, 'exited', 'make: *** No rule to make target ''ship''.  Stop.', '');
INSERT INTO failures VALUES ('d50a4ef943e57b349904b870', 'target', 'ship', 'makefile', '$ make -C docs ship', 'make -C docs ship', '.', '', 'make: *** No rule to make target ''ship''. Stop.', '', 1.79830290471637916564e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029047162022591e+09, '.', '', '/home/user/project', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '5a8004c192736639f9104ee0', '$ make -C docs ship', '', 1, NULL);

-- Store: file
INSERT INTO notes VALUES (1, 'failure', 'repo', '`rm a` failed: rm: cannot remove ''a'': No such file or directory', 'gate', 1.79830290479251122476e+09, 1.79830290479251122476e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290479046750072e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 20, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.7983029047859196663e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290479049015048e+09, 'earlier-1', 1, 'action', '$ rm a', 1, 'exited', 'rm: cannot remove ''a'': No such file or directory', '');
INSERT INTO failures VALUES ('c010b43d1add970cfda81247', 'file', 'a', 'a', '$ rm a', 'rm a', '.', '', 'rm: cannot remove ''a'': No such file or directory', NULL, 1.79830290479251122476e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290479222416879e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'a3c80c15d6507a8399806e6d', '$ rm a', '', 4, NULL);

-- Store: file, as a directory
INSERT INTO notes VALUES (1, 'failure', 'repo', '`cd api` failed: cd: api: No such file or directory', 'gate', 1.79830290487039971348e+09, 1.79830290487039971348e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290486881732943e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 18, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290486512565616e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1798302904.86884, 'earlier-1', 1, 'action', '$ cd api', 1, 'exited', 'bash: cd: api: No such file or directory', '');
INSERT INTO failures VALUES ('d053bcddfed7397f638f2bba', 'file', 'api', 'api', '$ cd api', 'cd api', '.', '', 'cd: api: No such file or directory', NULL, 1.79830290487039971348e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290487018942834e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '65f460dec94913cd3aded6a5', '$ cd api', '', 0, NULL);

-- Store: file, in a workspace
INSERT INTO notes VALUES (1, 'failure', 'repo', '`read café.txt` failed: café.txt: No such file or directory', 'gate', 1.7983029049113125801e+09, 1.7983029049113125801e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290490719079971e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 18, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290490303850176e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290490721130371e+09, 'earlier-1', 1, 'action', 'read café.txt', 1, 'exited', 'café.txt: No such file or directory', '');
INSERT INTO failures VALUES ('71aba1ef234ed70a34910bdc', 'file', 'café.txt', 'café.txt', 'read café.txt', '', '.', '', 'café.txt: No such file or directory', '', 1.7983029049113125801e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290491110777852e+09, '.', '', '/home/user/project', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '8572ab65de182bf2589c1d7b', 'read café.txt', '', 0, NULL);

-- Store: permission
INSERT INTO notes VALUES (1, 'failure', 'repo', '`./a.sh` failed: ./a.sh: Permission denied', 'gate', 1.79830290498965120315e+09, 1.79830290498965120315e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290498711752892e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 15, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290498215723034e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290498713731765e+09, 'earlier-1', 1, 'action', '$ ./a.sh', 126, 'exited', 'bash: ./a.sh: Permission denied', '');
INSERT INTO failures VALUES ('b2a07b26ddcb3efe68626a4e', 'permission', './a.sh', 'a.sh', '$ ./a.sh', './a.sh', '.', '', './a.sh: Permission denied', NULL, 1.79830290498965120315e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290498925304408e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '02a59351280298a4e4274761', '$ ./a.sh', '', 3, NULL);

-- Store: permission, to read
INSERT INTO notes VALUES (1, 'failure', 'repo', '`cat a.log` failed: cat: a.log: Permission denied', 'gate', 1.79830290501497602455e+09, 1.79830290501497602455e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290501352787015e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 15, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290500900268554e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290501355051988e+09, 'earlier-1', 1, 'action', '$ cat a.log', 1, 'exited', 'cat: a.log: Permission denied', '');
INSERT INTO failures VALUES ('2c3e3bd5527f49ebc243dab5', 'permission', 'a.log', 'a.log', '$ cat a.log', 'cat a.log', '.', '', 'cat: a.log: Permission denied', NULL, 1.79830290501497602455e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290501475572586e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '2b9cab497c01e5f982a9e1d7', '$ cat a.log', '', 0, NULL);

-- Store: permission, to write
INSERT INTO notes VALUES (1, 'failure', 'repo', '`touch out/a` failed: touch: cannot touch ''out/a'': Permission denied', 'gate', 1.7983029050390150547e+09, 1.7983029050390150547e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290503792500494e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 21, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290503465676306e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290503795099253e+09, 'earlier-1', 1, 'action', '$ touch out/a', 1, 'exited', 'touch: cannot touch ''out/a'': Permission denied', '');
INSERT INTO failures VALUES ('e833991389f50215dcbb0633', 'permission', 'out/a', 'a', '$ touch out/a', 'touch out/a', '.', '', 'touch: cannot touch ''out/a'': Permission denied', NULL, 1.7983029050390150547e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290503886961938e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '7bbc407a2fd321740cd4563e', '$ touch out/a', '', 4, NULL);

-- Store: flag
INSERT INTO notes VALUES (1, 'failure', 'repo', '`git -C a gc --dry-run` failed: error: unknown option `dry-run''', 'gate', 1.79830290505966901778e+09, 1.79830290505966901778e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290505872511866e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 20, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290505570149425e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290505873799326e+09, 'earlier-1', 1, 'action', '$ git -C a gc --dry-run', 129, 'exited', 'error: unknown option `dry-run''', '');
INSERT INTO failures VALUES ('5a02f8198df0ea201a8d09ca', 'flag', '--dry-run', '--dry-run', '$ git -C a gc --dry-run', 'git -C a gc --dry-run', '.', '', 'error: unknown option `dry-run''', NULL, 1.79830290505966901778e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290505954289441e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '7e43375350af6eb41c6d3b9f', '$ git -C a gc --dry-run', '', 2, NULL);

-- Store: subcommand
INSERT INTO notes VALUES (1, 'failure', 'repo', '`cargo nextest run` failed: error: no such command: `nextest`', 'gate', 1.79830290508724331853e+09, 1.79830290508724331853e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290508583354952e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 19, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290508114743232e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290508585190776e+09, 'earlier-1', 1, 'action', '$ cargo nextest run', 101, 'exited', 'error: no such command: `nextest`', '');
INSERT INTO failures VALUES ('d2680d809bf9eacd4202b3d0', 'subcommand', 'nextest', '', '$ cargo nextest run', 'cargo nextest run', '.', '', 'error: no such command: `nextest`', NULL, 1.79830290508724331853e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290508703017236e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '27787ca5ba045667baa651d1', '$ cargo nextest run', '', 1, NULL);

-- Store: own flag
INSERT INTO notes VALUES (1, 'failure', 'repo', '`python cli.py --fast` failed: cli.py: error: unrecognized arguments: --fast', 'gate', 1.79830290511180758469e+09, 1.79830290511180758469e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290511074542998e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 24, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.7983029051071767807e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290511075806614e+09, 'earlier-1', 1, 'action', '$ python cli.py --fast', 2, 'exited', 'cli.py: error: unrecognized arguments: --fast', '');
INSERT INTO failures VALUES ('dd02855a0dd84b0f467efb79', 'own flag', '--fast', '--fast', '$ python cli.py --fast', 'python cli.py --fast', '.', '', 'cli.py: error: unrecognized arguments: --fast', NULL, 1.79830290511180758469e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290511166548733e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '3a5499e8d149a7c7b4d71b58', '$ python cli.py --fast', '', 3, NULL);

-- Store: own subcommand
INSERT INTO notes VALUES (1, 'failure', 'repo', '`python cli.py sync` failed: cli.py: error: invalid choice: ''sync''', 'gate', 1.79830290513524532324e+09, 1.79830290513524532324e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290513428592679e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 21, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290513101339342e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290513429737089e+09, 'earlier-1', 1, 'action', '$ python cli.py sync', 2, 'exited', 'cli.py: error: invalid choice: ''sync''', '');
INSERT INTO failures VALUES ('0d6198554023c494578b4b55', 'own subcommand', 'sync', '', '$ python cli.py sync', 'python cli.py sync', '.', '', 'cli.py: error: invalid choice: ''sync''', NULL, 1.79830290513524532324e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290513512516025e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '89ae2c3d9fb1991713396063', '$ python cli.py sync', '', 3, NULL);

-- Store: package manager
INSERT INTO notes VALUES (1, 'failure', 'repo', '`pip install --user a` failed: error: externally-managed-environment', 'gate', 1.79830290515640163419e+09, 1.79830290515640163419e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290515505933756e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 21, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290515078020097e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290515509295468e+09, 'earlier-1', 1, 'action', '$ pip install --user a', 1, 'exited', 'error: externally-managed-environment', '');
INSERT INTO failures VALUES ('fe0ecc2d7a7aed1c20430963', 'package manager', 'pip', 'package.json', '$ pip install --user a', 'pip install --user a', '.', '', 'error: externally-managed-environment', NULL, 1.79830290515640163419e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290515627050397e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '07b4778c7b24d238fae184dd', '$ pip install --user a', '', 2, NULL);

-- Store: interpreter
INSERT INTO notes VALUES (1, 'failure', 'repo', '`sh -x a.sh` failed: [[: not found', 'gate', 1.79830290517865467071e+09, 1.79830290517865467071e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290517771387102e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 13, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.7983029051747188568e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.7983029051777260303e+09, 'earlier-1', 1, 'action', '$ sh -x a.sh', 127, 'exited', 'a.sh: 3: [[: not found', '');
INSERT INTO failures VALUES ('906544f51e8e89770f2a6f30', 'interpreter', 'a.sh', 'a.sh', '$ sh -x a.sh', 'sh -x a.sh', '.', '', '[[: not found', NULL, 1.79830290517865467071e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290517854046823e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '29259250012f41371e13074e', '$ sh -x a.sh', '', 3, NULL);

-- Store: decoding
INSERT INTO notes VALUES (1, 'failure', 'repo', '`LC_ALL=C python -c "print(open(''a.md'').read())"` failed: UnicodeDecodeError: ''ascii'' codec can''t decode byte 0xe2', 'gate', 1.79830290519851922984e+09, 1.79830290519851922984e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290519753575317e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 37, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290519420170781e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.7983029051975471974e+09, 'earlier-1', 1, 'action', '$ LC_ALL=C python -c "print(open(''a.md'').read())"', 1, 'exited', 'UnicodeDecodeError: ''ascii'' codec can''t decode byte 0xe2', '');
INSERT INTO failures VALUES ('89713b28ef19f799fcc56cbf', 'decoding', 'a.md', 'a.md', '$ LC_ALL=C python -c "print(open(''a.md'').read())"', 'LC_ALL=C python -c ''print(open(''"''"''a.md''"''"'').read())''', '.', '', 'UnicodeDecodeError: ''ascii'' codec can''t decode byte 0xe2', NULL, 1.79830290519851922984e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290519839835171e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '8f522d622403d1e901e67ea9', '$ LC_ALL=C python -c "print(open(''a.md'').read())"', '', 3, NULL);

-- Store: encoding
INSERT INTO notes VALUES (1, 'failure', 'repo', '`python -c "print(''é'')"` failed: UnicodeEncodeError: ''ascii'' codec can''t encode character', 'gate', 1.79830290521994876863e+09, 1.79830290521994876863e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290521863532071e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 28, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290521563339236e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290521866393085e+09, 'earlier-1', 1, 'action', '$ python -c "print(''é'')"', 1, 'exited', 'UnicodeEncodeError: ''ascii'' codec can''t encode character', '');
INSERT INTO failures VALUES ('d0d2fabb02708f8144ba515f', 'encoding', 'python', '', '$ python -c "print(''é'')"', 'python -c ''print(''"''"''é''"''"'')''', '.', '', 'UnicodeEncodeError: ''ascii'' codec can''t encode character', NULL, 1.79830290521994876863e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290521978640558e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '84d5fb8283a44e18651c7f46', '$ python -c "print(''é'')"', '', 3, NULL);

-- Store: patch
INSERT INTO notes VALUES (1, 'failure', 'repo', '`git apply <<''P'' *** Begin Patch *** Update File: a P` failed: error: unrecognized input', 'gate', 1.79830290524443650243e+09, 1.79830290524443650243e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290524192833905e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 28, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290523892760276e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1798302905.24194, 'earlier-1', 1, 'action', '$ git apply <<''P''
*** Begin Patch
*** Update File: a
P', 128, 'exited', 'error: unrecognized input', '');
INSERT INTO failures VALUES ('77101b34436ad36517bcfb7f', 'patch', '`*** Begin Patch` is not unified diff', '', '$ git apply <<''P'' *** Begin Patch *** Update File: a P', 'git apply', '.', '', 'error: unrecognized input', NULL, 1.79830290524443650243e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290524428772929e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '3c9f2da6f97268ec8ab622ae', '$ git apply <<''P'' *** Begin Patch *** Update File: a P', '', 4, NULL);

-- Store: patch, with a bare hunk
INSERT INTO notes VALUES (1, 'failure', 'repo', '`git apply <<''P'' @@ -a +b P` failed: error: unrecognized input', 'gate', 1.79830290526706790925e+09, 1.79830290526706790925e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290526609206194e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 19, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290526246523857e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290526610493662e+09, 'earlier-1', 1, 'action', '$ git apply <<''P''
@@
-a
+b
P', 128, 'exited', 'error: unrecognized input', '');
INSERT INTO failures VALUES ('c31157db2be48767deae8a5b', 'patch', '`@@` has no line numbers', '', '$ git apply <<''P'' @@ -a +b P', 'git apply', '.', '', 'error: unrecognized input', NULL, 1.79830290526706790925e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290526692509653e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '66f772ec6f18cec56556e96b', '$ git apply <<''P'' @@ -a +b P', '', 4, NULL);

-- Store: patch, of the same text
INSERT INTO notes VALUES (1, 'failure', 'repo', '`git apply <<''P'' @@ -1 +1 @@ -it''s +"a" \ P` failed: error: corrupt patch at line 3', 'gate', 1.79830290528615593915e+09, 1.79830290528615593915e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290528511571885e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 26, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.7983029052821903229e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290528512811657e+09, 'earlier-1', 1, 'action', '$ git apply <<''P''
@@ -1 +1 @@
-it''s
+"a"	\
P', 128, 'exited', 'error: corrupt patch at line 3', '');
INSERT INTO failures VALUES ('edcab0a810c50b825841b887', 'patch', 'it is the same text', '', '$ git apply <<''P'' @@ -1 +1 @@ -it''s +"a" \ P', 'git apply', '.', '', 'error: corrupt patch at line 3', NULL, 1.79830290528615593915e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290528601527215e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '802bf09b740cf31a4fdd4b13', '$ git apply <<''P'' @@ -1 +1 @@ -it''s +"a" \ P', '', 4, NULL);

-- Store: stray operator
INSERT INTO notes VALUES (1, 'failure', 'repo', '`cat <<E a E && ls` failed: syntax error near unexpected token `&&''', 'gate', 1.79830290531496715545e+09, 1.79830290531496715545e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290531308126453e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 27, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290530487632754e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290531311392781e+09, 'earlier-1', 1, 'action', '$ cat <<E
a
E
&& ls', 2, 'exited', 'bash: -c: line 4: syntax error near unexpected token `&&''', '');
INSERT INTO failures VALUES ('09da699654fa5127bbbc109a', 'stray operator', '&&', '', '$ cat <<E a E && ls', '', '.', '', 'syntax error near unexpected token `&&''', NULL, 1.79830290531496715545e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029053147842884e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '19c79da810cb5c95736a0cfa', '$ cat <<E a E && ls', '', 0, NULL);

-- Store: open here-document
INSERT INTO notes VALUES (1, 'failure', 'repo', '`cat <<END a EOF` failed: warning: here-document at line 1 delimited by end-of-file (wanted `END'')', 'gate', 1.79830290534856986994e+09, 1.79830290534856986994e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290534676027298e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 33, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290533908462519e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290534679865842e+09, 'earlier-1', 1, 'action', '$ cat <<END
a
EOF', 2, 'exited', 'bash: warning: here-document at line 1 delimited by end-of-file (wanted `END'')', '');
INSERT INTO failures VALUES ('bbb392fdc9356d4068b8265d', 'open here-document', 'END', '', '$ cat <<END a EOF', '', '.', '', 'warning: here-document at line 1 delimited by end-of-file (wanted `END'')', NULL, 1.79830290534856986994e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029053483624458e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '4ea15f2b283cc6ec11349218', '$ cat <<END a EOF', '', 0, NULL);

-- Store: timeout
INSERT INTO notes VALUES (1, 'failure', 'repo', '`npm run dev` failed: timed out', 'gate', 1.79830290537744045265e+09, 1.79830290537744045265e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290537575531004e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 6, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290537096881865e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290537577581404e+09, 'earlier-1', 1, 'action', '$ npm run dev', 124, 'exited', '', '');
INSERT INTO failures VALUES ('c7b587d9386cfd9ac2a02a65', 'timeout', '', '', '$ npm run dev', 'npm run dev', '.', '', 'timed out', NULL, 1.79830290537744045265e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290537717366215e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'df58c9c39072f842da5031ad', '$ npm run dev', '', 3, NULL);

-- Store: timeout, with a limit
INSERT INTO notes VALUES (1, 'failure', 'repo', '`yes | npm run dev` failed: timed out', 'gate', 1.79830290540479636194e+09, 1.79830290540479636194e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290540315794944e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 8, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290539878654481e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290540317583088e+09, 'earlier-1', 1, 'action', '$ yes | npm run dev', 124, 'exited', '', '');
INSERT INTO failures VALUES ('575d2096bc76be6cfb6d8e6c', 'timeout', '', '', '$ yes | npm run dev', 'npm run dev', '.', '', 'timed out', NULL, 1.79830290540479636194e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290540455913547e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '13bcc8f9589f5650d64a26f7', '$ yes | npm run dev', '', 3, NULL);

-- Store: timeout, with odd inputs
INSERT INTO notes VALUES (1, 'failure', 'repo', '`npm run dev` failed: timed out', 'gate', 1.79830290543381953244e+09, 1.79830290543381953244e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290543206930157e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 6, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290542726349825e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290543208718301e+09, 'earlier-1', 1, 'action', '$ npm run dev', 124, 'exited', '', '');
INSERT INTO failures VALUES ('c2edba0500ff213007896743', 'timeout', '', '', '$ npm run dev', 'npm run dev', '.', '', 'timed out', NULL, 1.79830290543381953244e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290543355464935e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '3404d9968165a92a5bda4c6f', '$ npm run dev', '', 3, NULL);

-- Store: slow check
INSERT INTO notes VALUES (1, 'failure', 'repo', '`pytest tests` failed: timed out', 'gate', 1.79830290546602344515e+09, 1.79830290546602344515e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290546439671515e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 6, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290545948362351e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290546441435815e+09, 'earlier-1', 1, 'action', '$ pytest tests', 124, 'exited', '', '');
INSERT INTO failures VALUES ('09a71a48f82b975bfeddd151', 'slow check', '', '', '$ pytest tests', 'pytest tests', '.', '', 'timed out', NULL, 1.79830290546602344515e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290546584105489e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '778dc3f3c025f7889041fdd5', '$ pytest tests', '', 1, NULL);

-- Store: input
INSERT INTO notes VALUES (1, 'failure', 'repo', '`python setup_db.py` failed: waited for input', 'gate', 1.79830290550123453137e+09, 1.79830290550123453137e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290549915194509e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 19, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1798302905.49017, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290549917626383e+09, 'earlier-1', 1, 'action', '$ python setup_db.py', 1, 'exited', 'EOFError: EOF when reading a line', '');
INSERT INTO failures VALUES ('78f5293239c2459e65bb23f0', 'input', '', 'setup_db.py', '$ python setup_db.py', 'python setup_db.py', '.', '', 'waited for input', NULL, 1.79830290550123453137e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290550097918514e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '8c1eaaf229045a33d2f5f048', '$ python setup_db.py', '', 3, NULL);

-- Store: waiting check
INSERT INTO notes VALUES (1, 'failure', 'repo', '`pytest tests` failed: waited for input', 'gate', 1.79830290553657650949e+09, 1.79830290553657650949e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290553511118892e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 17, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290552901601785e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290553513145448e+09, 'earlier-1', 1, 'action', '$ pytest tests', 1, 'exited', 'EOFError: EOF when reading a line', '');
INSERT INTO failures VALUES ('09a71a48f82b975bfeddd151', 'waiting check', '', '', '$ pytest tests', 'pytest tests', '.', '', 'waited for input', NULL, 1.79830290553657650949e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029055363936424e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '778dc3f3c025f7889041fdd5', '$ pytest tests', '', 1, NULL);

-- Store: blocked
INSERT INTO notes VALUES (1, 'failure', 'repo', '`curl https://example.invalid` failed: curl: (6) Could not resolve host', 'gate', 1.79830290556904673574e+09, 1.79830290556904673574e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290556753897668e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 22, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290556234526633e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.7983029055675616264e+09, 'earlier-1', 1, 'action', '$ curl https://example.invalid', 6, 'blocked', 'curl: (6) Could not resolve host', '');
INSERT INTO failures VALUES ('fd39e425db6f80e6d9ef559c', 'blocked', '', '', '$ curl https://example.invalid', 'curl https://example.invalid', '.', '', 'curl: (6) Could not resolve host', NULL, 1.79830290556904673574e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290556883764271e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'fd39e425db6f80e6d9ef559c', '$ curl https://example.invalid', '', 2, NULL);

-- Store: blocked check
INSERT INTO notes VALUES (1, 'failure', 'repo', '`pytest tests` failed: OSError: Read-only file system', 'gate', 1.79830290560002422337e+09, 1.79830290560002422337e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290559881258004e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 16, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290559398078917e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1798302905.59883, 'earlier-1', 1, 'action', '$ pytest tests', 1, 'blocked', 'OSError: Read-only file system', '');
INSERT INTO failures VALUES ('778dc3f3c025f7889041fdd5', 'blocked check', '', '', '$ pytest tests', 'pytest tests', '.', '', 'OSError: Read-only file system', NULL, 1.79830290560002422337e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290559983539582e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '778dc3f3c025f7889041fdd5', '$ pytest tests', '', 1, NULL);

-- Store: unchanged
INSERT INTO notes VALUES (1, 'failure', 'repo', '`pytest tests/test_a.py -q` failed: error: it broke', 'gate', 1.79830290563122844691e+09, 1.79830290563122844691e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290562762117384e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 16, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290562287092208e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290562764930724e+09, 'earlier-1', 1, 'action', '$ pytest tests/test_a.py -q', 2, 'exited', 'error: it broke', '');
INSERT INTO failures VALUES ('73d9cbc7404a077054c30f83', 'unchanged', '', '', '$ pytest tests/test_a.py -q', 'pytest tests/test_a.py -q', '.', '', 'error: it broke', NULL, 1.79830290563122844691e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290563095235821e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '73d9cbc7404a077054c30f83', '$ pytest tests/test_a.py -q', '', 1, NULL);

-- Store: unchanged, with every part of a call
INSERT INTO notes VALUES (1, 'failure', 'repo', '`cd app && A=1 timeout 5 ./gen $X *.c ''a b'' 2>&1 >out.log || ls | wc` failed: error: it broke', 'gate', 1.79830290566905117029e+09, 1.79830290566905117029e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290566585731509e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 30, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290565939760211e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290566587758065e+09, 'earlier-1', 1, 'action', '$ cd app && A=1 timeout 5 ./gen $X *.c ''a b'' 2>&1 >out.log || ls | wc', 2, 'exited', 'error: it broke', '');
INSERT INTO failures VALUES ('9781f5da091c4c8bd1a1bd2a', 'unchanged', '', 'gen', '$ cd app && A=1 timeout 5 ./gen $X *.c ''a b'' 2>&1 >out.log || ls | wc', 'A=1 timeout 5 ./gen ''$X'' ''*.c'' ''a b''', 'app', '', 'error: it broke', NULL, 1.79830290566905117029e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290566872572901e+09, 'app', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '9781f5da091c4c8bd1a1bd2a', '$ cd app && A=1 timeout 5 ./gen $X *.c ''a b'' 2>&1 >out.log || ls | wc', '', 4, NULL);

-- Store: unchanged, not plain
INSERT INTO notes VALUES (1, 'failure', 'repo', '`for f in a b; do gen $f; done` failed: error: it broke', 'gate', 1.79830290570236277581e+09, 1.79830290570236277581e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290570058274265e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 17, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290569626951215e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290570060014727e+09, 'earlier-1', 1, 'action', '$ for f in a b; do gen $f; done', 2, 'exited', 'error: it broke', '');
INSERT INTO failures VALUES ('6e18b8fd668a4f083924b9e7', 'unchanged', '', '', '$ for f in a b; do gen $f; done', 'gen ''$f''', '.', '', 'error: it broke', NULL, 1.79830290570236277581e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029057021493912e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '6e18b8fd668a4f083924b9e7', '$ for f in a b; do gen $f; done', '', 3, NULL);

-- Store: unchanged, with a secret
INSERT INTO notes VALUES (1, 'failure', 'repo', '`deploy --password [redacted]` failed: error: it broke', 'gate', 1.79830290573439359664e+09, 1.79830290573439359664e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290573259663584e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 17, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.7983029057278950214e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290573261260982e+09, 'earlier-1', 1, 'action', '$ deploy --password [redacted]', 2, 'exited', 'error: it broke', '');
INSERT INTO failures VALUES ('6db7226558b68a72c5585e01', 'unchanged', '', '', '$ deploy --password [redacted]', 'deploy --password [redacted]', '.', '', 'error: it broke', NULL, 1.79830290573439359664e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.7983029057341480255e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '6db7226558b68a72c5585e01', '$ deploy --password [redacted]', '', 3, NULL);

-- Store: unchanged, not plain, with a secret
INSERT INTO notes VALUES (1, 'failure', 'repo', '`if true; then deploy --password [redacted]; fi` failed: error: it broke', 'gate', 1.7983029057656109333e+09, 1.7983029057656109333e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290576294875141e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 23, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290575883054737e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290576296091082e+09, 'earlier-1', 1, 'action', '$ if true; then deploy --password [redacted]; fi', 2, 'exited', 'error: it broke', '');
INSERT INTO failures VALUES ('c84a6d1add701416d84c00bf', 'unchanged', '', '', '$ if true; then deploy --password [redacted]; fi', 'deploy --password [redacted]', '.', '', 'error: it broke', NULL, 1.7983029057656109333e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290576522755629e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'c84a6d1add701416d84c00bf', '$ if true; then deploy --password [redacted]; fi', '', 3, NULL);

-- Store: unchanged, outside
INSERT INTO notes VALUES (1, 'failure', 'repo', '`deploy web` failed: error: it broke', 'gate', 1.79830290579530191422e+09, 1.79830290579530191422e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290579404020309e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 11, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290579079246516e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290579405283925e+09, 'earlier-1', 1, 'action', '$ deploy web', 2, 'exited', 'error: it broke', '');
INSERT INTO failures VALUES ('aaef28e478b944af3e22d49b', 'unchanged', '', '', '$ deploy web', 'deploy web', '.', '', 'error: it broke', NULL, 1.79830290579530191422e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290579513549804e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'aaef28e478b944af3e22d49b', '$ deploy web', '', 3, NULL);

-- Store: unchanged, of another tool
INSERT INTO notes VALUES (1, 'failure', 'repo', '`db_migrate {"to": 3, "tags": ["é"], "token": "[redacted]"}` failed: error: it broke', 'gate', 1.79830290581842160224e+09, 1.79830290581842160224e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290581694841379e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 26, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290581436085702e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1798302905.81696, 'earlier-1', 1, 'action', 'db_migrate {"to": 3, "tags": ["é"], "token": "[redacted]"}', 2, 'exited', 'error: it broke', '');
INSERT INTO failures VALUES ('2fcc77cb807b3328f3571dd3', 'unchanged', '', '', 'db_migrate {"to": 3, "tags": ["é"], "token": "[redacted]"}', '', '.', '', 'error: it broke', NULL, 1.79830290581842160224e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290581823682783e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '2fcc77cb807b3328f3571dd3', 'db_migrate {"to": 3, "tags": ["é"], "token": "[redacted]"}', '', 0, NULL);

-- Store: remote
INSERT INTO notes VALUES (1, 'failure', 'repo', '`gh pr list` failed: HTTP 401: Bad credentials', 'gate', 1.79830290583813905708e+09, 1.79830290583813905708e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290583699846265e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 14, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290583408069614e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290583701014515e+09, 'earlier-1', 1, 'action', '$ gh pr list', 4, 'exited', 'HTTP 401: Bad credentials', '');
INSERT INTO failures VALUES ('c063a169e4166c7251635482', 'remote', '', '', '$ gh pr list', 'gh pr list', '.', '', 'HTTP 401: Bad credentials', NULL, 1.79830290583813905708e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290583802032472e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, 'c063a169e4166c7251635482', '$ gh pr list', '', 2, NULL);

-- Store: just now
INSERT INTO notes VALUES (1, 'failure', 'repo', '`edit a.py` failed: The text was not found.', 'gate', 1.7983029058683578968e+09, 1.7983029058683578968e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290586696982385e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 12, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290585409522056e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290586698937418e+09, 'earlier-1', 1, 'action', 'edit a.py', 1, 'exited', 'The text was not found.', '');
INSERT INTO failures VALUES ('50c5fe748591994139f2113b', 'just now', '', '', 'edit a.py', '', '.', '', 'The text was not found.', NULL, 1.7983029058683578968e+09, 'earlier-1', 1, 0, 1, 0, '', 0, 0, 1, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.798302905868098259e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '50c5fe748591994139f2113b', 'edit a.py', '', 0, NULL);

-- Store: habit
INSERT INTO notes VALUES (3, 'failure', 'repo', '`deploy web` failed: error: it broke', 'gate', 1.79830290593047118193e+09, 1.79830290593047118193e+09, 'earlier-1', 1, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (5);
INSERT INTO sessions VALUES ('earlier-3', 1.79830290589745926859e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 11, 10002, NULL, 0, 0.0, 'full');
INSERT INTO sessions VALUES ('earlier-2', 1.79830290591241908075e+09, 1, '', 1, 0, 0, 0, 0.0, 0, 0.0, 11, 10002, NULL, 0, 0.0, 'full');
INSERT INTO sessions VALUES ('earlier-1', 1.79830290592829203605e+09, 1, '', 3, 0, 0, 0, 0.0, 0, 0.0, 11, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1798302905.89158, 'earlier-3', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290589748120312e+09, 'earlier-3', 1, 'action', '$ deploy web', 2, 'exited', 'error: it broke', '');
INSERT INTO entries VALUES (3, 1.79830290590603089333e+09, 'earlier-2', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (4, 1.79830290591244030002e+09, 'earlier-2', 1, 'action', '$ deploy web', 2, 'exited', 'error: it broke', '');
INSERT INTO entries VALUES (5, 1.79830290592172431941e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (6, 1.79830290592831516264e+09, 'earlier-1', 1, 'action', '$ deploy web', 2, 'exited', 'error: it broke', '');
INSERT INTO failures VALUES ('84618d470c1dadfb4491fca8', 'habit', '', '', '$ deploy web', 'deploy web', '.', '', 'error: it broke', NULL, 1.79830290593047118193e+09, 'earlier-1', 1, 0, 3, 0, '', 0, 0, 1, 'n3');
INSERT INTO trails VALUES ('earlier-3', 1.79830290589917874332e+09, '.', '', '', 0, '');
INSERT INTO trails VALUES ('earlier-2', 1.79830290591417741772e+09, '.', '', '', 0, '');
INSERT INTO trails VALUES ('earlier-1', 1.79830290593020653729e+09, '.', '', '', 0, '');
INSERT INTO deeds VALUES (1, 'earlier-3', 1, '84618d470c1dadfb4491fca8', '$ deploy web', '', 3, NULL);
INSERT INTO deeds VALUES (2, 'earlier-2', 1, '84618d470c1dadfb4491fca8', '$ deploy web', '', 3, NULL);
INSERT INTO deeds VALUES (3, 'earlier-1', 1, '84618d470c1dadfb4491fca8', '$ deploy web', '', 3, NULL);

-- Store: wrong edit
INSERT INTO notes VALUES (1, 'failure', 'repo', 'edit src/client.py was a mistake: It only hides the stall.', 'user', 1.79830290596271252625e+09, 1.79830290596271252625e+09, 'earlier-1', NULL, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 1, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290596096324922e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 22, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1798302905.95552, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290596098423005e+09, 'earlier-1', 1, 'action', 'edit src/client.py', 0, 'exited', '-get(url, timeout=3)
+get(url, timeout=300)', '');
INSERT INTO mistakes VALUES ('526539f58cc772faadd62876', '["src/client.py", [[null, "url , timeout =", "3", "300", ")"]]]', 'edit src/client.py', 0, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290596211957937e+09, '.', '', '', 1, '');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '3c9a2e8b19fc0a046e82503c', 'edit src/client.py', '["src/client.py", [[null, "url , timeout =", "3", "300", ")"]]]', 4, NULL);

-- Store: wrong command
INSERT INTO notes VALUES (1, 'failure', 'repo', '$ rm -r build was a mistake: The cache lives there.', 'user', 1.79830290599227142337e+09, 1.79830290599227142337e+09, 'earlier-1', NULL, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 1, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290599016451831e+09, 1, '', 0, 0, 0, 0, 0.0, 0, 0.0, 6, 10002, NULL, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290598596477503e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290599018430709e+09, 'earlier-1', 1, 'action', '$ rm -r build', 0, 'exited', '', '');
INSERT INTO mistakes VALUES ('359a95d4f73b54af66a34b3d', '', '$ rm -r build', 0, 'n1');
INSERT INTO trails VALUES ('earlier-1', 1.79830290599165296553e+09, '.', '', '', 1, 'rm -r build');
INSERT INTO deeds VALUES (1, 'earlier-1', 1, '359a95d4f73b54af66a34b3d', '$ rm -r build', '', 4, NULL);

-- Store: refused command
INSERT INTO notes VALUES (1, 'failure', 'repo', '$ git push --force was a mistake: Others have pulled it.', 'user', 1.7983029060184595585e+09, 1.79830290602224564548e+09, 'earlier-1', NULL, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (2);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290601783609385e+09, 0, '', 0, 0, 0, 0, 0.0, 0, 0.0, 9, 0, 0.0, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290601447224615e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290601785969736e+09, 'earlier-1', 0, 'user', 'Others have pulled it.', NULL, '', '', '');
INSERT INTO mistakes VALUES ('6322513e1214e4d2757b6828', '', '$ git push --force', 1, 'n1');

-- Store: refused edit
INSERT INTO notes VALUES (1, 'failure', 'repo', 'edit a.py was a mistake: One is enough.', 'user', 1.79830290605216073984e+09, 1.79830290605335783955e+09, 'earlier-1', NULL, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
INSERT INTO revision VALUES (2);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290605127859114e+09, 0, '', 0, 0, 0, 0, 0.0, 0, 0.0, 6, 0, 0.0, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290604749155045e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
INSERT INTO entries VALUES (2, 1.79830290605131316188e+09, 'earlier-1', 0, 'user', 'One is enough.', NULL, '', '', '');
INSERT INTO mistakes VALUES ('5cfd50985481aa64b98edab2', '["a.py", [[null, "n =", "1", "2", ""]]]', 'edit a.py', 1, 'n1');

-- Store: trigger on a command
INSERT INTO notes VALUES (1, 'fact', 'repo', 'Never publish by hand.', 'user', 1.79830290608122396467e+09, 1.79830290608122396467e+09, '', NULL, 'open', 0, 0, 0, 0, '', 'npm publish', '', '', 0, 0, 0, '', '', 1, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290607880425449e+09, 0, '', 0, 0, 0, 0, 0.0, 0, 0.0, 2, 0, 0.0, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290607845544813e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');

-- Store: trigger on a path
INSERT INTO notes VALUES (1, 'fact', 'repo', 'Change the schema instead.', 'user', 1.79830290610576152806e+09, 1.79830290610576152806e+09, '', NULL, 'open', 0, 0, 0, 0, '', '', 'generated/', '', 0, 0, 0, '', '', 1, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290610320210455e+09, 0, '', 0, 0, 0, 0, 0.0, 0, 0.0, 2, 0, 0.0, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290610290193563e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');

-- Store: team note
INSERT INTO notes VALUES (1, 'fact', 'repo', 'Releases go through CI.', 'team', 1.79830290613355135917e+09, 1.79830290613355135917e+09, '', NULL, 'open', 0, 0, 0, 0, '', 'make release', '', '', 0, 0, 0, '', 'team e53c3dbdecb8279a', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290613085579868e+09, 0, '', 0, 0, 0, 0, 0.0, 0, 0.0, 2, 0, 0.0, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290613056206707e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');

-- Store: team note, with every field
INSERT INTO notes VALUES (1, 'preference', 'repo', 'Don''t edit the café''s "menu".', 'team', 1769817600.0, 1769817600.0, '', NULL, 'open', 1, 0, 0, 1, '{"menu.in": ""}', 'sed -i', 'menu.txt', 'make menu', 0, 0, 0, 'leave the menu alone', 'team fbf0be292850b633', 0, 0, 0);
INSERT INTO revision VALUES (1);
INSERT INTO sessions VALUES ('earlier-1', 1.79830290616208052635e+09, 0, '', 0, 0, 0, 0, 0.0, 0, 0.0, 2, 0, 0.0, 0, 0.0, 'full');
INSERT INTO entries VALUES (1, 1.79830290615952873229e+09, 'earlier-1', 0, 'user', 'Begin.', NULL, '', '', '');
