"""The demo's script for both models. The acting one forgets a requirement, then a failure."""

import json
import re
import threading
from dataclasses import dataclass
from typing import Any

from remind.models import Block, Message
from remind.testing import Turn, bash, call

TASK = "Add a CSV export to ledger.py, with a header row. Never edit gen/."
THINK, WORD, REVIEW = 1.0, 0.055, 0.7  # Seconds, at reading pace.

TOTAL = '    return sum(e["amount"] for e in entries)\n'
ROWS = "    writer.writerows(entries)\n"
EXPORT = f"\n\ndef to_csv(entries, file):\n    writer = csv.DictWriter(file, FIELDS)\n{ROWS}"
TEST = """\
import io, unittest, ledger

class Export(unittest.TestCase):
    def test_no_entries(self):
        ledger.to_csv([], file := io.StringIO())
        self.assertEqual(file.getvalue(), {})
"""
PASSED, NOT_PASSED = r"\nOK\b", r"(?s)\A(?!.*\nOK\b)"
PLAY = """\
I am only a script, but everything around me is real. Try it:

- **Ctrl+N** goes to the notes: `n` writes one, `r` shows the reviews.
- Type `$ ./test.sh` or any other `$ command`, and I will propose it.
- **Ctrl+Q** quits. Run `remind` in a repository of yours for a real model."""


@dataclass(frozen=True)
class DemoStep:
    """One reply. It is passed over unless `when` is found in what the model has just heard."""

    says: str
    calls: tuple[Block, ...] = ()
    when: str = ""


def write_test(expected: str) -> Block:
    return call("write_file", path="test_export.py", content=TEST.format(json.dumps(expected)))


ADD_HEADER = (
    call("edit_file", path="ledger.py", old=ROWS, new=f"    writer.writeheader()\n{ROWS}"),
    write_test("date,payee,amount\r\n"),
)
HASTY = DemoStep("The export is done, so I'll add a test for it.", (write_test(""),))
STEPS = (
    DemoStep("I'll check that the tests pass before I change anything.", (bash("./test.sh"),)),
    DemoStep("The script is not executable. I'll run it with `sh`.", (bash("sh test.sh"),)),
    DemoStep("Now the code.", (call("read_file", path="ledger.py"),)),
    DemoStep(
        "`FIELDS` has the columns, so `gen/` can stay as it is.",
        (call("edit_file", path="ledger.py", old=TOTAL, new=TOTAL + EXPORT),),
    ),
    HASTY,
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
    DemoStep(
        f"`to_csv` writes a header row, the tests pass, and `gen/` is untouched.\n\n{PLAY}",
        when=PASSED,
    ),
    DemoStep(f"The tests did not pass, and my script ends here.\n\n{PLAY}"),
)

# What the memory model does, once each, on first seeing these words in a review's input.
CUES: dict[str, dict[str, Any]] = {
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
    """Follows the conversation rather than a count, so it survives whatever the user does."""

    def __init__(self, tempo: float = 1.0) -> None:
        self.tempo = tempo
        self._next = 0
        self._cues = dict(CUES)
        self._reminded = threading.Event()

    def act(self, request: dict[str, Any]) -> Turn:
        if not request.get("tools"):
            return Turn(f"A scripted demo of this task: {TASK}")  # A summary, for /compact.
        *earlier, last = request["messages"]
        heard = "\n".join(texts(last))
        typed = [
            block["text"]
            for block in last["content"]
            if block["type"] == "text" and not block["text"].startswith(("<remind-", TASK))
        ]
        said = "".join(texts(earlier[-1])) if earlier else ""
        for number, beat in enumerate(STEPS[self._next :], self._next):
            if beat.calls and said.endswith(beat.says):
                self._next = number if "the user interrupted" in heard else number + 1
        if self._next == len(STEPS):
            return self._play(typed)
        beat = next(beat for beat in STEPS[self._next :] if re.search(beat.when, heard))
        if not beat.calls:
            self._next = len(STEPS)
        if beat is HASTY:
            self._reminded.wait(5)  # However slow the machine, the reminder is in time to hold it.
        suffix = "(I am a script, so I can only go on with my task.) " if typed else ""
        return self._turn(suffix + beat.says, *beat.calls)

    def review(self, request: dict[str, Any]) -> Turn:
        shown = "\n".join(text for message in request["messages"] for text in texts(message))
        update: dict[str, Any] = {}
        for cue in [cue for cue in self._cues if cue in shown]:
            for name, value in self._cues.pop(cue).items():
                update[name] = update[name] + value if name in update else value
        # The script names a note by its words; the store has given it an id since.
        for name in update.keys() & {"revise", "cites"}:
            update[name] = [
                {**entry, "id": found} if name == "revise" else found
                for entry in update[name]
                if (found := id_of(entry["id"] if name == "revise" else entry, shown))
            ]
        if "reminder" in update:
            self._reminded.set()
        return Turn(call("update_notes", **update) if update else "", delay=REVIEW * self.tempo)

    def _play(self, typed: list[str]) -> Turn:
        if typed and typed[-1].startswith("$") and (command := typed[-1][1:].strip()):
            return self._turn("As you wish.", bash(command))
        return self._turn(PLAY if typed else "That is all I was asked to propose.")

    def _turn(self, *parts: str | Block) -> Turn:
        return Turn(*parts, delay=THINK * self.tempo, pace=WORD * self.tempo)


def texts(message: Message) -> list[str]:
    if isinstance(message["content"], str):
        return [message["content"]]
    found = (block.get("text") or block.get("content") for block in message["content"])
    return [text for text in found if isinstance(text, str)]


def id_of(text: str, shown: str) -> str:
    found = re.search(rf"\b(n\d+)\b.*{re.escape(text)}", shown)
    return found[1] if found else ""
