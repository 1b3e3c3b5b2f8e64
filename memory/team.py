"""Mirror the team's notes from `.remind/notes.toml` into the store while the file is trusted."""

import hashlib
from pathlib import Path
from typing import Any

from remind.memory.gate.keys import serialise
from remind.memory.notes import Notes

TEAM_NOTES_FILE = Path(".remind/notes.toml")
# A team note that the user changed is kept under this unused session id while the file lacks the
# note or is untrusted, so that the change is restored if the note returns.
HIDDEN_SESSION = "lapsed"
# A stored format: a note's topic is a hash of these fields in this order. The optional fields join
# the hash only where they are set, because topics of format 1 lack them.
TOPIC_FIELDS = (
    "kind", "text", "scope", "status", "author", "quote", "fix", "on_command", "on_path",
    "rests_on", "pinned", "muted", "stale", "unverified",
)  # fmt: skip
OPTIONAL_TOPIC_FIELDS = ("on_finish", "unless_changed", "unless_ran")


def sync(notes: Notes, root: Path) -> None:
    """Make the store's team notes match the file. The user's changes to those notes are kept."""
    wanted = _trusted_notes(root) if (root / TEAM_NOTES_FILE).is_file() else {}
    active = {note.topic: note for note in notes.from_team_file() if note.session != HIDDEN_SESSION}
    obsolete = [
        note for topic, note in active.items() if topic not in wanted and note.author == "team"
    ]
    missing = [topic for topic in wanted if topic not in active]
    if not obsolete and not missing:
        return
    with notes.db.transaction():
        for note in filter(None, (notes.get(note.id) for note in obsolete)):
            if note.touched:
                notes.update(
                    note.id, by="team", scope="task", session=HIDDEN_SESSION, updated=note.updated
                )
            else:
                notes.remove(note.id, by="team")
        for topic in missing:
            if not (known := notes.with_topic(topic)):
                notes.add(**wanted[topic], topic=topic)
            elif old := notes.get(known.id):
                notes.update(old.id, by="team", scope="repo", session="", updated=old.updated)


def _trusted_notes(root: Path) -> dict[str, dict[str, Any]]:
    """Return the fields of the file's notes by topic, or nothing if the file is not trusted."""
    from remind.config import trust
    from remind.memory import notes_toml

    text = trust.content(root / TEAM_NOTES_FILE)
    if not trust.is_trusted(root, root / TEAM_NOTES_FILE, text):
        return {}
    by_topic = {}
    for fields in notes_toml.loads(text, TEAM_NOTES_FILE):
        del fields["id"]
        fields.update(author="team", scope="repo")
        by_topic[_topic(fields)] = fields
    return by_topic


def _topic(fields: dict[str, Any]) -> str:
    names = (*TOPIC_FIELDS, *(name for name in OPTIONAL_TOPIC_FIELDS if fields[name]))
    content = serialise({name: fields[name] for name in names} | {"created": 0})
    return f"team {hashlib.sha256(content.encode()).hexdigest()[:16]}"
