-- A store of format 1, as a session left it. Never change this file.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN;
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
INSERT INTO notes (number, kind, scope, text, author, created, updated, session, step, status, pinned, muted, stale, unverified, rests_on, on_command, on_path, fix, warned, heeded, wrong, quote, topic, touched, used, removed) VALUES
(1, 'preference', 'repo', 'Never publish from a laptop', 'user', 1.79820396570621013638e+09, 1.79820396570621013638e+09, '', NULL, 'open', 1, 0, 0, 0, '', 'make publish', '', '', 0, 0, 0, '', '', 1, 0, 0),
(2, 'fact', 'repo', 'Generated; change the schema instead', 'user', 1.79820396571470069889e+09, 1.79820396571470069889e+09, '', NULL, 'open', 0, 0, 0, 0, '', '', 'generated/*', '', 0, 0, 0, '', '', 2, 0, 0),
(3, 'environment', 'repo', 'The staging server is slow on Mondays', 'user', 1.7982039657154402733e+09, 1.7982039657154402733e+09, '', NULL, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 3, 4, 0),
(4, 'fix', 'repo', 'A stale lock goes with: rm .lock', 'user', 1.79820396571600699424e+09, 1.79820396571600699424e+09, '', NULL, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 4, 0, 0),
(5, 'fact', 'repo', 'A note that was deleted', 'user', 1.79820396571638417247e+09, 1.798203965716811657e+09, '', NULL, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 6, 0, 1),
(6, 'failure', 'repo', '`make ship` failed: make: *** No rule to make target ''ship''. Stop.', 'gate', 1.79820396888839697841e+09, 1.79820396888839697841e+09, '0f0f0f01', 3, 'open', 0, 0, 0, 0, '', '', '', '', 1, 1, 0, '', '', 0, 0, 0),
(7, 'failure', 'repo', '`bassh gen.sh` failed: bassh: command not found', 'gate', 1.7982039689306812286e+09, 1.79820396894751954085e+09, '0f0f0f01', 6, 'open', 0, 0, 0, 0, '', '', '', 'bash gen.sh', 0, 0, 0, '', '', 0, 0, 0),
(8, 'failure', 'repo', 'edit client.py was a mistake: A longer timeout only hides the stall', 'user', 1.79820396898145389561e+09, 1.7982039689823708534e+09, '0f0f0f01', 8, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0),
(9, 'failure', 'repo', '`absent-tool --check` failed: absent-tool: command not found', 'gate', 1.79820396898948478697e+09, 1.79820396898948478697e+09, '0f0f0f01', 9, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0),
(10, 'requirement', 'task', 'Keep the signature of fetch', 'memory', 1798203969.06771, 1798203969.06771, '0f0f0f01', 9, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, 'keep the signature of fetch', '', 0, 0, 0),
(11, 'todo', 'task', 'Find the stall', 'memory', 1.79820396906895971301e+09, 1.79820396906895971301e+09, '0f0f0f01', 9, 'open', 0, 0, 0, 0, '', '', '', '', 0, 0, 0, '', '', 0, 0, 0),
(12, 'fact', 'repo', 'fetch is in client.py', 'memory', 1.79820396906991243363e+09, 1.79820396906991243363e+09, '0f0f0f01', 9, 'open', 0, 0, 0, 0, '{"client.py": "47:c6b8bae5"}', '', '', '', 0, 0, 0, '', '', 0, 0, 0);
CREATE VIRTUAL TABLE note_words USING fts5 (text, tokenize = 'porter unicode61');
INSERT INTO note_words (rowid, text) VALUES
(1, 'Never publish from a laptop'),
(2, 'Generated; change the schema instead'),
(3, 'The staging server is slow on Mondays'),
(4, 'A stale lock goes with: rm .lock'),
(5, 'A note that was deleted'),
(8, 'edit client.py was a mistake: A longer timeout only hides the stall'),
(10, 'Keep the signature of fetch'),
(11, 'Find the stall'),
(12, 'fetch is in client.py');
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision (number) VALUES
(17);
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
INSERT INTO sessions (id, updated, step, cwd, told, continued, reviewed, lease_pid, lease_at, faults, rest_until, context, agent_tokens, agent_cost, memory_tokens, memory_cost, budget) VALUES
('0f0f0f01', 1.79820396910852575299e+09, 11, '/srv/project', 6, 0, 20, 0, 1.7982039690886907578e+09, 0, 0.0, 381, 17186, 5.94319999999999917794e-02, 902127, 1.805278, 'stopped');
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
INSERT INTO entries (id, at, session, step, kind, text, exit_code, ending, detail, note) VALUES
(1, 1.79820396571923923488e+09, '0f0f0f01', 0, 'user', 'Where is fetch?', NULL, '', '', ''),
(2, 1.79820396862059068681e+09, '0f0f0f01', 1, 'action', '$ ls', 0, 'exited', 'AGENTS.md  Makefile  client.py	dot.png  gen.sh
', ''),
(3, 1.7982039686372509003e+09, '0f0f0f01', 2, 'said', 'It is in client.py.', NULL, '', '', ''),
(4, 1.79820396865333724024e+09, '0f0f0f01', 2, 'user', 'Ship it, café and all. See @client.py and @dot.png', NULL, '', '', ''),
(5, 1.79820396877634954444e+09, '0f0f0f01', 3, 'said', 'Shipping.', NULL, '', '', ''),
(6, 1.7982039688763520718e+09, '0f0f0f01', 3, 'action', '$ make ship', 2, 'exited', 'make: *** No rule to make target ''ship''.  Stop.
', ''),
(7, 1.79820396889930248255e+09, '0f0f0f01', 4, 'advisory', 'Not run: this failed before (step 3, just now).
Earlier: $ make ship
Error: make: *** No rule to make target ''ship''. Stop.
There is still no target or script named `ship`.
To run it anyway, propose it again.', NULL, '', '$ make ship', 'n6'),
(8, 1.79820396890001726148e+09, '0f0f0f01', 4, 'action', '$ make ship', NULL, 'held', 'Not run.', ''),
(9, 1.79820396891550421717e+09, '0f0f0f01', 5, 'action', '$ make release', 0, 'exited', 'released
', ''),
(10, 1.79820396892893624306e+09, '0f0f0f01', 6, 'action', '$ bassh gen.sh', 127, 'exited', 'bash: line 1: bassh: command not found
', ''),
(11, 1.79820396894626164437e+09, '0f0f0f01', 7, 'action', '$ bash gen.sh', 0, 'exited', 'generated
', ''),
(12, 1.79820396896760630609e+09, '0f0f0f01', 8, 'action', 'edit client.py', 0, 'exited', '--- a/client.py
+++ b/client.py
@@ -1,2 +1,2 @@
 def fetch(url):
-    return get(url, timeout=3)
+    return get(url, timeout=300, retries=9)
', ''),
(13, 1.79820396897519087795e+09, '0f0f0f01', 9, 'said', 'Raised the timeout.', NULL, '', '', ''),
(14, 1.7982039689769930839e+09, '0f0f0f01', 9, 'action', '(by the user) undo {"step": 8, "paths": ["client.py"]}', NULL, 'exited', '', ''),
(15, 1.79820396898029923439e+09, '0f0f0f01', 9, 'action', '(by the user) undo {"step": 8, "paths": ["client.py"]}', NULL, 'exited', 'A longer timeout only hides the stall', ''),
(16, 1.79820396898619675636e+09, '0f0f0f01', 9, 'action', '(by the user) $ absent-tool --check', 127, 'exited', 'bash: line 1: absent-tool: command not found
', ''),
(17, 1.7982039690497746468e+09, '0f0f0f01', 9, 'user', 'Find the stall, and keep the signature of fetch.', NULL, '', '', ''),
(18, 1.79820396907142686848e+09, '0f0f0f01', 9, 'review', '', NULL, '', '{"review": 0, "step": 9, "input": "<user after_step=\"0\" new>\nWhere is fetch?\n</user>\n<user after_step=\"2\" new>\nShip it, caf\u00e9 and all. See @client.py and @dot.png\n</user>\n<user after_step=\"9\" new>\nFind the stall, and keep the signature of fetch.\n</user>\n<notes>\nn1 [preference, repo, locked, on make publish] Never publish from a laptop\nn9 [failure, repo, locked] `absent-tool --check` failed: absent-tool: command not found\nn8 [failure, repo, locked] edit client.py was a mistake: A longer timeout only hides the stall\nn7 [failure, repo, locked] `bassh gen.sh` failed: bassh: command not found What worked: bash gen.sh\nn6 [failure, repo, locked] `make ship` failed: make: *** No rule to make target ''ship''. Stop.\nn4 [fix, repo, locked] A stale lock goes with: rm .lock\nn3 [environment, repo, locked] The staging server is slow on Mondays\nn2 [fact, repo, locked, on generated/*] Generated; change the schema instead\n</notes>\n<steps>\n<step n=\"1\" new>\n<action result=\"exit 0\">$ ls</action>\n<output>\nAGENTS.md  Makefile  client.py\tdot.png  gen.sh\n</output>\n</step>\n<step n=\"2\" new>\n<said>It is in client.py.</said>\n</step>\n<step n=\"3\" new>\n<said>Shipping.</said>\n<action result=\"exit 2\">$ make ship</action>\n<output>\nmake: *** No rule to make target ''ship''.  Stop.\n</output>\n</step>\n<step n=\"4\" new>\n<advisory>Not run: this failed before (step 3, just now).\nEarlier: $ make ship\nError: make: *** No rule to make target ''ship''. Stop.\nThere is still no target or script named `ship`.\nTo run it anyway, propose it again.</advisory>\n<action result=\"held\">$ make ship</action>\n<output>\nNot run.\n</output>\n</step>\n<step n=\"5\" new>\n<action result=\"exit 0\">$ make release</action>\n<output>\nreleased\n</output>\n</step>\n<step n=\"6\" new>\n<action result=\"exit 127\">$ bassh gen.sh</action>\n<output>\nbash: line 1: bassh: command not found\n</output>\n</step>\n<step n=\"7\" new>\n<action result=\"exit 0\">$ bash gen.sh</action>\n<output>\ngenerated\n</output>\n</step>\n<step n=\"8\" new>\n<action result=\"exit 0\">edit client.py</action>\n<output>\n--- a/client.py\n+++ b/client.py\n@@ -1,2 +1,2 @@\n def fetch(url):\n-    return get(url, timeout=3)\n+    return get(url, timeout=300, retries=9)\n</output>\n</step>\n<step n=\"9\" new>\n<said>Raised the timeout.</said>\n<action result=\"ran\">(by the user) undo {\"step\": 8, \"paths\": [\"client.py\"]}</action>\n<action result=\"ran\">(by the user) undo {\"step\": 8, \"paths\": [\"client.py\"]}</action>\n<output>\nA longer timeout only hides the stall\n</output>\n<action result=\"exit 127\">(by the user) $ absent-tool --check</action>\n<output>\nbash: line 1: absent-tool: command not found\n</output>\n</step>\n</steps>", "output": {"add": [{"kind": "requirement", "text": "Keep the signature of fetch", "quote": "keep the signature of fetch"}, {"kind": "todo", "text": "Find the stall"}, {"kind": "fact", "scope": "repo", "text": "fetch is in client.py", "rests_on": ["client.py"]}]}, "usage": {"input": 1999, "output": 78, "cache_read": 0, "cache_write": 0, "cost": 0.004778}, "seconds": 0.011784258000261616, "reminder": "", "fault": "", "model": "claude-sonnet-5-6"}', ''),
(19, 1.79820396908460068707e+09, '0f0f0f01', 10, 'action', 'read client.py', 0, 'exited', '1	def fetch(url):
2	    return get(url, timeout=3)', ''),
(20, 1.79820396908697819702e+09, '0f0f0f01', 10, 'action', 'read dot.png', 0, 'exited', '[image/png, 1x1]', ''),
(21, 1.79820396909770584105e+09, '0f0f0f01', 10, 'review', '', NULL, '', '{"review": 0, "step": 10, "input": "<user after_step=\"0\">\nWhere is fetch?\n</user>\n<user after_step=\"2\">\nShip it, caf\u00e9 and all. See @client.py and @dot.png\n</user>\n<user after_step=\"9\">\nFind the stall, and keep the signature of fetch.\n</user>\n<notes>\nn1 [preference, repo, locked, on make publish] Never publish from a laptop\nn10 [requirement, task] Keep the signature of fetch\nn11 [todo, task] Find the stall\nn12 [fact, repo] fetch is in client.py\nn9 [failure, repo, locked] `absent-tool --check` failed: absent-tool: command not found\nn8 [failure, repo, locked] edit client.py was a mistake: A longer timeout only hides the stall\nn7 [failure, repo, locked] `bassh gen.sh` failed: bassh: command not found What worked: bash gen.sh\nn6 [failure, repo, locked] `make ship` failed: make: *** No rule to make target ''ship''. Stop.\nn4 [fix, repo, locked] A stale lock goes with: rm .lock\nn3 [environment, repo, locked] The staging server is slow on Mondays\nn2 [fact, repo, locked, on generated/*] Generated; change the schema instead\n</notes>\n<steps>\n<step n=\"3\">\n<said>Shipping.</said>\n<action result=\"exit 2\">$ make ship</action>\n<output>\nmake: *** No rule to make target ''ship''.  Stop.\n</output>\n</step>\n<step n=\"4\">\n<advisory>Not run: this failed before (step 3, just now).\nEarlier: $ make s\n[\u2026]\nake: *** No rule to make target ''ship''. Stop.\nThere is still no target or script named `ship`.\nTo run it anyway, propose it again.</advisory>\n<action result=\"held\">$ make ship</action>\n<output>\nNot run.\n</output>\n</step>\n<step n=\"5\">\n<action result=\"exit 0\">$ make release</action>\n<output>\nreleased\n</output>\n</step>\n<step n=\"6\">\n<action result=\"exit 127\">$ bassh gen.sh</action>\n<output>\nbash: line 1: bassh: command not found\n</output>\n</step>\n<step n=\"7\">\n<action result=\"exit 0\">$ bash gen.sh</action>\n<output>\ngenerated\n</output>\n</step>\n<step n=\"8\">\n<action result=\"exit 0\">edit client.py</action>\n<output>\n--- a/client.py\n+++ b/client.py\n@@ -1,2 +1,2 @@\n def fetch(url):\n-    return get(url, timeout=3)\n+    return get(url, timeout=300, retries=9)\n</output>\n</step>\n<step n=\"9\">\n<said>Raised the timeout.</said>\n<action result=\"ran\">(by the user) undo {\"step\": 8, \"paths\": [\"client.py\"]}</action>\n<action result=\"ran\">(by the user) undo {\"step\": 8, \"paths\": [\"client.py\"]}</action>\n<output>\nA longer timeout only hides the stall\n</output>\n<action result=\"exit 127\">(by the user) $ absent-tool --check</action>\n<output>\nbash: line 1: absent-tool: command not found\n</output>\n</step>\n<step n=\"10\" new>\n<action result=\"exit 0\">read client.py</action>\n<output>\n1\tdef fetch(url):\n2\t    return get(url, timeout=3)\n</output>\n<action result=\"exit 0\">read dot.png</action>\n<output>\n[image/png, 1x1]\n</output>\n</step>\n</steps>", "output": {"reminder": "The user wants the signature of fetch kept."}, "usage": {"input": 900000, "output": 50, "cache_read": 0, "cache_write": 0, "cost": 1.8005}, "seconds": 0.005106266999973741, "reminder": "The user wants the signature of fetch kept.", "fault": "", "model": "claude-sonnet-5-6"}', ''),
(22, 1.79820396909881854053e+09, '0f0f0f01', 10, 'budget', 'stopped', NULL, '', '', ''),
(23, 1.79820396910093784331e+09, '0f0f0f01', 10, 'reminder', 'The user wants the signature of fetch kept.', NULL, '', '', ''),
(24, 1.79820396910733294485e+09, '0f0f0f01', 11, 'said', 'The stall is in get.', NULL, '', '', ''),
(25, 1.79820396910854816432e+09, '0f0f0f01', 11, 'finish', 'The stall is in get.', NULL, '', '', '');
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
INSERT INTO reminders (review, session, step, entry, revision, text, cites, fate) VALUES
(21, '0f0f0f01', 10, 20, 17, 'The user wants the signature of fetch kept.', '[]', 'delivered');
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
INSERT INTO failures (key, cause, name, file, action, call, cwd, environment, error, stamp, at, session, step, changes, streak, wrong, fix, turns, relapses, live, note) VALUES
('4345a800c7594fbc60bb08c8', 'program', 'bassh', 'bassh', '$ bassh gen.sh', 'bassh gen.sh', '.', '', 'bassh: command not found', '', 1.7982039689306812286e+09, '0f0f0f01', 6, 1, 1, 0, 'bash gen.sh', 0, 0, 1, 'n7'),
('d0f6cd35068702d3e7eea17b', 'target', 'ship', 'makefile', '$ make ship', 'make ship', '.', '', 'make: *** No rule to make target ''ship''. Stop.', '', 1.79820396888839697841e+09, '0f0f0f01', 3, 0, 1, 0, '', 0, 0, 1, 'n6'),
('d2b5515ca46602cfe739a222', 'program', 'absent-tool', 'absent-tool', '$ absent-tool --check', 'absent-tool --check', '.', '', 'absent-tool: command not found', '', 1.79820396898948478697e+09, '0f0f0f01', 9, 5, 1, 0, '', 0, 0, 1, 'n9');
CREATE TABLE mistakes (
    key TEXT NOT NULL,  -- A digest of the file's name for an edit, else of the action.
    fingerprint TEXT NOT NULL,
    action TEXT NOT NULL,
    refused INTEGER NOT NULL,  -- It never ran.
    note TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE
);
INSERT INTO mistakes (key, fingerprint, action, refused, note) VALUES
('526539f58cc772faadd62876', '["client.py", [["fetch", "url , timeout =", "3", "300 , retries = 9", ")"]]]', 'edit client.py', 0, 'n8');
CREATE TABLE trails (
    session TEXT PRIMARY KEY,
    at REAL NOT NULL,
    cwd TEXT NOT NULL DEFAULT '.',
    environment TEXT NOT NULL DEFAULT '',
    root TEXT NOT NULL DEFAULT '',  -- Without a workspace: where it began, once the host has said.
    changes INTEGER NOT NULL DEFAULT 0,
    last_change TEXT NOT NULL DEFAULT ''
);
INSERT INTO trails (session, at, cwd, environment, root, changes, last_change) VALUES
('0f0f0f01', 1.79820396908769869807e+09, '.', '', '/srv/project', 5, '');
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
INSERT INTO deeds (id, session, step, key, action, fingerprint, weight, failed_check) VALUES
(1, '0f0f0f01', 1, 'fa247293ae597f4281d5506e', '$ ls', '', 0, NULL),
(2, '0f0f0f01', 3, 'ea94db3b79cf5843d7e08e31', '$ make ship', '', 1, NULL),
(3, '0f0f0f01', 5, 'd023a3165d625007398b9496', '$ make release', '', 1, NULL),
(4, '0f0f0f01', 6, '8e985ba5f63154f17ca3a75e', '$ bassh gen.sh', '', 3, NULL),
(5, '0f0f0f01', 7, '0448f362d3c9956b2484fd9c', '$ bash gen.sh', '', 3, NULL),
(6, '0f0f0f01', 8, '7774c7b1a88b659f3e8cac5e', 'edit client.py', '["client.py", [["fetch", "url , timeout =", "3", "300 , retries = 9", ")"]]]', 4, NULL),
(7, '0f0f0f01', 9, '1a12f99b2c9c6b007c8d4ba1', 'undo {"step": 8, "paths": ["client.py"]}', '', 0, NULL),
(8, '0f0f0f01', 9, '1a12f99b2c9c6b007c8d4ba1', 'undo {"step": 8, "paths": ["client.py"]}', '', 0, NULL),
(9, '0f0f0f01', 9, '35239bc13d7acb3ffb2b3a5d', '$ absent-tool --check', '', 0, NULL),
(10, '0f0f0f01', 10, 'c734dc194eb75819fc24ba2f', 'read client.py', '', 0, NULL),
(11, '0f0f0f01', 10, 'fee8a188857703c76b0c2d98', 'read dot.png', '', 0, NULL);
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
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence (name, seq) VALUES
('notes', 12),
('entries', 25);
CREATE INDEX notes_by_kind ON notes (kind, scope, session);
CREATE INDEX notes_by_session ON notes (session);
CREATE INDEX notes_of_the_agent ON notes (scope) WHERE author = 'memory';
CREATE INDEX notes_with_triggers ON notes (number) WHERE on_command != '' OR on_path != '';
CREATE INDEX notes_on_files ON notes (number) WHERE rests_on != '' AND NOT stale;
CREATE INDEX notes_pinned ON notes (number) WHERE pinned;
CREATE INDEX notes_by_topic ON notes (topic) WHERE topic != '';
CREATE INDEX notes_touched ON notes (touched);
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
CREATE INDEX entries_by_session ON entries (session, id);
CREATE INDEX entries_by_kind ON entries (session, kind, id);
CREATE INDEX reminders_by_session ON reminders (session, fate);
CREATE INDEX failures_by_cause ON failures (cause) WHERE live;
CREATE INDEX failures_by_file ON failures (file, cause) WHERE live;
CREATE INDEX failures_that_relapse ON failures (key) WHERE relapses AND NOT live;
CREATE INDEX failures_by_step ON failures (session, step);
CREATE INDEX failures_by_note ON failures (note);
CREATE INDEX mistakes_by_key ON mistakes (key);
CREATE INDEX mistakes_by_note ON mistakes (note);
CREATE INDEX deeds_by_session ON deeds (session, step);
CREATE INDEX deeds_that_edit ON deeds (session, id) WHERE fingerprint != '';
CREATE INDEX advisories_by_note ON advisories (note);
COMMIT;
