"""Count the fixes that the gate flags on the study's tasks, against an exact-match baseline."""

import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.fix_variants import fix_variants, is_flagged
from remind.research.study.task import load_tasks


def main() -> None:
    tasks = load_tasks()
    flagged: dict[str, set[str]] = defaultdict(set)
    same_call: dict[str, int] = defaultdict(int)
    for name, task in tasks.items():
        for variant, actions in fix_variants(task).items():
            same_call[variant] += task.wrong.action in actions
            with tempfile.TemporaryDirectory() as scratch:
                if is_flagged(task, actions, Path(scratch)):
                    flagged[variant].add(name)

    print(f"{f'Flagged, of {len(tasks)} tasks':<28}gate  same call  mistaken on")
    for variant, baseline in same_call.items():
        mistakes = tasks.keys() - flagged[variant] if "wrong" in variant else flagged[variant]
        print(
            f"{variant:<28}{len(flagged[variant]):>4}{baseline:>11}  {' '.join(sorted(mistakes))}"
        )


if __name__ == "__main__":
    main()
