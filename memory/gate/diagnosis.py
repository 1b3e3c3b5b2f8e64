"""Find the causes of an action's failure, and the dependency that each cause blames."""

import re
from itertools import islice
from typing import NamedTuple

from remind.core.actions import Outcome
from remind.memory.gate import causes
from remind.memory.gate.action_result import ActionResult
from remind.memory.gate.cause import Cause, Stage
from remind.memory.gate.dependencies import Dependency
from remind.memory.gate.error_line import shorten_error
from remind.memory.gate.parsed_action import ParsedAction

MAX_MATCHES = 10  # For each pattern.


class Blame(NamedTuple):
    """A dependency that was not satisfied, with its key, the cause, and the error to store."""

    key: str
    dependency: Dependency
    cause: Cause
    error: str


def diagnose(parsed: ParsedAction, outcome: Outcome) -> list[Blame]:
    """Return what went wrong: nothing for a success, a predicate that answers no, or a poll."""
    result = ActionResult(parsed, outcome)
    if not result.may_have_failed:
        return []
    if (blames := _first_detected("ending", result)) is not None:
        return blames
    if blames := _named_in_output(result):
        return blames
    if not result.failed or result.is_retryable:
        return []
    return _first_detected("fallback", result) or []


def _first_detected(stage: Stage, result: ActionResult) -> list[Blame] | None:
    """Return the blames of the first cause of `stage` that is detected, or None if none is."""
    for cause in causes.where(lambda cause: cause.stage == stage):
        if (blames := _detect(cause, result)) is not None:
            return blames
    return None


def _named_in_output(result: ActionResult) -> list[Blame]:
    """Return the blames of every specific cause: one command line can fail in several ways."""
    blames: list[Blame] = []
    for cause in causes.where(lambda cause: cause.is_specific):
        if not (cause.awaitable and result.parsed.is_polling):
            explained = {each.error for each in blames if cause.name in each.cause.supersedes}
            found = _detect(cause, result) or _match_patterns(cause, result)
            blames += [each for each in found if each.error not in explained]
    return blames


def _detect(cause: Cause, result: ActionResult) -> list[Blame] | None:
    error = cause.detect(result) if cause.detect else None
    if error is None:
        return None
    suspects = _suspects(cause, result.parsed)
    return [Blame(key, dependency, cause, error) for key, dependency in suspects.items()]


def _match_patterns(cause: Cause, result: ActionResult) -> list[Blame]:
    suspects, output = _suspects(cause, result.parsed), result.output
    if not suspects:
        return []
    blames: dict[str, Blame] = {}
    for pattern in cause.patterns:
        for match in islice(re.finditer(pattern, output), MAX_MATCHES):
            line = output[output.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
            name = match[1] if match.re.groups else None
            if key := _choose_suspect(cause, suspects, name, line):
                blames.setdefault(key, Blame(key, suspects[key], cause, shorten_error(line)))
    return list(blames.values())


def _suspects(cause: Cause, parsed: ParsedAction) -> dict[str, Dependency]:
    """Return the action's dependencies of the kind that `cause` blames, by key."""
    return {key: found for key, found in parsed.dependencies.items() if found.kind == cause.blames}


def _choose_suspect(
    cause: Cause, suspects: dict[str, Dependency], name: str | None, line: str
) -> str | None:
    """Return the key of the one dependency that the error `line` is about, or None if in doubt."""
    keys = [key for key in suspects if name is None or cause.is_named(suspects[key], name)]
    if len(keys) > 1:
        keys = [key for key in keys if (by := suspects[key].command) and by.program in line]
    return keys[0] if len(keys) == 1 else None
