"""Actions that run cleanly and are wrong: edits above all."""

import posixpath
import re
import sqlite3
from typing import TYPE_CHECKING

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.core.redact import redact
from remind.core.text import one_line
from remind.memory.gate.dependencies import runs_code
from remind.memory.gate.keys import digest
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.shell_tracker import ShellTracker
from remind.memory.note import Author, Note
from remind.memory.notes import Notes

if TYPE_CHECKING:
    from remind.memory.gate.fingerprints import Fingerprint

RECENT_EDITS = 20
# The weights of deeds. When a step is called a mistake, its weightiest deeds are the ones meant.
BLAMELESS, CHECKS, ACTS, MAY_WRITE, WRITES = range(5)
# Taking these out again is tidying up, not admitting a mistake.
DEBUGGING = r"\b(print|console|breakpoint|debugger|pdb|dbg|Print\w*|e?println|log|logger|logging)\b"


class Mistakes:
    def __init__(self, notes: Notes, trail: ShellTracker) -> None:
        self.db, self.notes, self.trail = trail.db, notes, trail

    def propose(self, attempt: ParsedAction) -> "Fingerprint | None":
        """Fingerprint an edit while the file is still as it was, and keep that for when it ran."""
        found = _fingerprint(attempt, self.trail)
        if found:
            with self.db.transaction():
                self._take_proposal(attempt)
                self._insert(attempt, None, found.dumps())
        return found

    def withdraw(self) -> None:
        """Drop what was kept of proposals that did not run."""
        self.db.run("DELETE FROM deeds WHERE session = ? AND step IS NULL", self.trail.session)

    def repeated(self, attempt: ParsedAction, edit: "Fingerprint | None") -> list[tuple[str, str]]:
        """The note and the earlier action of each mistake that `attempt` would make again."""
        keys = (attempt.key, _file_key(edit.path) if edit else "")
        rows = self.db.rows("SELECT * FROM mistakes WHERE key IN (?, ?) ORDER BY rowid DESC", *keys)
        return [
            (row["note"], row["action"])
            for row in rows
            if not row["fingerprint"] or edit and edit.repeats(_load(row["fingerprint"]))
        ]

    def record(
        self, attempt: ParsedAction, step: int, *, ok: bool, error: str, by_user: bool
    ) -> None:
        """Keep what a step did, and notice an edit that is taken back after its check failed."""
        stored = self._take_proposal(attempt)
        applied = ok or bool(attempt.calls)
        if not stored and applied:
            # With a workspace the file is already changed, so only the action itself can tell.
            found = _fingerprint(attempt, None if self.trail.workspace else self.trail)
            stored = found.dumps() if found else ""
        reverted = (
            ok and bool(stored or fx.SWAPPED in attempt.effects) and self._reverts(attempt, stored)
        )
        weight = _weight(attempt) if applied and not by_user else BLAMELESS
        self._insert(attempt, step, stored if applied else "", weight, "" if reverted else None)
        main = attempt.main
        if main and (ok or error) and (fx.is_check(main) or error and runs_code(main)):
            command = one_line(redact(attempt.action.command[:2000]), 60)
            self._checked(attempt, error and f"`{command}` failed: {error}")

    def condemn(
        self, why: str, author: Author, step: int | None, attempt: ParsedAction | None
    ) -> Note | None:
        """Make a mistake of a refused `attempt`, or of what that step did, or of the last edit."""
        if attempt:
            found = _fingerprint(attempt, self.trail)
            deeds = [(attempt.key, _label(attempt), found.dumps() if found else "")]
        else:
            deeds = [_deed(row) for row in self._culprits(step)]
        return self._add(why, author, step, deeds, refused=bool(attempt)) if deeds else None

    def pardon(self, notes: list[str]) -> None:
        """The user let it run and it worked, which is news unless it is an edit that ran before."""
        for note in filter(None, map(self.notes.get, notes)):
            sql = "SELECT 1 FROM mistakes WHERE note = ? AND (refused OR fingerprint = '')"
            if self.db.rows(sql, note.id) and not note.pinned:
                self.notes.remove(note.id, by="gate")

    def _culprits(self, step: int | None) -> list[sqlite3.Row]:
        sql = "SELECT * FROM deeds WHERE session = ? AND {} ORDER BY weight DESC, id DESC"
        if step is None:
            return self.db.rows(
                sql.format("weight >= ?") + " LIMIT 1", self.trail.session, MAY_WRITE
            )
        rows = self.db.rows(sql.format("step = ? AND weight"), self.trail.session, step)
        return [row for row in reversed(rows) if row["weight"] == WRITES] or rows[:1]

    def _add(
        self,
        why: str,
        author: Author,
        step: int | None,
        deeds: list[tuple[str, str, str]],
        *,
        refused: bool = False,
    ) -> Note:
        text = f"{one_line(deeds[0][1], 100)} was a mistake: {why.strip()}".removesuffix(": ")
        note = self.notes.add(
            one_line(redact(text), 600),
            kind="failure",
            author=author,
            session=self.trail.session,
            step=step,
        )
        for key, action, stored in deeds:
            key = _file_key(_load(stored).path) if stored else key
            row = (key, stored, action, refused, note.id)
            self.db.run("INSERT INTO mistakes VALUES (?, ?, ?, ?, ?)", *row)
        return note

    def _checked(self, attempt: ParsedAction, failed: str) -> None:
        """A check judges the edits since the last one; if it passes, it clears the earlier too."""
        for row in self._edits():
            if row["failed_check"] is None or row["failed_check"] and not failed:
                self.db.run("UPDATE deeds SET failed_check = ? WHERE id = ?", failed, row["id"])
            if row["failed_check"] is None and not failed:
                for note_id, _ in self.repeated(attempt, _load(row["fingerprint"])):
                    note = self.notes.get(note_id)
                    if note and note.author == "gate":  # It was a guess, and has proved wrong.
                        self.notes.remove(note_id, by="gate")

    def _reverts(self, attempt: ParsedAction, stored: str) -> bool:
        """Whether `attempt` takes back an edit whose check failed. That edit is then a mistake."""
        found = False
        for row in self._edits():
            if not row["failed_check"]:
                continue
            edit = _load(row["fingerprint"])
            undone = _load(stored).repeats(edit.inverse()) if stored else False
            if undone or _restores(attempt, edit.path):
                found = True
                self.db.run("UPDATE deeds SET failed_check = '' WHERE id = ?", row["id"])
                debugging = all(re.search(DEBUGGING, h.added) and not h.removed for h in edit.hunks)
                if not debugging and not self.repeated(attempt, edit):
                    why = f"{edit.hunks[0]} was reverted after {row['failed_check']}"
                    self._add(why, "gate", row["step"], [_deed(row)])
        return found

    def _edits(self) -> list[sqlite3.Row]:
        sql = "SELECT * FROM deeds WHERE session = ? AND fingerprint != '' AND step IS NOT NULL"
        return self.db.rows(f"{sql} ORDER BY id DESC LIMIT ?", self.trail.session, RECENT_EDITS)

    def _take_proposal(self, attempt: ParsedAction) -> str:
        where = ("WHERE session = ? AND step IS NULL AND key = ?", self.trail.session, attempt.key)
        rows = self.db.rows(f"SELECT fingerprint FROM deeds {where[0]}", *where[1:])
        if rows:
            self.db.run(f"DELETE FROM deeds {where[0]}", *where[1:])
        return str(rows[0][0]) if rows else ""

    def _insert(
        self,
        attempt: ParsedAction,
        step: int | None,
        stored: str,
        weight: int = BLAMELESS,
        failed_check: str | None = None,
    ) -> None:
        deed = (
            self.trail.session,
            step,
            attempt.key,
            _label(attempt),
            stored,
            weight,
            failed_check,
        )
        self.db.run("INSERT INTO deeds VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *deed)


def _load(stored: str) -> "Fingerprint":
    from remind.memory.gate.fingerprints import Fingerprint

    return Fingerprint.loads(stored)


def _fingerprint(attempt: ParsedAction, trail: ShellTracker | None) -> "Fingerprint | None":
    if not (attempt.action.is_edit or attempt.drafts):
        return None
    from remind.memory.gate.fingerprints import fingerprint

    return fingerprint(attempt, trail.read_own if trail else None)


def _weight(attempt: ParsedAction) -> int:
    if not attempt.calls:
        return WRITES if attempt.action.is_edit else ACTS if attempt.effects else BLAMELESS
    return max(map(_call_weight, attempt.calls))


def _call_weight(call: SimpleCommand) -> int:
    if fx.is_check(call) and "--fix" not in call.words:  # Even if it writes a log.
        return CHECKS
    effects = fx.effects(call)
    scratch = [call.place.resolve(path).startswith("/tmp/") for path in fx.written(call)]
    if fx.WROTE in effects and not (scratch and all(scratch)):
        return WRITES
    return ACTS if fx.UNSEEN in effects else MAY_WRITE if effects else BLAMELESS


def _restores(attempt: ParsedAction, path: str) -> bool:
    """Whether git is told to throw away the changes to `path`. A stash only sets them aside."""
    for call in attempt.calls:
        verb = fx.git_verb(call)
        if verb == "reset" and "--hard" in call.words:
            return True
        if verb in ("checkout", "restore") and "--staged" not in call.words:
            targets = [call.place.resolve(operand) for operand in call.operands[1:]]
            if any(target == "." or f"{path}/".startswith(f"{target}/") for target in targets):
                return True
    return False


def _deed(row: sqlite3.Row) -> tuple[str, str, str]:
    return row["key"], row["action"], row["fingerprint"]


def _label(attempt: ParsedAction) -> str:
    action = attempt.action
    label = str(action)[:2000]
    if action.is_edit:
        label = f"{action.tool.removesuffix('_file')} {attempt.place.resolve(action.path)}"
    return one_line(redact(label), 200)


def _file_key(path: str) -> str:
    return digest("file", posixpath.basename(path))
