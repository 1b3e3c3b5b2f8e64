"""The notes that a team commits in `.remind/notes.toml`. They hold while it is trusted."""

import hashlib
from pathlib import Path
from typing import Any

from remind.core.errors import UsageError
from remind.memory.gate.keys import serialise
from remind.memory.notes import Notes

FILE = Path(".remind/notes.toml")
LAPSED = "lapsed"  # A session that nobody has: a note that the user changed waits there unseen.
# A stored format: a note's topic is a hash of these fields in this order. A field that notes gain
# may join the hash only where it differs from its default, or every stored topic would change.
TOPIC_FIELDS = (
    "kind", "text", "scope", "status", "author", "quote", "fix", "on_command", "on_path",
    "rests_on", "pinned", "muted", "stale", "unverified",
)  # fmt: skip


def sync(notes: Notes, root: Path) -> None:
    """Make the store's team notes those of the file. The user's changes to them stay."""
    wanted = _trusted(root) if (root / FILE).is_file() else {}
    have = {note.topic: note for note in notes.from_team_file()}
    held = {topic for topic, note in have.items() if note.session != LAPSED}
    gone = [have[topic] for topic in held - wanted.keys() if have[topic].author == "team"]
    new = [topic for topic in wanted if topic not in held]
    if not gone and not new:
        return
    with notes.db.transaction():
        for note in filter(None, (notes.get(note.id) for note in gone)):
            if note.touched:
                notes.update(note.id, by="team", scope="task", session=LAPSED, updated=note.updated)
            else:
                notes.remove(note.id, by="team")
        for topic in new:
            if not (known := notes.with_topic(topic)):
                notes.add(**wanted[topic], topic=topic)
            elif old := notes.get(known.id):
                notes.update(old.id, by="team", scope="repo", session="", updated=old.updated)


def _trusted(root: Path) -> dict[str, dict[str, Any]]:
    from remind.config import trust
    from remind.memory import notes_toml

    text = trust.content(root / FILE)
    if not trust.is_trusted(root, root / FILE, text):
        return {}
    try:
        found = notes_toml.loads(text)
    except UsageError as error:
        raise UsageError(f"{FILE}: {error}") from None
    wanted = {}
    for fields in found:
        del fields["id"]
        fields.update(author="team", scope="repo")
        wanted[_topic(fields)] = fields
    return wanted


def _topic(fields: dict[str, Any]) -> str:
    content = serialise({name: fields[name] for name in TOPIC_FIELDS} | {"created": 0})
    return f"team {hashlib.sha256(content.encode()).hexdigest()[:16]}"
