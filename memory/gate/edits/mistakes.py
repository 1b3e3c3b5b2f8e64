"""Records mistakes and recognises their repeats.

A mistake is an action, usually an edit, that was wrong although it gave no error. The user or the
memory agent can mark one, and the gate infers one when an edit is reverted after a failed check.
"""

import re
from dataclasses import replace

from remind.bash import effects as fx
from remind.core.redact import redact
from remind.core.text import one_line
from remind.memory.gate.dependencies import runs_code
from remind.memory.gate.edits.attempts import is_attempt
from remind.memory.gate.edits.blame import BlamePriority, blame_priority
from remind.memory.gate.edits.fingerprints import Fingerprint, fingerprint
from remind.memory.gate.edits.store import ActionLog, ActionSummary, Mistake, MistakeStore
from remind.memory.gate.parsed_action import ParsedAction
from remind.memory.gate.shell_tracker import ShellTracker
from remind.memory.note import Note, NoteAuthor
from remind.memory.notes import Notes

DEBUG_STATEMENT = (
    r"\b(print|console|breakpoint|debugger|pdb|dbg|Print\w*|e?println|log|logger|logging)\b"
)
MAX_REDACTED = 2000  # Characters of an action to redact. Labels show far fewer.


class Mistakes:
    """One session's view of the repository's mistakes."""

    def __init__(self, notes: Notes, tracker: ShellTracker) -> None:
        self._notes, self._tracker = notes, tracker
        self._log = ActionLog(tracker.db, tracker.session)
        self._store = MistakeStore(tracker.db)

    def new_turn(self) -> None:
        """Discard the fingerprints of proposed edits that never ran."""
        self._log.clear_pending()

    def prepare(self, parsed: ParsedAction) -> Fingerprint | None:
        """Fingerprint a proposed edit before it changes the file, and save that for `record`."""
        edit = fingerprint(parsed, self._tracker.read_for_storing)
        if edit:
            self._log.add_pending(_summary(parsed, edit))
        return edit

    def repeated_by(self, parsed: ParsedAction, edit: Fingerprint | None) -> list[Mistake]:
        """Return the mistakes that the action would repeat. `edit` comes from `prepare`."""
        return self._store.repeated_by(parsed.key, edit)

    def record(
        self,
        parsed: ParsedAction,
        step: int,
        *,
        ok: bool,
        error: str,
        by_user: bool,
        unchanged: str,
    ) -> None:
        """Log an action that ran, and relate it to earlier edits if it is a revert or a check.

        `error` is set if no known cause explains the failure, so that an edit may be to blame.
        `unchanged` is the action's output if it had failed with that error before.
        """
        prepared = self._log.pop_pending(parsed.key)
        applied = ok or bool(parsed.commands)  # A shell command that failed may still have written.
        edit = (prepared or self._fingerprint_afterwards(parsed)) if applied else None
        is_revert = ok and self._record_reverts(parsed, edit)
        priority = blame_priority(parsed) if applied and not by_user else BlamePriority.NONE
        self._log.add(_summary(parsed, edit), step, priority, is_revert=is_revert)

        main = parsed.main_command
        if main and error and (fx.is_check(main) or runs_code(main)):
            self._record_failed_check(parsed, error, unchanged)
        elif main and ok and fx.is_check(main):
            self._record_passed_check(parsed)

    def mark_refused(
        self, parsed: ParsedAction, reason: str, author: NoteAuthor, step: int | None
    ) -> Note:
        """Record as a mistake an action that was rejected before it could run."""
        action = _summary(parsed, fingerprint(parsed, self._tracker.read_for_storing))
        return self._add([action], reason, author, step, refused=True)

    def mark_step(self, step: int | None, reason: str, author: NoteAuthor) -> Note | None:
        """Record as a mistake what `step` did, or the last edit if `step` is None.

        Return the new note, or None if there is no action to blame.
        """
        actions = self._log.last_edit() if step is None else self._log.blamed_in_step(step)
        return self._add(actions, reason, author, step) if actions else None

    def clear_disproved(self, note_ids: list[str]) -> None:
        """Delete the mistakes among these notes, after an overriding action has succeeded.

        Pinned notes are kept, and so are wrong edits that had already been applied once.
        """
        for note_id in note_ids:
            note = self._notes.get(note_id)
            if note and not note.pinned and self._store.is_disproved_by_success(note_id):
                self._notes.remove(note_id, by="gate")

    def _add(
        self,
        actions: list[ActionSummary],
        reason: str,
        author: NoteAuthor,
        step: int | None,
        *,
        refused: bool = False,
    ) -> Note:
        text = f"{one_line(actions[0].label, 100)} was a mistake: {reason.strip()}"
        note = self._notes.add(
            one_line(redact(text.removesuffix(": ")), 600),
            kind="failure",
            author=author,
            session=self._tracker.session,
            step=step,
        )
        for action in actions:
            self._store.add(action, note.id, refused=refused)
        return note

    def _fingerprint_afterwards(self, parsed: ParsedAction) -> Fingerprint | None:
        """Fingerprint an edit that ran without `prepare`. A real file has changed by now."""
        read = None if self._tracker.workspace else self._tracker.read_for_storing
        edit = fingerprint(parsed, read)
        return edit.as_stored() if edit else None

    def _record_failed_check(self, check: ParsedAction, error: str, unchanged: str) -> None:
        """Attribute the error to the new edits that may have caused it, or were meant to fix it."""
        command = one_line(redact(check.action.command[:MAX_REDACTED]), 60)
        for edit in self._log.recent_edits():
            if edit.failed_check is None:
                is_blamed = not unchanged or is_attempt(edit.fingerprint, error, unchanged)
                self._log.set_failed_check(
                    edit, f"`{command}` failed: {error}" if is_blamed else ""
                )

    def _record_passed_check(self, check: ParsedAction) -> None:
        """Clear all recent edits, and delete the inferred mistakes that the new ones repeated."""
        for edit in self._log.recent_edits():
            if edit.failed_check != "":
                self._log.set_failed_check(edit, "")
            if edit.failed_check is None:
                for mistake in self.repeated_by(check, edit.fingerprint):
                    note = self._notes.get(mistake.note_id)
                    if note and note.author == "gate":
                        self._notes.remove(note.id, by="gate")

    def _record_reverts(self, parsed: ParsedAction, change: Fingerprint | None) -> bool:
        """Mark the edits that failed a check and that `parsed` reverts. Return whether any did."""
        if not change and fx.UNNAMED_FILES_WRITTEN not in parsed.effects:
            return False
        reverted = [
            edit
            for edit in self._log.recent_edits()
            if edit.failed_check and _reverts(parsed, change, edit.fingerprint)
        ]
        for edit in reverted:
            self._log.set_failed_check(edit, "")
            if _only_adds_debugging(edit.fingerprint) or self.repeated_by(parsed, edit.fingerprint):
                continue
            reason = f"{edit.fingerprint.hunks[0]} was reverted after {edit.failed_check}"
            self._add([edit.summary], reason, "gate", edit.step)
        return bool(reverted)


