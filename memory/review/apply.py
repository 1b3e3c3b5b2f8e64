"""Apply the memory agent's update to the notes.

The memory agent may change only its own notes, and may create a requirement or a preference (a
"rule") only from the user's words.
"""

import re
from dataclasses import dataclass
from typing import Any, Protocol

from remind.memory import moments, todos
from remind.memory.note import RULE_KINDS, Note
from remind.memory.notes import Notes
from remind.memory.review.answer import NotesUpdate
from remind.memory.review.evidence import Evidence
from remind.memory.words import is_similar, search_terms, word_overlap

Fields = dict[str, Any]

MAX_REPO_NOTES = 1_000  # Counts only the memory agent's notes.
REPO_SCOPE_BY_DEFAULT = ("preference", "environment", "fact", "fix")
TRIGGER_FIELDS = ("on_command", "on_path")
CLAIM_ABOUT_USER = r"(?i)\buser (?:want|ask|prefer|require|say|said)"


class MarkMistake(Protocol):
    """Records a step's action as a mistake. Returns the new note, or None if there is no action."""

    def __call__(self, reason: str, /, *, step: int) -> Note | None: ...


@dataclass(frozen=True)
class NotesEditor:
    """Makes the changes of one review, which read `session` up to `step`."""

    notes: Notes
    evidence: Evidence
    session: str
    step: int
    mark_mistake: MarkMistake

    def apply(self, update: NotesUpdate) -> None:
        """Apply a normalized update in one transaction, skipping changes that are not allowed."""
        with self.notes.db.transaction():
            for note_id in update.get("drop", ()):
                self._drop(note_id)
            for revision in update.get("revise", ()):
                self._revise(revision)
            for addition in update.get("add", ()):
                self._add(addition)
            if "add" in update:
                for note in self.notes.eviction_candidates(MAX_REPO_NOTES):
                    self.notes.remove(note.id, by="memory")

    def _drop(self, note_id: str) -> None:
        note = self._visible_note(note_id)
        if note and _is_editable(note):
            self.notes.remove(note.id, by="memory")

    def _revise(self, revision: Fields) -> None:
        note = self._visible_note(revision["id"])
        if note is None:
            return
        status = revision.get("status", note.status)
        if note.kind == "todo" and status != note.status and _may_set_status(note, status):
            todos.set_status(self.notes, note, status, self.session)
        if not _is_editable(note):
            return

        changes: Fields = {}
        if status != note.status and note.kind != "todo":
            changes["status"] = status
        text = revision.get("text", note.text)
        if text != note.text and self._may_reword(note, text):
            unverified = note.kind != "todo" and not self.evidence.supports(text)
            changes.update(text=text, unverified=unverified, session=self.session, step=self.step)
        if changes:
            self.notes.update(note.id, by="memory", **changes)

    def _may_reword(self, note: Note, text: str) -> bool:
        if note.kind in RULE_KINDS and self.evidence.comes_from_tools(text):
            return False
        duplicate = self._find_duplicate(text)
        return duplicate is None or duplicate.id == note.id

    def _add(self, addition: Fields) -> None:
        text, mistaken_step = addition["text"], addition.get("on_step")
        fields = _new_note_fields(addition, self.evidence)
        if duplicate := self._find_duplicate(text, is_mistake=mistaken_step is not None):
            if not self._is_deleted(duplicate):
                self._merge(duplicate, fields)
                return
            if not self.evidence.user_restated(duplicate.text, duplicate.updated):
                return  # The user deleted this note, and has not asked for it again.

        can_be_mistake = addition["kind"] not in (*RULE_KINDS, "todo")
        if mistaken_step and can_be_mistake and self.mark_mistake(text, step=mistaken_step):
            return  # The gate has written the note.
        self.notes.add(author="memory", session=self.session, step=self.step, **fields)

    def _merge(self, note: Note, duplicate: Fields) -> None:
        """Give an existing note whatever its duplicate adds, such as a trigger or verification."""
        if not _is_editable(note):
            return
        changes = {key: duplicate[key] for key in moments.MOMENT_FIELDS if key in duplicate}
        if not duplicate.get("unverified"):
            changes |= _changes_on_confirmation(note, duplicate)
        if not note.is_open and self.evidence.user_restated(note.text, note.updated):
            changes["status"] = "open"
        if note.kind == "todo" and not note.is_open and "status" not in changes:
            return
        if note.kind == "todo":  # An earlier session's to-do becomes part of this one.
            changes["session"] = self.session
        if any(getattr(note, key) != value for key, value in changes.items()):
            self.notes.update(note.id, by="memory", **changes)

    def _find_duplicate(self, text: str, *, is_mistake: bool = False) -> Note | None:
        """Return the newest note that says the same, preferring one that is not deleted."""
        candidates = self.notes.search_with_deleted(search_terms(text), self.session, limit=20)
        for note in sorted(candidates, key=lambda note: (self._is_deleted(note), -note.updated)):
            # The gate's note for a mistake consists of the action followed by the whole reason.
            same_mistake = (
                is_mistake and note.kind == "failure" and word_overlap(text, note.text) == 1
            )
            if same_mistake or is_similar(text, note.text):
                return note
        return None

    def _visible_note(self, note_id: str) -> Note | None:
        """Return the note, unless it is deleted or is a task note of another session."""
        note = self.notes.get(note_id)
        if note is None:
            return None
        return note if note.scope != "task" or note.session == self.session else None

    def _is_deleted(self, note: Note) -> bool:
        return self.notes.get(note.id) is None


