-- These stamps now cover only the program, so the old ones would never match. Without a stamp, a
-- failure holds until its command works.
UPDATE failures SET stamp = NULL WHERE cause IN ('flag', 'subcommand');
