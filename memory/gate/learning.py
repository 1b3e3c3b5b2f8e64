"""What one outcome teaches: which failures it ends, which it explains, and which it adds."""

import json
import re
import shlex
import time

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.core.actions import Action, Outcome
from remind.core.redact import redact
from remind.core.text import encodable, one_line
from remind.memory.gate import causes, fixes
from remind.memory.gate.causes import CAUSES, KNOWN, Cause
from remind.memory.gate.dependencies import script_of
from remind.memory.gate.diagnosis import Blame, diagnose
from remind.memory.gate.failures import EACH, TURNS, Failure, Failures
from remind.memory.gate.shell_tracker import ShellTracker

HABIT_STREAK = 3
FIX_STEPS = 8  # How long after a failure a success may count as its fix.
MOVERS = ("cd", "source", ".")
PREAMBLE = ("cd", "echo", "export", "set", "mkdir", "source", "")


class Learning:
    """Making one probes the workspace, which may be slow: do it outside a transaction."""

    def __init__(
        self,
        failures: Failures,
        trail: ShellTracker,
        action: Action,
        outcome: Outcome,
        step: int,
        at: float | None,
    ) -> None:
        self.failures, self.trail = failures, trail
        self.outcome, self.step, self.at = outcome, step, at
        self.attempt = trail.attempt(action, ran=True)
        self.blames = diagnose(self.attempt, outcome)
        self.stamps = [self._probe(blame) for blame in self.blames]
        self.ended = outcome.ending == "exited" and outcome.exit_code is not None
        self.explained = any(blame.cause in KNOWN for blame in self.blames)
        self.unexplained = next((b.error for b in self.blames if b.cause is causes.UNCHANGED), "")
        self.lost = any(b.need.call and b.need.call.program in MOVERS for b in self.blames)

    def retire(self, overridden: set[str]) -> None:
        """End the failures of the needs that were met, and keep the step that mended each."""
        for failure in self.failures.find(self._proven()).values():
            if not failure.streak:
                continue
            deleted = failure.note and not self.failures.notes.get(failure.note)
            if failure.live and failure.note in overridden:
                failure = failure._replace(wrong=failure.wrong + 1, relapses=False)
            elif not deleted and (fix := self._mending_step(failure)) and fix != failure.fix:
                failure = failure._replace(fix=fix)
                text = f"{failure.summary.rstrip('.')}. What worked: `{fix}`"
                self.failures.notes.add(
                    text,
                    kind="fix",
                    author="gate",
                    fix=fix,
                    session=failure.session,
                    step=self.step,
                )
            relapses = failure.relapses and failure.cause in causes.INSTALLABLE
            self.failures.save(failure._replace(live=False, streak=0, relapses=relapses))

    def credit(self, advised: list[str]) -> None:
        """Store the action as the fix of each recent or `advised` failure that it gets around."""
        attempt = self.attempt
        if not self.ended or self.explained or not attempt.main:
            return
        recent = self.failures.since(self.trail.session, self.step - FIX_STEPS)
        for failure in {*recent, *self.failures.where(f"note IN {EACH}", json.dumps(advised))}:
            if failure.fix or not failure.live or failure.key in attempt.needs:
                continue
            unchanged = failure not in recent or self.trail.changes()[0] == failure.changes
            succeeded = self.outcome.ok and not self.blames
            if CAUSES[failure.cause] in KNOWN:
                # Tests that got to run and then failed have still got past the cause.
                worked = succeeded or self.outcome.exit_code == 1 and fx.is_test(attempt.main)
            else:
                worked = succeeded and unchanged
            if worked and (fix := fixes.variant(failure, attempt)):
                self.failures.save(failure._replace(fix=fix))

    def lift(self) -> None:
        """End the failures that the action may have mended."""
        effects = {fx.ACTED} | (set() if self._came_to_nothing() else self.attempt.effects)
        anew = {blame.key for blame in self.blames}
        self.failures.lift(effects, probing=bool(self.trail.workspace), but=anew)

    def remember(self) -> list[Failure]:
        known = self.failures.find(blame.key for blame in self.blames)
        found: list[Failure] = []
        for blame, stamp in zip(self.blames, self.stamps, strict=True):
            failure = self._failure(blame, stamp)
            if old := known.get(blame.key):
                failure = self._follow(old, failure, blame)
            self.failures.save(failure, anew=True)
            found += self.failures.find([failure.key]).values()
        return found

    def _came_to_nothing(self) -> bool:
        """Whether the one thing that it set out to do failed. A probe would see what that left."""
        attempt = self.attempt
        acting = [call for call in attempt.every_call if fx.effects(call)]
        traceless = self.explained and fx.WROTE not in attempt.effects
        turned_away = acting == [attempt.main] and bool(self.trail.workspace or traceless)
        return not self.outcome.ok and (attempt.action.is_edit or turned_away)

    def _failure(self, blame: Blame, stamp: str | None) -> Failure:
        key, need, cause, error = blame
        action = one_line(redact(str(self.attempt.action)[:2000]), 300)
        call = redact(shlex.join(need.call.argv))[:1000] if need.call else ""
        place = need.call.place if need.call else self.attempt.place
        texts = (need.name, need.file.lower(), place.cwd, place.environment)
        name, file, cwd, environment = (redact(encodable(text)) for text in texts)
        unprovable = bool(self.trail.workspace) and cause.passing and stamp is None
        return Failure(
            *(key, cause.name, name, file, action, call, cwd, environment, error, stamp),
            *(self.at or time.time(), self.trail.session, self.step, self.trail.changes()[0]),
            live=not unprovable,
        )

    def _follow(self, old: Failure, new: Failure, blame: Blame) -> Failure:
        """`new` with the track record of its need."""
        new = new._replace(wrong=old.wrong, note=old.note)
        if blame.cause not in KNOWN and _gist(old.error) != _gist(new.error):
            return new._replace(streak=1 + min(old.streak, old.wrong))
        if old.live and blame.need.call and self.attempt.expects_failure(blame.need.call):
            new = new._replace(action=old.action, call=old.call)  # This one was only a test of it.
        back = not old.live and old.session != new.session and old.turns <= TURNS
        lasting = new.cause in causes.INSTALLABLE or new.cause == "file" and old.streak > 0
        relapses = old.relapses or back and lasting
        new = new._replace(streak=old.streak + 1, fix=old.fix, relapses=relapses)
        if self._is_habit(blame.cause, old):
            stamp = self._probe(blame._replace(cause=causes.HABIT))
            return new._replace(cause=causes.HABIT.name, stamp=stamp, live=True)
        return new

    def _is_habit(self, cause: Cause, old: Failure) -> bool:
        """Whether it keeps failing alike though things change. Checks may: that is their job."""
        main = self.attempt.main
        # Within one session, a script that is rerun after each edit is a check too.
        edited = not old.live and not (main and script_of(main))
        changed = old.cause == causes.HABIT.name or old.session != self.trail.session or edited
        if cause is causes.SLOW_CHECK:
            return changed and old.streak > 0
        exempt = cause is not causes.UNCHANGED or any(map(fx.is_check, self.attempt.calls))
        return changed and old.streak + 1 >= HABIT_STREAK and not exempt

    def _probe(self, blame: Blame) -> str | None:
        workspace, probe = self.trail.workspace, blame.cause.probe
        if workspace and probe and not self.at:
            return probe(workspace, blame.need, blame.error)
        return None

    def _proven(self) -> set[str]:
        """The needs that the outcome shows to be met."""
        attempt, needs = self.attempt, self.attempt.needs
        if not self.ended or self.explained:
            return {attempt.key} if self.ended else set()
        if self.outcome.ok and not self.blames:
            return {key for key, need in needs.items() if not _may_hide(need.call)} | {attempt.key}
        reached = _surely_started(attempt.calls)
        started = {key for key, need in needs.items() if need.call in reached}
        return (started | {attempt.key}) - {blame.key for blame in self.blames}

    def _mending_step(self, failure: Failure) -> str:
        count, last_change = self.trail.changes()
        if failure.session != self.trail.session:
            return ""
        call = self.attempt.needs[failure.key].call
        if self.attempt.effects_before(call) & {failure.file, fx.INSTALLED}:
            return fixes.variant(failure, self.attempt)
        changes = count - failure.changes
        return fixes.step(failure, last_change, alone=changes == 1) if changes else ""


def _may_hide(call: SimpleCommand | None) -> bool:
    """Whether a command can succeed without this call's having run, or having been heard."""
    return bool(call and (call.optional or ("2>", "/dev/null") in call.redirects))


def _surely_started(calls: list[SimpleCommand]) -> list[SimpleCommand]:
    stops = (i + 1 for i, c in enumerate(calls) if c.then == "&&" and c.program not in PREAMBLE)
    return [call for call in calls[: next(stops, None)] if not _may_hide(call)]


def _gist(error: str) -> str:
    return re.sub(r"0x\w+|\d+", "0", error)