def _new_note_fields(addition: Fields, evidence: Evidence) -> Fields:
    """Return the fields to store for an addition, according to the evidence for it."""
    kind, text = addition["kind"], addition["text"]
    if _is_misattributed_to_user(addition, evidence):
        return {"kind": "fact", "text": text, "scope": "task", "unverified": True}
    if kind == "todo":  # It gets no trigger, which would hold the action that completes it.
        return {"kind": kind, "text": text, "scope": "repo"}

    scope = addition.get("scope", "repo" if kind in REPO_SCOPE_BY_DEFAULT else "task")
    fields: Fields = {"kind": kind, "text": text, "scope": scope, **_select_triggers(addition)}
    if kind in RULE_KINDS:
        fields["quote"] = addition["quote"]
    else:
        fields["unverified"] = not evidence.supports(text)
        fields["rests_on"] = addition.get("rests_on", ())
    return fields


def _is_misattributed_to_user(addition: Fields, evidence: Evidence) -> bool:
    """Return whether the addition claims the user's authority without the user's words."""
    text = addition["text"]
    if addition["kind"] in RULE_KINDS:
        return not evidence.user_said(addition.get("quote", "")) or evidence.comes_from_tools(text)
    return bool(re.search(CLAIM_ABOUT_USER, text)) and evidence.comes_from_tools(text)


def _select_triggers(addition: Fields) -> Fields:
    """Return the valid triggers and conditions.

    Those commands and paths that the text mentions are preferred, because small models fill in
    every field.
    """
    given = addition.keys() - moments.errors(addition).keys()
    valid = {key: addition[key] for key in moments.MOMENT_FIELDS if key in given}
    triggers = {key: valid.pop(key) for key in TRIGGER_FIELDS if key in valid}
    mentioned = {
        key: value for key, value in triggers.items() if word_overlap(value, addition["text"])
    }
    return valid | (mentioned or triggers)


def _changes_on_confirmation(note: Note, verified: Fields) -> Fields:
    """Return the changes to a note when a verified duplicate confirms it."""
    changes: Fields = {"unverified": False}
    if note.stale:
        changes.update(stale=False, rests_on=verified.get("rests_on") or note.rests_on)
    if verified["kind"] == note.kind and verified["scope"] == "repo":
        changes["scope"] = "repo"
    if verified["kind"] in RULE_KINDS and note.kind == "fact":
        changes |= {key: verified[key] for key in ("kind", "scope", "text", "quote")}
    return changes


def _is_editable(note: Note) -> bool:
    """Return whether the memory agent may reword or delete the note."""
    return note.author == "memory" and not note.is_user_owned


def _may_set_status(todo: Note, status: str) -> bool:
    """The memory agent may close the acting model's to-dos, and complete a person's once."""
    if not todo.is_user_owned:
        return todo.author == "memory" or status in ("done", "superseded")
    return status == "done" and todo.updated == todo.created and not todo.pinned
