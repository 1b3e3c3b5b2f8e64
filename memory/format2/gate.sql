-- These stamps now cover only the program, so the old ones would never match. Without a stamp, a
-- failure holds until its command works.
UPDATE failures SET stamp = NULL WHERE cause IN ('flag', 'subcommand');

-- For a failure of one of the machine's programs: a command that shows it, and that names nothing
-- in the project. Such a failure is shared with other repositories. See machine_failures.py.
ALTER TABLE failures ADD COLUMN generic_call TEXT NOT NULL DEFAULT '';

-- The note's advisories are accepted without asking the user.
ALTER TABLE notes ADD COLUMN auto_accept INTEGER NOT NULL DEFAULT 0;
