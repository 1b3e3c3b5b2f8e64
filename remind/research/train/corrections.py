"""Rewrite logged reviews to reflect the user's later edits and deletions of notes."""

import re
from dataclasses import replace

from remind.core.text import one_line
from remind.memory.events import Reviewed
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.review.answer import NotesUpdate, normalize
from remind.memory.review.request import escape_tags

NOTE_LINE = r"(?m)^(n\d+) (\[.*?\]) (.*)\n"


class UserCorrections:
    """The user's edits and deletions of the memory agent's notes, read from the store."""

    def __init__(self, notes: Notes) -> None:
        self._changes: list[tuple[Note, Note | None]] = []  # The original and current note.
        self._by_id: dict[str, Note | None] = {}
        for id, written, current in notes.user_corrections():
            self._changes.append((written, current))
            if current != written:
                self._by_id[id] = current

    def apply(self, review: Reviewed, session: str) -> Reviewed:
        """Return `review` with edited notes updated and deleted notes removed.

        A reminder that cites a deleted note is removed too.
        """
        old = review.output
        deleted = {id for id, note in self._by_id.items() if note is None}
        revised = [item for item in old.get("revise", ()) if item["id"] not in deleted]
        new = {
            "add": [self._correct_item(item, session) for item in old.get("add", ())],
            "revise": [self._correct_item(item, session) for item in revised],
            "drop": [id for id in old.get("drop", ()) if id not in deleted],
        }
        output = old | {key: [*filter(None, items)] for key, items in new.items()}
        if deleted.intersection(old.get("cites", ())):
            output["reminder"] = ""
        return replace(review, input=self._correct_input(review.input), output=normalize(output))

    def _correct_item(self, item: NotesUpdate, session: str) -> NotesUpdate | None:
        for written, current in self._changes:
            if _created(item, written) and (written.scope != "task" or written.session == session):
                if current is None:
                    return None
                moved = (
                    {"scope": current.scope}
                    if "scope" in item or current.scope != written.scope
                    else {}
                )
                reworded = {"text": current.text} if current.text != written.text else {}
                return item | {"kind": current.kind} | moved | reworded
        return item

    def _correct_input(self, text: str) -> str:
        def line(found: re.Match[str]) -> str:
            if found[1] not in self._by_id:
                return found[0]
            current = self._by_id[found[1]]
            return (
                f"{found[1]} {found[2]} {escape_tags(one_line(current.text, 400))}\n"
                if current
                else ""
            )

        return re.sub(r"(?s)<notes>.*?</notes>", lambda s: re.sub(NOTE_LINE, line, s[0]), text)


def _created(item: NotesUpdate, note: Note) -> bool:
    """Return whether `item` created `note`. A mistake's note has the action before the text."""
    text = item.get("text")
    return text == note.text or ("on_step" in item and item["text"] in note.text)
