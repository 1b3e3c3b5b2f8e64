"""`remind replay`: report the advisories that the gate would have given in a history."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from remind.core.redact import redact
from remind.core.text import one_line, plural
from remind.memory.advice import Advisory
from remind.memory.gate.history import RecordedStep, ReplayedStep, replay_history

MAX_LISTED = 10
Grade = Literal["right", "wrong", "failed otherwise", "outcome unknown"]


class GradedAdvisory(NamedTuple):
    """An advisory, graded by what happened when its action ran."""

    recorded: RecordedStep
    advisory: Advisory
    grade: Grade


@dataclass
class ReplayReport:
    """The totals of a replay. `repeats` and `summaries` are indexed by failure key."""

    failed_actions: int = 0
    advisories: list[GradedAdvisory] = field(default_factory=list)
    repeats: Counter[str] = field(default_factory=Counter)
    summaries: dict[str, str] = field(default_factory=dict)

    def lines(self, *, list_all: bool) -> Iterator[str]:
        """Yield the report as text. It lists only the latest advisories unless `list_all`."""
        count = len(self.advisories)
        given = "1 advisory" if count == 1 else f"{count:,} advisories"
        yield f"{plural(self.failed_actions, 'action')} failed. The gate would have given {given}."
        if count:
            grades = Counter(graded.grade for graded in self.advisories).most_common()
            shares = (f"{grade} {n:,} ({n / count:.0%})" for grade, n in grades)
            yield f"Results: {', '.join(shares)}."
            yield from self._advisory_lines(list_all)
        if self.repeats:
            yield "\nThe most frequently repeated failures:"
        for key, repeats in self.repeats.most_common(MAX_LISTED):
            yield f"  {repeats + 1:>3}×  {one_line(self.summaries[key], 150)}"

    def _advisory_lines(self, list_all: bool) -> Iterator[str]:
        listed = self.advisories if list_all else self.advisories[-MAX_LISTED:]
        if len(listed) == len(self.advisories):
            yield "\nAdvisories:"
        else:
            yield f"\nThe last {MAX_LISTED} advisories (--all lists every one):"
        for recorded, advisory, grade in listed:
            when = datetime.fromtimestamp(recorded.at)
            action = one_line(redact(str(recorded.action)), 60)
            yield f"  {when:%Y-%m-%d %H:%M}  {action}  [{grade}]"
            yield f"    {one_line(f'{advisory.error} — {advisory.why}', 150)}"
            if advisory.fix:
                yield f"    What worked: {one_line(advisory.fix, 150)}"


def replay(actions: Iterable[tuple[int, RecordedStep]]) -> ReplayReport:
    """Run the actions through an empty gate that sees only actions and their outputs."""
    report = ReplayReport()
    for replayed in replay_history(actions):
        recorded, advisory, failures = replayed
        if failures:
            report.failed_actions += 1
        for failure in failures:
            if failure.is_repeat:
                report.repeats[failure.key] += 1
                report.summaries[failure.key] = failure.summary
        if advisory:
            report.advisories.append(GradedAdvisory(recorded, advisory, _grade(advisory, replayed)))
    return report


def _grade(advisory: Advisory, replayed: ReplayedStep) -> Grade:
    recorded, _, failures = replayed
    if any(failure.note_id == advisory.id and failure.is_repeat for failure in failures):
        return "right"
    if failures or not recorded.outcome.ok:
        return "failed otherwise"
    if recorded.outcome.exit_code is None or recorded.action.is_edit:
        return "outcome unknown"
    return "wrong"
