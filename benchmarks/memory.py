"""What the memory agent costs: the size of its requests, the time it adds, and recall.

The models are scripted, so these figures measure remind and say nothing of any model.
"""

import json
import os
import random
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from remind.agent.questions import unattended
from remind.agent.wiring import open_session
from remind.config.load import load
from remind.core.actions import Action, Outcome
from remind.memory.database import Database
from remind.memory.host_session import HostSession
from remind.memory.notes import Notes
from remind.models.connect import acting_model
from remind.testing import ScriptedServer, Turn, bash

STEPS = 200
BLOCKING_STEPS = 20  # Fewer, because each blocking step takes a second.
ACTING_S = 0.1
REVIEW_S = 10 * ACTING_S


def turn(root: Path, steps: int, pace: float, **memory: object) -> tuple[float, list[int]]:
    """Return seconds per step, and each review request's size. `pace` scales the models' delays."""
    with ScriptedServer() as server:
        flags = {"agent.base_url": server.url, "agent.max_steps": steps + 1}
        flags |= {"agent.context_tokens": 10**7}  # A compaction would use up a scripted step.
        flags |= {"sandbox.approve": "all", "memory.budget_share": 0.0}
        settings = load(root, flags | {f"memory.{key}": value for key, value in memory.items()})
        acting_model(settings).sdk()
        step = Turn("Counting again.", bash("seq 1 200000"), delay=pace * ACTING_S)
        server.script(*[step] * steps)
        server.respond_review = Turn(delay=pace * REVIEW_S)
        session = open_session(root, settings, emit=lambda event: None, ask=unattended)
        began = time.perf_counter()
        ended = session.turn("Count to 200,000, again and again.")
        seconds = time.perf_counter() - began
        session.close()
        assert ended.ending == "done", ended
        return seconds / steps, [len(json.dumps(body)) for body in server.review_requests]


def request_sizes(root: Path) -> None:
    _, sent = turn(root, STEPS, 0, schedule="blocking")
    print(f"Review requests over {STEPS} steps of `seq 1 200000`, in characters (limit 24,000)")
    print(f"  step 10: {sent[10]:,}   step {STEPS}: {sent[STEPS]:,}   largest: {max(sent):,}")


def added_time(root: Path) -> None:
    print(f"A step, with replies in {ACTING_S} s and reviews in {REVIEW_S} s")
    alone, _ = turn(root, STEPS, 1, agent=False)
    print(f"  no memory agent {alone * 1000:7.1f} ms")
    for schedule, steps in (("concurrent", STEPS), ("blocking", BLOCKING_STEPS)):
        seconds, sent = turn(root, steps, 1, schedule=schedule)
        print(
            f"  {schedule:<15} {seconds * 1000:7.1f} ms  {seconds / alone - 1:+.1%}  "
            f"({len(sent)} reviews of {steps} steps, largest {max(sent):,} characters)"
        )


def recall(root: Path) -> None:
    """Words follow Zipf's law, so the commonest words of a request are in most notes."""
    rng = random.Random(0)
    vocabulary = [f"word{chr(97 + rank % 26)}{rank}" for rank in range(5_000)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]

    def text(length: int) -> str:
        return " ".join(rng.choices(vocabulary, weights, k=length))

    print("Median time of recall for a 30-word request, and of a step's own work in memory")
    for count in (1_000, 10_000):
        store = root.parent / f"{count}.db"
        with closing(Database(store)) as db, db.transaction():
            notes = Notes(db)
            for _ in range(count):
                notes.add(text(15))
        with HostSession(root, store=store) as memory:
            recalls, steps = [], []
            for number in range(21):
                request, action = text(30), Action.bash(f"cat file{number}.py")
                began = time.perf_counter()
                assert memory.begin_turn(request)
                recalled = time.perf_counter()
                memory.propose(action)
                memory.record(action, Outcome(request * 10, 0))
                recalls.append(recalled - began)
                steps.append(time.perf_counter() - recalled)
        recall_ms, step_ms = (statistics.median(times) * 1000 for times in (recalls, steps))
        print(f"  {count:>6,} notes: recall {recall_ms:.1f} ms, step {step_ms:.1f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(REMIND_HOME=f"{folder}/home", ANTHROPIC_API_KEY="dummy")
        root = Path(folder, "repo").resolve()
        root.mkdir()
        for measure in (recall, request_sizes, added_time):
            measure(root)


if __name__ == "__main__":
    main()
