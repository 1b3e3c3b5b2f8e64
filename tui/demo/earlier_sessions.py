"""The demo's history: the user's messages from earlier sessions, and the rules found in them."""

from contextlib import closing
from pathlib import Path

from remind.core.paths import state_dir
from remind.memory.database import FILE_NAME, Database
from remind.memory.suggestions.messages import Messages
from remind.testing import Turn, call

MESSAGES = (  # One for each session.
    "Add a balance function, and put it in the changelog",
    "You forgot the changelog again. And keep the summary short",
    "Support negative amounts. Changelog entry too, please",
    "Rename payer to payee, and put it in the changelog",
    "Too long. Just tell me what changed",
)
CHANGELOG_RULE = "Add a changelog entry for each change"
SUGGESTIONS_REPLY = Turn(
    call(
        "suggest_rules",
        rules=[
            {
                "text": CHANGELOG_RULE,
                "quotes": [
                    "put it in the changelog",
                    "You forgot the changelog again",
                    "Changelog entry too, please",
                ],
                "on_command": "git commit",
                "unless_changed": "CHANGELOG.md",
            },
            {
                "text": "Keep summaries short",
                "quotes": ["keep the summary short", "Just tell me what changed"],
            },
        ],
    )
)


def store_messages(root: Path) -> None:
    with closing(Database(state_dir(root) / FILE_NAME)) as db, db.transaction():
        for number, text in enumerate(MESSAGES):
            Messages(db).add(f"earlier-{number}", text)
