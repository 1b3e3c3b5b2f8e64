-- The end of a turn as a note's moment, and the conditions that silence a note.
ALTER TABLE notes ADD COLUMN on_finish INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notes ADD COLUMN unless_changed TEXT NOT NULL DEFAULT '';
ALTER TABLE notes ADD COLUMN unless_ran TEXT NOT NULL DEFAULT '';

-- Identifies a note of scope `user` in every store that holds it. See user_store.py.
ALTER TABLE notes ADD COLUMN uid TEXT;
CREATE UNIQUE INDEX notes_by_uid ON notes (uid) WHERE uid NOT NULL;
-- The revision of the user's store from which this store's copies were made.
ALTER TABLE revision ADD COLUMN user_store TEXT NOT NULL DEFAULT '';
