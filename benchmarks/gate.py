"""How long the gate takes to check an action, with an empty store and with 100,000 failures."""

import random
import statistics
import tempfile
import time
from pathlib import Path

from remind.core.actions import Action, Outcome
from remind.memory.database import Database
from remind.memory.gate.failures import Failure
from remind.memory.gate.gate import Gate
from remind.memory.notes import Notes

FAILURES = 100_000
RECORDED = 1_000
CHECKS = 5_000
# Failing commands and their errors. Each value of `n` gives a distinct failure.
FAILING = (
    ("tool{n} --check src", "bash: tool{n}: command not found"),
    ("make ship{n}", "make: *** No rule to make target 'ship{n}'.  Stop."),
    ("python -m plugin{n}", "python: No module named plugin{n}"),
    ("git log --flag{n}", "fatal: unrecognized argument: --flag{n}"),
)
OTHERS = (
    "cd app && uv run pytest -q tests/test_{n}.py 2>&1 | tail -20",
    "grep -rn 'def handle_{n}' src | head",
    "git add -A && git commit -m 'Change {n}' && git status --short",
    "python - <<'PY'\nimport json, sys\nprint(json.load(open('data{n}.json')))\nPY",
    "sed -n '1,{n}p' src/main.rs",
    "npm run build -- --mode m{n}",
)


def fill(db: Database, notes: Notes, failures: int) -> None:
    """Record some failures, and copy them under other keys, each with a note of its own."""
    with db.transaction():
        for n in range(min(failures, RECORDED)):
            command, error = (text.format(n=n) for text in FAILING[n % len(FAILING)])
            Gate(db, notes, None, f"old{n}").record(Action.bash(command), Outcome(error, 2), 1)
        note = "kind, scope, text, author, created, updated"
        failure = ", ".join(Failure._fields[1:-1])
        for first in range(RECORDED, failures, RECORDED):
            db.run(f"INSERT INTO notes ({note}) SELECT {note} FROM notes LIMIT ?", RECORDED)
            db.run(
                f"INSERT INTO failures SELECT lower(hex(randomblob(12))), {failure}, "
                "'n' || (? + row_number() OVER ()) FROM (SELECT * FROM failures LIMIT ?)",
                *(first, RECORDED),
            )


def measure(failures: int) -> dict[str, list[float]]:
    """Milliseconds of CPU time for each check. The gate has no workspace to inspect."""
    pick = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        db = Database(Path(folder) / "store.db")
        notes = Notes(db)
        fill(db, notes, failures)
        assert db.rows("SELECT count(*) FROM failures WHERE live")[0][0] == failures
        times: dict[str, list[float]] = {"all": [], "advised": []}
        for step in range(-100, CHECKS):  # The first hundred compile the patterns.
            gate = Gate(db, notes, None, f"new{step // 100}")
            n = pick.randrange(RECORDED)
            command = pick.choice(OTHERS) if step % 5 else FAILING[n % len(FAILING)][0]
            action = Action.bash(command.format(n=n))
            began = time.process_time()
            advice = gate.check(action, step)
            took = 1000 * (time.process_time() - began)
            if step >= 0:
                times["all"].append(took)
                if advice.advisory:
                    times["advised"].append(took)
        db.close()
    return times


def main() -> None:
    for failures in (0, FAILURES):
        for group, times in measure(failures).items():
            if times:
                cuts = statistics.quantiles(times, n=100)
                print(
                    f"{failures:>7,} failures, {group} {len(times):,} checks: "
                    f"median {cuts[49]:.2f} ms, 99th percentile {cuts[98]:.2f} ms"
                )


if __name__ == "__main__":
    main()