def _reverts(parsed: ParsedAction, change: Fingerprint | None, earlier: Fingerprint) -> bool:
    if change and change.repeats(earlier.inverse()):
        return True
    return _discards_changes(parsed, earlier.path)


def _discards_changes(parsed: ParsedAction, path: str) -> bool:
    """Return whether the action has git discard the changes to `path`. A stash does not count."""
    for call in parsed.commands:
        subcommand = fx.git_subcommand(call)
        if subcommand == "reset" and "--hard" in call.words:
            return True
        if subcommand in ("checkout", "restore") and "--staged" not in call.words:
            targets = [call.context.resolve(operand) for operand in call.operands[1:]]
            if any(target == "." or f"{path}/".startswith(f"{target}/") for target in targets):
                return True
    return False


def _only_adds_debugging(edit: Fingerprint) -> bool:
    """Removing debug statements is cleanup, and does not show that adding them was wrong."""
    return all(re.search(DEBUG_STATEMENT, hunk.added) and not hunk.removed for hunk in edit.hunks)


def _summary(parsed: ParsedAction, edit: Fingerprint | None) -> ActionSummary:
    action = parsed.action
    if action.is_edit:
        action = replace(action, input={"path": parsed.context.resolve(action.path)})
    label = one_line(redact(str(action)[:MAX_REDACTED]), 200)
    return ActionSummary(parsed.key, label, edit.as_stored() if edit else None)
