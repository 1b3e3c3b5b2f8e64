"""Update the stored failures from one outcome: resolve some, find fixes, and add new ones."""

import re
import shlex
import time

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.core.actions import Action, Outcome
from remind.core.redact import redact
from remind.core.text import encodable, one_line
from remind.memory.gate import causes, fixes, probes, program_lessons
from remind.memory.gate.action_result import MAX_OUTPUT_LENGTH
from remind.memory.gate.cause import Repeat
from remind.memory.gate.causes.wrong_launch import LAUNCH
from remind.memory.gate.dependencies import WHOLE_ACTION, Dependency
from remind.memory.gate.diagnosis import Blame, diagnose
from remind.memory.gate.failures import TURNS_PER_FAILURE, Failure, Failures
from remind.memory.gate.shell_tracker import ShellTracker, offerable_fix

FIX_STEPS = 8  # How many steps after a failure a success may still count as its fix.
CONTEXT_PROGRAMS = ("cd", "source", ".")  # These change the shell's directory or environment.
# These are assumed to succeed, so a command that follows them after `&&` has started.
SETUP_PROGRAMS = ("cd", "echo", "export", "set", "mkdir", "source", "")


class Learning:
    """The diagnosis of one outcome, and the updates that follow from it, in the order to call them.

    The constructor probes the workspace, which may be slow, so call it outside a transaction. `at`
    is the time of an action from the past, for which nothing is probed.
    """

    def __init__(
        self,
        failures: Failures,
        tracker: ShellTracker,
        action: Action,
        outcome: Outcome,
        step: int,
        at: float | None,
    ) -> None:
        self.failures, self.tracker = failures, tracker
        self.outcome, self.step, self.at = outcome, step, at
        self.parsed = tracker.parse(action, ran=True)
        self.blames = diagnose(self.parsed, outcome)
        self.blames += self._repeated_lessons()
        self.succeeded = outcome.ok and not self.blames
        self._stamps = [self._probe(blame) for blame in self.blames]
        known = failures.find(blame.key for blame in self.blames).values()
        self._earlier_errors = {failure.error for failure in known if failure.streak}
        self._exited = outcome.ending == "exited" and outcome.exit_code is not None
        self._has_specific_cause = any(blame.cause.is_specific for blame in self.blames)

    @property
    def error_implicating_edits(self) -> str:
        """The error, if it may show that the latest edits were wrong, or else an empty string."""
        return next(
            (blame.error for blame in self.blames if blame.cause.may_show_edits_were_wrong), ""
        )

    @property
    def unchanged_error_output(self) -> str:
        """The output, if the action failed with the same error as last time, or else nothing."""
        is_unchanged = self.error_implicating_edits in self._earlier_errors
        return self.outcome.output[-MAX_OUTPUT_LENGTH:] if is_unchanged else ""

    @property
    def failed_to_change_context(self) -> bool:
        """Whether a `cd` or `source` is to blame, so that the shell's state is as it was."""
        blamed = (blame.dependency.command for blame in self.blames)
        return any(command and command.program in CONTEXT_PROGRAMS for command in blamed)

    def resolve_satisfied(self, overridden: set[str]) -> None:
        """Resolve the failures whose dependencies worked, and note what fixed each.

        `overridden` has the ids of the notes whose advisories this action ran against.
        """
        for failure in self.failures.find(self._satisfied_keys()).values():
            if not failure.streak:
                continue
            deleted_by_user = failure.note and not self.failures.notes.get(failure.note)
            if failure.live and failure.note in overridden:
                failure = failure._replace(wrong=failure.wrong + 1, relapses=False)
            elif not deleted_by_user:
                failure = self._note_fix(failure)
            relapses = failure.relapses and causes.named(failure.cause).installable
            self.failures.save(failure._replace(live=False, streak=0, relapses=relapses))

    def store_workarounds(self, advised: list[str]) -> None:
        """Store the action as the fix of each recent or `advised` failure that it works around."""
        parsed, main = self.parsed, self.parsed.main_command
        if not self._exited or self._has_specific_cause or not main:
            return
        recent = self.failures.since(self.tracker.session, self.step - FIX_STEPS)
        for failure in {*recent, *self.failures.with_notes(advised)}:
            cause = causes.named(failure.cause)
            if (
                not failure.live
                or failure.key in parsed.dependencies
                or not self._got_past(failure)
            ):
                continue
            fix = "" if failure.fix else fixes.replacement_fix(failure, parsed)
            relaunch = cause.may_depend_on_how_it_started and program_lessons.find_relaunch(
                failure, parsed
            )
            # After a change, the change may be the reason for the success.
            may_be_fixed = (fix or relaunch) and not cause.is_specific and failure in recent
            if may_be_fixed and self._has_changed_since(failure):
                continue
            if fix:
                self.failures.save(failure._replace(fix=fix))
            if relaunch:
                self._store_lesson(failure, relaunch)

    def invalidate_affected(self) -> None:
        """Deactivate the failures that the action may have fixed."""
        effects = {fx.ANY_ACTION} | (set() if self._had_no_effect() else self.parsed.effects)
        failed_again = {blame.key for blame in self.blames}
        installs = [command for command in self.parsed.all_commands if fx.is_install(command)]
        can_probe = bool(self.tracker.workspace)
        self.failures.invalidate(effects, installs, can_probe=can_probe, keep=failed_again)

    def store_failures(self) -> list[Failure]:
        """Store a failure for each blamed dependency, and return them as stored."""
        known = self.failures.find(blame.key for blame in self.blames)
        stored: list[Failure] = []
        for blame, stamp in zip(self.blames, self._stamps, strict=True):
            failure = self._new_failure(blame, stamp)
            if previous := known.get(blame.key):
                failure = self._with_history(failure, previous, blame)
            self.failures.save(failure, new_occurrence=True)
            stored += self.failures.find([failure.key]).values()
        return stored

    def _repeated_lessons(self) -> list[Blame]:
        """Return a blame for each stored lesson about a program that this failure bears out."""
        errors = [blame.error for blame in self.blames if blame.cause.may_depend_on_how_it_started]
        launches = {k: each for k, each in self.parsed.dependencies.items() if each.kind == LAUNCH}
        return [
            Blame(key, launches[key], causes.named(lesson.cause), lesson.error)
            for error in errors[:1]
            for key, lesson in self.failures.find(launches).items()
            if program_lessons.is_repeated_by(lesson, error)
        ]

    def _got_past(self, failure: Failure) -> bool:
        """Return whether the action worked, or ran tests where `failure` could not start them."""
        main = self.parsed.main_command
        ran_tests = self.outcome.exit_code == 1 and main is not None and fx.is_test(main)
        if causes.named(failure.cause).is_specific:
            return self.succeeded or ran_tests
        is_load_error = program_lessons.is_load_error
        has_loaded = ran_tests and not any(is_load_error(blame.error) for blame in self.blames)
        return self.succeeded or (has_loaded and is_load_error(failure.error))

    def _has_changed_since(self, failure: Failure) -> bool:
        """Return whether the session has changed anything since this failure of its own."""
        if self.tracker.changes().total == failure.changes:
            return False
        workspace = self.tracker.workspace
        if not (workspace and failure.stamp):
            return True
        # A command that was only assumed to change something, such as `python -c`, may not have.
        dependency = Dependency(WHOLE_ACTION, "", "", command=failure.command)
        return probes.whole_repository(workspace, dependency, failure.error) != failure.stamp

    def _store_lesson(self, failure: Failure, relaunch: SimpleCommand) -> None:
        failed = self.tracker.parse_call(failure)
        lesson = program_lessons.lesson_from(failure, failed, relaunch)
        if lesson is None or not offerable_fix(lesson.fix):
            return
        if known := self.failures.find([lesson.key]).get(lesson.key):
            if program_lessons.is_repeated_by(known, lesson.error):
                return  # The failure has already counted as a repeat of the lesson.
            lesson = lesson._replace(wrong=known.wrong, note=known.note)
        blame = Blame(lesson.key, failed.dependencies[lesson.key], causes.named(lesson.cause), "")
        generic = self._generic_call(blame.dependency) if lesson.generic_call else ""
        self.failures.save(lesson._replace(stamp=self._probe(blame), generic_call=generic))

    def _generic_call(self, dependency: Dependency) -> str:
        """Return the dependency's generic call, if its program is known to be the machine's."""
        workspace = self.tracker.workspace
        if not (workspace and dependency.generic_call):
            return ""
        paths = probes.executable(workspace, dependency)
        is_in_project = any(path.is_relative_to(workspace.root) for path in paths)
        return "" if is_in_project else _storable(dependency.generic_call)

    def _had_no_effect(self) -> bool:
        """Return whether the only part of the action that could change anything failed."""
        parsed = self.parsed
        if self.outcome.ok:
            return False
        if parsed.action.is_edit:
            return True
        effective = [command for command in parsed.all_commands if fx.effects_of(command)]
        # With a workspace, a probe will notice whatever the failed command left behind.
        left_nothing = self._has_specific_cause and fx.FILES_WRITTEN not in parsed.effects
        return effective == [parsed.main_command] and bool(self.tracker.workspace or left_nothing)

    def _new_failure(self, blame: Blame, stamp: str | None) -> Failure:
        key, dependency, cause, error = blame
        command = dependency.command
        context = command.context if command else self.parsed.context
        cannot_be_checked = bool(self.tracker.workspace) and cause.is_transient and stamp is None
        return Failure(
            key=key,
            cause=cause.name,
            name=_storable(dependency.name),
            file=_storable(dependency.file.lower()),
            action=one_line(redact(str(self.parsed.action)[:2000]), 300),
            call=redact(shlex.join(command.argv))[:1000] if command else "",
            cwd=_storable(context.cwd),
            environment=_storable(context.environment),
            error=error,
            stamp=stamp,
            at=self.at or time.time(),
            session=self.tracker.session,
            step=self.step,
            changes=self.tracker.changes().total,
            live=not cannot_be_checked,
            generic_call=self._generic_call(dependency),
        )

    def _with_history(self, new: Failure, previous: Failure, blame: Blame) -> Failure:
        """Return `new` with what it inherits from the previous failure of its dependency."""
        cause, command = blame.cause, blame.dependency.command
        new = new._replace(wrong=previous.wrong, note=previous.note)
        if cause.blames == LAUNCH:  # Keep the example that the fix belongs to.
            renewed = previous._replace(stamp=new.stamp, at=new.at, session=new.session, live=True)
            return renewed._replace(step=new.step, streak=previous.streak + 1)
        if not cause.is_specific and _without_numbers(previous.error) != _without_numbers(
            new.error
        ):
            return new._replace(streak=1 + min(previous.streak, previous.wrong))
        if previous.live and command and self.parsed.expects_failure(command):
            # This action only tested the dependency, so the earlier one is the better example.
            new = new._replace(action=previous.action, call=previous.call)

        repeat = Repeat(self.parsed, previous, in_new_session=previous.session != new.session)
        was_recently_fixed = not previous.live and previous.turns <= TURNS_PER_FAILURE
        # An installed dependency may be missing from the next session even after it has worked.
        can_relapse = cause.installable or (cause.is_specific and previous.streak > 0)
        is_relapse = can_relapse and was_recently_fixed and repeat.in_new_session
        relapses = previous.relapses or is_relapse
        new = new._replace(streak=repeat.streak, fix=previous.fix, relapses=relapses)

        if cause.on_repeat and (successor := cause.on_repeat(repeat)):
            stamp = self._probe(blame._replace(cause=successor))
            return new._replace(cause=successor.name, stamp=stamp, live=True)
        return new

    def _probe(self, blame: Blame) -> str | None:
        workspace, probe = self.tracker.workspace, blame.cause.probe
        if workspace and probe and not self.at:
            return probe(workspace, blame.dependency, blame.error)
        return None

    def _satisfied_keys(self) -> set[str]:
        """Return the keys of the dependencies that the outcome shows to be satisfied."""
        parsed, dependencies = self.parsed, self.parsed.dependencies.items()
        if not self._exited:
            return set()
        if self._has_specific_cause:
            return {parsed.key}
        started = parsed.commands if self.succeeded else _certainly_started(parsed.commands)
        observed = [command for command in started if not parsed.may_fail_silently(command)]
        keys = {
            key
            for key, each in dependencies
            if (each.command in observed if each.command else self.succeeded)
        }
        return (keys | {parsed.key}) - {blame.key for blame in self.blames}

    def _note_fix(self, failure: Failure) -> Failure:
        """Add a note if this session has found a new fix, and return the failure with that fix."""
        fix = self._find_fix(failure)
        if not fix or fix == failure.fix:
            return failure
        text = f"{failure.summary.rstrip('.')}. What worked: `{fix}`"
        self.failures.notes.add(
            text, kind="fix", author="gate", fix=fix, session=failure.session, step=self.step
        )
        return failure._replace(fix=fix)

    def _find_fix(self, failure: Failure) -> str:
        """Return the command that made the failed dependency work, or an empty string."""
        if failure.session != self.tracker.session:
            return ""
        command = self.parsed.dependencies[failure.key].command
        if self.parsed.effects_before(command) & {failure.file, fx.PACKAGES_INSTALLED}:
            return fixes.replacement_fix(failure, self.parsed)
        total, last_change = self.tracker.changes()
        changes = total - failure.changes
        if not changes:
            return ""
        return fixes.preparation_fix(failure, last_change, is_only_change=changes == 1)


def _certainly_started(commands: list[SimpleCommand]) -> list[SimpleCommand]:
    """Return the commands of a failed action that ran, up to the first that could have ended it."""
    started: list[SimpleCommand] = []
    for command in commands:
        started.append(command)
        if command.next_operator == "&&" and command.program not in SETUP_PROGRAMS:
            break
    return started


def _without_numbers(error: str) -> str:
    return re.sub(r"0x\w+|\d+", "0", error)


def _storable(text: str) -> str:
    return redact(encodable(text))
