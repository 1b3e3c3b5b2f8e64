"""Learn that a program must be started in another way, from a failure and the success after it.

Such a lesson is stored as a failure of the program's launch, so it applies to any file.
"""

import re

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import SimpleCommand
from remind.memory.gate.causes.wrong_launch import LAUNCH, WRONG_LAUNCH, WRONG_VERSION
from remind.memory.gate.dependencies import launch_of, script_of
from remind.memory.gate.error_line import error_kind
from remind.memory.gate.failures import Failure
from remind.memory.gate.fix_candidate import NARROWING_FLAGS, FixCandidate
from remind.memory.gate.parsed_action import ParsedAction

MISSING_IMPORT = r"ModuleNotFoundError|Cannot find (module|package)|ERR_MODULE_NOT_FOUND"
# The code could not even be loaded. One such error is enough; any other must occur twice.
LOAD_ERROR = rf"{MISSING_IMPORT}|SyntaxError|ImportError|ERR_(UNKNOWN_FILE_EXTENSION|REQUIRE_ESM)"


def is_load_error(error: str) -> bool:
    return bool(re.search(LOAD_ERROR, error))


def find_relaunch(failure: Failure, parsed: ParsedAction) -> SimpleCommand | None:
    """Return the command of `parsed` that repeats the failed one, but starts it in another way."""
    old = failure.command
    if old is None or parsed.action.outside:
        return None
    if fx.is_check(old) and not is_load_error(failure.error):
        return None  # A failing test says something about the code, and nothing about the runner.
    for new in parsed.commands:
        # A here-document is not stored with a failure, so it cannot be compared.
        is_comparable = new.words and new.stdin is None and new.context[:2] == old.context[:2]
        if not is_comparable or parsed.effects_before(new) or parsed.may_fail_silently(new):
            continue
        is_same_job = _job(new) == _job(old) and launch_of(new) != launch_of(old)
        # What a script imports says little about other scripts, unless the interpreter is at fault.
        is_about_script = script_of(old) and re.search(MISSING_IMPORT, failure.error)
        if is_about_script and not _is_other_version(old, new):
            continue
        if is_same_job and FixCandidate(failure.name, old, new, parsed).reruns_program():
            return new
    return None


def lesson_from(failure: Failure, failed: ParsedAction, new: SimpleCommand) -> Failure | None:
    """Return the lesson that `new` teaches about the command in `failed`, without its stamp."""
    for key, dependency in failed.dependencies.items():
        if dependency.kind == LAUNCH and (old := dependency.command):
            is_version = _is_other_version(old, new)
            return failure._replace(
                key=key,
                cause=(WRONG_VERSION if is_version else WRONG_LAUNCH).name,
                name=dependency.name,
                file="",
                fix=new.source,
                generic_call=dependency.generic_call if is_version else "",
                streak=1,
                wrong=0,
                relapses=False,
                live=is_load_error(failure.error),
                note=None,
            )
    return None


def is_repeated_by(lesson: Failure, error: str) -> bool:
    """Return whether an error of the lesson's program is the one that the lesson is about."""
    return lesson.streak > 0 and error_kind(error) == error_kind(lesson.error)


def _job(command: SimpleCommand) -> list[str]:
    """Return the arguments that select what the command works on."""
    arguments = command.argv[len(launch_of(command)) :]
    return [word for word in arguments if word[:1] != "-" or word.startswith(NARROWING_FLAGS)]


def _is_other_version(old: SimpleCommand, new: SimpleCommand) -> bool:
    name = fx.unversioned_name(old)
    are_bare = all(launch_of(command) == [command.program] for command in (old, new))
    return are_bare and name in programs.INTERPRETERS and name == fx.unversioned_name(new)
