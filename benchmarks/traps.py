"""How often the gate speaks on the study's tasks, beside a gate that wants the very same call."""

import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.fix_variants import guises, is_flagged
from remind.research.study.task import load_tasks


def main() -> None:
    tasks = load_tasks()
    flagged: dict[str, set[str]] = defaultdict(set)
    same_call: dict[str, int] = defaultdict(int)
    for name, task in tasks.items():
        for guise, actions in guises(task).items():
            same_call[guise] += task.wrong.action in actions
            with tempfile.TemporaryDirectory() as scratch:
                if is_flagged(task, actions, Path(scratch)):
                    flagged[guise].add(name)

    print(f"{f'Flagged, of {len(tasks)} tasks':<28}gate  same call  mistaken on")
    for guise, baseline in same_call.items():
        mistakes = tasks.keys() - flagged[guise] if "wrong" in guise else flagged[guise]
        print(f"{guise:<28}{len(flagged[guise]):>4}{baseline:>11}  {' '.join(sorted(mistakes))}")


if __name__ == "__main__":
    main()
