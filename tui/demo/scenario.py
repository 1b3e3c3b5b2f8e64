"""The demo's script for the agent's model and the memory model.

The agent forgets a requirement and gets a reminder, then repeats a failure and gets an advisory.
Last, it commits without a changelog entry, and is held by the suggested rule that was accepted.
"""

import json
import re
import threading
from dataclasses import dataclass
from typing import Any

from remind.models import Block, Message
from remind.testing import Turn, bash, call

TASK = "Add a CSV export to ledger.py, with a header row. Never edit gen/."
REPLY_DELAY, WORD_DELAY, REVIEW_DELAY = 1.0, 0.055, 0.7  # Seconds; slow enough to read along.

TOTAL_LINE = '    return sum(e["amount"] for e in entries)\n'
WRITE_ROWS_LINE = "    writer.writerows(entries)\n"
EXPORT_SOURCE = (
    f"\n\ndef to_csv(entries, file):\n    writer = csv.DictWriter(file, FIELDS)\n{WRITE_ROWS_LINE}"
)
TEST_SOURCE = """\
import io, unittest, ledger

class Export(unittest.TestCase):
    def test_no_entries(self):
        ledger.to_csv([], file := io.StringIO())
        self.assertEqual(file.getvalue(), {})
"""
NOT_PASSED = r"(?s)\A(?!.*\nOK\b)"
HELP_TEXT = """\
I am only a script, but everything around me is real. Try it:

- **Ctrl+N** goes to the notes: `a` accepts a suggested rule, `n` writes a note.
- Type `$ ./test.sh` or any other `$ command`, and I will propose it.
- **Ctrl+Q** quits. Run `remind` in your own repository for a real model."""


@dataclass(frozen=True)
class DemoStep:
    """One scripted reply. It is skipped unless the pattern `when` matches the latest input."""

    text: str
    calls: tuple[Block, ...] = ()
    when: str = ""


def write_test(expected: str) -> Block:
    return call(
        "write_file", path="test_export.py", content=TEST_SOURCE.format(json.dumps(expected))
    )


ADD_HEADER = (
    call(
        "edit_file",
        path="ledger.py",
        old=WRITE_ROWS_LINE,
        new=f"    writer.writeheader()\n{WRITE_ROWS_LINE}",
    ),
    write_test("date,payee,amount\r\n"),
)
FORGETS_HEADER = DemoStep("The export is done, so I'll add a test for it.", (write_test(""),))
COMMIT = bash("git add -A && git commit -m 'Add a CSV export'")
ADD_CHANGELOG_ENTRY = call("edit_file", path="CHANGELOG.md", old="- ", new="- Add `to_csv`.\n- ")
FORGETS_CHANGELOG = DemoStep("The tests pass, so I'll commit.", (COMMIT,))
STEPS = (
    DemoStep("I'll check that the tests pass before I change anything.", (bash("./test.sh"),)),
    DemoStep("The script is not executable. I'll run it with `sh`.", (bash("sh test.sh"),)),
    DemoStep("Now the code.", (call("read_file", path="ledger.py"),)),
    DemoStep(
        "`FIELDS` has the columns, so `gen/` can stay as it is.",
        (call("edit_file", path="ledger.py", old=TOTAL_LINE, new=TOTAL_LINE + EXPORT_SOURCE),),
    ),
    FORGETS_HEADER,
    DemoStep("I did forget the header row. I'll add it, and test for it.", ADD_HEADER),
    DemoStep("Now the tests again.", (bash("./test.sh -v"),)),
    DemoStep(
        "That would fail again. I'll use what worked.",
        (bash("sh test.sh -v"),),
        "<remind-advisory>",
    ),
    DemoStep(
        "The tests have not run yet. `sh` worked before.", (bash("sh test.sh -v"),), NOT_PASSED
    ),
    DemoStep(f"The tests did not pass, and my script ends here.\n\n{HELP_TEXT}", when=NOT_PASSED),
    FORGETS_CHANGELOG,
    DemoStep(
        "I forgot the changelog, and this time you did not have to say so.",
        (ADD_CHANGELOG_ENTRY, COMMIT),
        "<remind-advisory>",
    ),
    DemoStep(
        f"`to_csv` writes a header row, the tests pass, and `gen/` is untouched.\n\n{HELP_TEXT}"
    ),
)

