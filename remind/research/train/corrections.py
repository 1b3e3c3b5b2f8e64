"""Rewriting a review as if the memory agent had written what the user wanted."""

import re
from dataclasses import replace

from remind.core.text import one_line
from remind.memory.events import Reviewed
from remind.memory.note import Note
from remind.memory.notes import Notes
from remind.memory.review.answer import Update, normalize
from remind.memory.review.request import inert

NOTE_LINE = r"(?m)^(n\d+) (\[.*?\]) (.*)\n"


class Corrections:
    """What the user did to the memory agent's notes, as the store still shows it."""

    def __init__(self, notes: Notes) -> None:
        self._changes: list[tuple[Note, Note | None]] = []  # As written, and as it is now.
        self._by_id: dict[str, Note | None] = {}
        for id, written, now in notes.user_corrections():
            self._changes.append((written, now))
            if now != written:
                self._by_id[id] = now

    def apply(self, review: Reviewed, session: str) -> Reviewed:
        """An edited note has its new words; a deleted one is gone, with what rested on it."""
        old = review.output
        deleted = {id for id, note in self._by_id.items() if note is None}
        revised = [item for item in old.get("revise", ()) if item["id"] not in deleted]
        new = {
            "add": [self._item(item, session) for item in old.get("add", ())],
            "revise": [self._item(item, session) for item in revised],
            "drop": [id for id in old.get("drop", ()) if id not in deleted],
        }
        output = old | {key: [*filter(None, items)] for key, items in new.items()}
        if deleted.intersection(old.get("cites", ())):
            output["reminder"] = ""
        return replace(review, input=self._input(review.input), output=normalize(output))

    def _item(self, item: Update, session: str) -> Update | None:
        for written, now in self._changes:
            if _wrote(item, written) and (written.scope == "repo" or written.session == session):
                if now is None:
                    return None
                moved = (
                    {"scope": now.scope} if "scope" in item or now.scope != written.scope else {}
                )
                reworded = {"text": now.text} if now.text != written.text else {}
                return item | {"kind": now.kind} | moved | reworded
        return item

    def _input(self, text: str) -> str:
        def line(found: re.Match[str]) -> str:
            if found[1] not in self._by_id:
                return found[0]
            now = self._by_id[found[1]]
            return f"{found[1]} {found[2]} {inert(one_line(now.text, 400))}\n" if now else ""

        return re.sub(r"(?s)<notes>.*?</notes>", lambda s: re.sub(NOTE_LINE, line, s[0]), text)


def _wrote(item: Update, note: Note) -> bool:
    """The gate puts the action before the reason when it fingerprints a step."""
    text = item.get("text")
    return text == note.text or ("on_step" in item and item["text"] in note.text)
