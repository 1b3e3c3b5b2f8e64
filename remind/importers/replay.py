"""What the gate would have said in a history, and whether it would have been right."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from remind.core.errors import RemindError
from remind.core.redact import redact
from remind.core.text import one_line, plural
from remind.importers.rehearsal import rehearse, scratch_notes
from remind.importers.transcript import Step
from remind.memory.advice import Advisory
from remind.memory.gate.failures import Failure

SHOWN = 10
RIGHT, WRONG, OTHERWISE, UNKNOWN = "right", "wrong", "failed otherwise", "outcome unknown"


@dataclass
class Report:
    failed: int = 0
    advisories: list[tuple[Step, Advisory, str]] = field(default_factory=list)
    repeats: Counter[str] = field(default_factory=Counter)  # By a failure's key.
    summaries: dict[str, str] = field(default_factory=dict)

    def lines(self, *, every: bool) -> Iterator[str]:
        count = len(self.advisories)
        verdicts = Counter(verdict for _, _, verdict in self.advisories)
        yield f"{plural(self.failed, 'action')} failed. The gate would have spoken {_times(count)}."
        if count:
            shares = (f"{v} {n:,} ({n / count:.0%})" for v, n in verdicts.most_common())
            yield f"Its advisories: {', '.join(shares)}."
            yield "\nAdvisories:" if every or count <= SHOWN else f"\nThe last {SHOWN} (see --all):"
        for step, advisory, verdict in self.advisories[0 if every else -SHOWN :]:
            when = datetime.fromtimestamp(step.at)
            yield f"  {when:%Y-%m-%d %H:%M}  {one_line(redact(str(step.action)), 60)}  [{verdict}]"
            yield f"    {one_line(f'{advisory.error} — {advisory.why}', 150)}"
            if advisory.fix:
                yield f"    What worked: {one_line(advisory.fix, 150)}"
        if self.repeats:
            yield "\nThe commonest repeated failures:"
        for key, repeats in self.repeats.most_common(SHOWN):
            yield f"  {repeats + 1:>3}×  {one_line(self.summaries[key], 150)}"


def replay(steps: Iterable[tuple[int, Step]]) -> Report:
    """The gate starts empty, judges from actions and outputs alone, and never sees ahead."""
    report = Report()
    with scratch_notes() as notes:
        for gate, number, step in rehearse(steps, notes, None):
            advisory = None
            with suppress(RemindError):  # Too slow to match: live, the action would go through.
                advisory = gate.check(step.action, number).advisory
            gate.record(step.action, step.outcome, number)
            failures = gate.failures.since(gate.session, number)
            report.failed += bool(failures)
            for failure in failures:
                if failure.streak > 1:
                    report.repeats[failure.key] += 1
                    report.summaries[failure.key] = failure.summary
            if advisory:
                report.advisories.append((step, advisory, _verdict(advisory, step, failures)))
    return report


def _verdict(advisory: Advisory, step: Step, failures: list[Failure]) -> str:
    if any(failure.note == advisory.id and failure.streak > 1 for failure in failures):
        return RIGHT
    if failures or not step.outcome.ok:
        return OTHERWISE
    return UNKNOWN if step.outcome.exit_code is None or step.action.is_edit else WRONG


def _times(count: int) -> str:
    return "once" if count == 1 else plural(count, "time")