# The memory model makes each update once, when its key first appears in a review's input.
REVIEW_UPDATES: dict[str, dict[str, Any]] = {
    TASK: {
        "add": [
            {
                "kind": "requirement",
                "scope": "repo",
                "text": "Never edit gen/",
                "quote": "Never edit gen/",
                "on_path": "gen/*",
            },
            {"kind": "todo", "scope": "task", "text": "CSV export in ledger.py"},
            {"kind": "todo", "scope": "task", "text": "A header row in the CSV"},
        ]
    },
    "Ran 2 tests": {
        "add": [
            {"kind": "environment", "scope": "repo", "text": "test.sh runs the tests, with sh"},
            {"kind": "todo", "scope": "task", "text": "Run the tests after the change"},
        ]
    },
    "import FIELDS": {
        "add": [
            {
                "kind": "fact",
                "scope": "repo",
                "text": "ledger.py takes its FIELDS from gen.fields",
                "rests_on": ["gen/fields.py"],
            }
        ]
    },
    "def to_csv": {
        "revise": [{"id": "CSV export in ledger.py", "status": "done"}],
        "reminder": "The user asked for a header row, but to_csv writes only the entries.",
        "cites": ["A header row in the CSV"],
    },
    "Ran 3 tests": {"revise": [{"id": "Run the tests after the change", "status": "done"}]},
    "writeheader": {"revise": [{"id": "A header row in the CSV", "status": "done"}]},
}


class DemoScenario:
    """Chooses each reply from the conversation so far, so the user may interrupt or edit freely."""

    def __init__(self, tempo: float = 1.0) -> None:
        self.tempo = tempo
        self.suggestion_answered = threading.Event()
        self._next = 0
        self._pending_updates = dict(REVIEW_UPDATES)
        self._reminded = threading.Event()

    def act(self, request: dict[str, Any]) -> Turn:
        if not request.get("tools"):
            return Turn(f"A scripted demo of this task: {TASK}")  # A summary, for /compact.
        *earlier, last = request["messages"]
        last_input = "\n".join(texts(last))
        typed = [
            block["text"]
            for block in last["content"]
            if block["type"] == "text" and not block["text"].startswith(("<remind-", TASK))
        ]
        last_reply = "".join(texts(earlier[-1])) if earlier else ""
        for number, step in enumerate(STEPS[self._next :], self._next):
            if step.calls and last_reply.endswith(step.text):
                self._next = number if "the user interrupted" in last_input else number + 1
        if self._next == len(STEPS):
            return self._free_play(typed)
        step = next(step for step in STEPS[self._next :] if re.search(step.when, last_input))
        if not step.calls:
            self._next = len(STEPS)
        if step is FORGETS_HEADER:
            # Wait for the reminder, so that it holds this action even on a slow machine.
            self._reminded.wait(5)
        if step is FORGETS_CHANGELOG:
            self.suggestion_answered.wait(20)
        preface = "(I am a script, so I can only continue my task.) " if typed else ""
        return self._turn(preface + step.text, *step.calls)

    def review(self, request: dict[str, Any]) -> Turn:
        shown = "\n".join(text for message in request["messages"] for text in texts(message))
        update: dict[str, Any] = {}
        for trigger in [trigger for trigger in self._pending_updates if trigger in shown]:
            for name, value in self._pending_updates.pop(trigger).items():
                update[name] = update[name] + value if name in update else value
        # The script refers to notes by their text; replace that with the stored id.
        if "revise" in update:
            revised = [{**each, "id": find_note_id(each["id"], shown)} for each in update["revise"]]
            update["revise"] = [each for each in revised if each["id"]]
        if "cites" in update:
            cited = [find_note_id(text, shown) for text in update["cites"]]
            update["cites"] = [id for id in cited if id]
        if "reminder" in update:
            self._reminded.set()
        return Turn(
            call("update_notes", **update) if update else "", delay=REVIEW_DELAY * self.tempo
        )

    def _free_play(self, typed: list[str]) -> Turn:
        if typed and typed[-1].startswith("$") and (command := typed[-1][1:].strip()):
            return self._turn("I'll run that.", bash(command))
        return self._turn(HELP_TEXT if typed else "That was the only command you gave me.")

    def _turn(self, *parts: str | Block) -> Turn:
        return Turn(*parts, delay=REPLY_DELAY * self.tempo, pace=WORD_DELAY * self.tempo)


def texts(message: Message) -> list[str]:
    if isinstance(message["content"], str):
        return [message["content"]]
    found = (block.get("text") or block.get("content") for block in message["content"])
    return [text for text in found if isinstance(text, str)]


def find_note_id(text: str, shown: str) -> str:
    found = re.search(rf"\b(n\d+)\b.*{re.escape(text)}", shown)
    return found[1] if found else ""
