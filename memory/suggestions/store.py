"""The `suggestions` table: collect evidence for rules, list them, and record the user's answers."""

import json
from dataclasses import asdict, replace

from remind.core.errors import UsageError
from remind.core.text import one_line
from remind.memory.note import Note, NoteScope
from remind.memory.notes import Notes
from remind.memory.suggestions.quotes import mostly_repeats
from remind.memory.suggestions.suggestion import Evidence, Rule, Suggestion, SuggestionStatus
from remind.memory.words import is_similar

MIN_SESSIONS = 2  # A rule with fewer is a candidate: stored, but shown only to the memory model.
# In a long history, many things are said twice by chance. Those only fill up a very short list.
MAX_LISTED = 16
MAX_LISTED_WITH_MIN_SESSIONS = 4


class Suggestions:
    """A repository's suggestions, including candidates and those that the user has answered."""

    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self._db = notes.db

    def stored(self) -> list[Suggestion]:
        """Return every row, oldest first."""
        return self._select("1")

    def waiting(self) -> list[Suggestion]:
        """Return the suggestions that wait for an answer, those with the most sessions first."""
        supported = [
            each
            for each in self._select("status = 'open'")
            if each.source or each.sessions >= MIN_SESSIONS
        ]
        rules = self.existing_rules() if supported else []
        new = [each for each in supported if not _is_among(each.rule.text, rules)]
        return sorted(new, key=lambda each: -each.sessions)

    def shortlist(self) -> list[Suggestion]:
        """Return the waiting suggestions to show now. Each answer makes room for another."""
        return [
            each
            for rank, each in enumerate(self.waiting())
            if each.source
            or rank < (MAX_LISTED if each.sessions > MIN_SESSIONS else MAX_LISTED_WITH_MIN_SESSIONS)
        ]

    def existing_rules(self) -> list[str]:
        """Return the texts of the rules that outlast a session, also those that were deleted."""
        return [note.text for note in self.notes.lasting_rules()]

    def add_evidence(self, found: list[tuple[str, Rule, Evidence]]) -> None:
        """Store one reply's rules. Each comes with the id of the row that it continues, or ""."""
        with self._db.transaction():
            # One quote can hold two instructions, so only rows of earlier replies match by quotes.
            earlier = {each.id: each.quotes for each in self.stored()}
            for id, rule, evidence in found:
                same = self._same_rule(id, rule.text) or next(
                    (self._get(id) for id in earlier if mostly_repeats(evidence, earlier[id])), None
                )
                if same:
                    self._merge(same, evidence)
                else:
                    self._insert(rule, evidence, source="")

    def add_from_memory_file(self, text: str, source: str) -> None:
        """Suggest what the agent `source` has in its own memory, unless it is already known."""
        with self._db.transaction():
            if not (same := self._same_rule("", text)):
                self._insert(Rule(text), {}, source)
            elif not same.source:
                self._db.run("UPDATE suggestions SET source = ? WHERE id = ?", source, same.id)

    def accept(self, id: str, *, scope: NoteScope = "repo", text: str | None = None) -> Note:
        """Make a suggestion a rule of the user's, optionally reworded. Return the new note."""
        with self._db.transaction():
            suggestion = self._unanswered(id)
            rule = suggestion.rule if text is None else replace(suggestion.rule, text=text)
            quote = next(iter(suggestion.quotes), "")
            note = self.notes.add(kind="preference", scope=scope, quote=quote, **asdict(rule))
            self._set_status(id, "accepted")
            return note

    def dismiss(self, id: str) -> None:
        """Drop a suggestion. Its row stays, so that the rule is not suggested again."""
        with self._db.transaction():
            self._set_status(self._unanswered(id).id, "dismissed")

    def reopen(self, id: str, note_id: str = "") -> None:
        """Undo the answer to a suggestion. `note_id` is the note that accepting it added."""
        with self._db.transaction():
            if self.notes.get(note_id):
                # A deletion by the user would keep the rule from being suggested.
                self.notes.remove(note_id, by="memory")
            self._set_status(id, "open")

    def _same_rule(self, id: str, text: str) -> Suggestion | None:
        similar = (each for each in self.stored() if is_similar(each.rule.text, text))
        return self._get(id) or next(similar, None)

    def _get(self, id: str) -> Suggestion | None:
        return next(iter(self._select("id = ?", one_line(id, 40))), None)

    def _unanswered(self, id: str) -> Suggestion:
        suggestion = self._get(id)
        if not suggestion or not (suggestion.source or suggestion.sessions >= MIN_SESSIONS):
            raise UsageError(
                f"There is no suggestion {one_line(id, 40)}. See: remind notes suggestions"
            )
        if suggestion.status != "open":
            raise UsageError(f"Suggestion {suggestion.id} was already {suggestion.status}.")
        return suggestion

    def _insert(self, rule: Rule, evidence: Evidence, source: str) -> None:
        sql = "INSERT INTO suggestions (rule, evidence, source) VALUES (?, ?, ?)"
        self._db.run(sql, json.dumps(asdict(rule)), json.dumps(evidence), source)

    def _merge(self, suggestion: Suggestion, evidence: Evidence) -> None:
        merged = json.dumps(suggestion.evidence | evidence)
        self._db.run("UPDATE suggestions SET evidence = ? WHERE id = ?", merged, suggestion.id)

    def _set_status(self, id: str, status: SuggestionStatus) -> None:
        self._db.run("UPDATE suggestions SET status = ? WHERE id = ?", status, id)

    def _select(self, condition: str, *params: object) -> list[Suggestion]:
        columns = "id, rule, evidence, source, status"
        sql = f"SELECT {columns} FROM suggestions WHERE {condition} ORDER BY number"
        return [
            Suggestion(id, Rule(**json.loads(rule)), json.loads(evidence), source, status)
            for id, rule, evidence, source, status in self._db.rows(sql, *params)
        ]


def _is_among(text: str, rules: list[str]) -> bool:
    return any(is_similar(text, rule) for rule in rules)
