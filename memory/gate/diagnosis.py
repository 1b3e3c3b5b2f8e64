"""Reading an outcome: did the action fail, and which of its needs is to blame?"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from remind.bash import effects as fx
from remind.core.actions import Outcome
from remind.core.redact import redact
from remind.core.text import clip, one_line, printable
from remind.memory.gate import causes
from remind.memory.gate.causes import Cause
from remind.memory.gate.dependencies import Dependency, runs_code, script_of
from remind.memory.gate.parsed_action import ParsedAction

MAX_OUTPUT = 8_000
ERROR_LENGTH = 160
INTERRUPTED, BROKEN_PIPE, TIMED_OUT = 130, 141, 124

# How test runners and compilers sum up a failure, for when a pipe hides their exit status.
VERDICT = (
    r"(?m)^(?:=* ?[1-9]\d* (?:failed|errors?)\b|FAILED\b|FAIL\b|--- FAIL|Tests?:? +[1-9]\d* failed"
    r"|(?:#|ℹ) fail [1-9]|test result: FAILED|error(?:\[E\d+\])?: could not compile"
    r"|make(?:\[\d+\])?: \*\*\*|npm (?:ERR!|error)|Traceback \(most recent call last\))"
)
COMPLAINT = r"(?i)error|fail|fatal|panic|exception|denied|cannot|not found|no such|missing|invalid"
NO_INPUT = "EOFError: EOF when reading a line"
# Errors that time, or somebody elsewhere, may mend.
WAITING = (
    r"(?i)connection (refused|reset)|ECONNRE|(failed to|couldn't) connect|rate limit|try again"
)
OUTSIDE = (
    r"(?i)resolve host|unauthori|authenticat|\b(40[139]|50[0234])\b|already in use|is .* running"
    r"|not (logged|signed) in|(log|sign) ?in (first|again|required)|(token|session) (has )?expired"
)


class Blame(NamedTuple):
    key: str
    need: Dependency
    cause: Cause
    error: str


def diagnose(attempt: ParsedAction, outcome: Outcome) -> list[Blame]:
    """What went wrong. Nothing, for a success, a probe that answers no, or a poll."""
    could_hide = len(attempt.calls) > 1 or attempt.command.malformed or not _told(attempt, outcome)
    if outcome.ending in ("interrupted", "background") or outcome.ok and not could_hide:
        return []
    output = printable(clip(outcome.output, MAX_OUTPUT).replace("\r", "\n"))
    if stopped := _by_ending(attempt, outcome, output):
        return _blame_whole(attempt, *stopped)
    if known := list(_by_output(attempt, output)):
        return [blame for blame in known if not (attempt.polls and blame.need.kind == "file")]
    if not _failed(attempt, outcome, output) or _polls(attempt, output):
        return []
    if attempt.action.path:
        cause, output = causes.JUST_NOW, output.strip().partition("\n")[0]
    elif re.search(OUTSIDE, _error(output)) or attempt.main and attempt.main.program == "gh":
        cause = causes.REMOTE
    else:
        cause = causes.UNCHANGED
    return _blame_whole(attempt, cause, _error(output) or f"exit {outcome.exit_code}")


def _told(attempt: ParsedAction, outcome: Outcome) -> bool:
    """Whether the host knows how it ended. Some report no exit status for a command."""
    return outcome.exit_code is not None or attempt.action.tool != "bash"


def _by_ending(attempt: ParsedAction, outcome: Outcome, output: str) -> tuple[Cause, str] | None:
    checks = any(map(fx.is_check, attempt.calls))
    own_code = checks or any(map(runs_code, attempt.calls))
    if outcome.ending == "blocked":
        return causes.BLOCKED_CHECK if own_code else causes.BLOCKED, _error(output)
    if outcome.ending == "input" or output.rstrip().endswith(NO_INPUT) and not outcome.ok:
        return causes.WAITING_CHECK if checks else causes.INPUT, "waited for input"
    main = attempt.main
    if not main or attempt.polls:
        return None
    # `timeout 5 ./server` is meant to end so.
    if outcome.ending == "timeout" or outcome.exit_code == TIMED_OUT and not main.launchers:
        return causes.SLOW_CHECK if own_code else causes.TIMEOUT, "timed out"
    return None


def _by_output(attempt: ParsedAction, output: str) -> Iterator[Blame]:
    if attempt.action.tool == "read_file":
        if re.search(r"(?i)no such file|not exist|not found", output[:300]):
            yield from _blame_whole(attempt, causes.CAUSES["file"], _error(output))
        return
    for cause in causes.KNOWN:
        needs = {key: need for key, need in attempt.needs.items() if need.kind == cause.need}
        blamed: dict[str, Blame] = {}
        for pattern in cause.patterns if needs else ():
            for found in list(re.finditer(pattern, output))[:10]:
                line = output[output.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
                if key := _culprit(needs, found[1] if found.re.groups else None, line):
                    blamed.setdefault(key, Blame(key, needs[key], cause, _short(line)))
        yield from blamed.values()


def _culprit(needs: dict[str, Dependency], name: str | None, line: str) -> str | None:
    """The one need that the error is about. In doubt, none."""
    keys = [key for key, need in needs.items() if name is None or _is_named(need, name)]
    if len(keys) > 1:
        keys = [key for key in keys if (call := needs[key].call) and call.program in line]
    return keys[0] if len(keys) == 1 else None


def _is_named(need: Dependency, name: str) -> bool:
    if need.kind.endswith("flag"):
        # getopt names one letter of a cluster such as `-oP`.
        clustered = len(name) == 1 and need.name[1] != "-" and name in need.name
        return clustered or name.lstrip("-") == need.name.lstrip("-")
    if need.kind == "file" and need.call and need.name == script_of(need.call):
        return name == need.name or name.endswith(f"/{need.name.removeprefix('./')}")
    return name == need.name


def _failed(attempt: ParsedAction, outcome: Outcome, output: str) -> bool:
    calls = attempt.calls
    if outcome.exit_code == INTERRUPTED or outcome.exit_code == TIMED_OUT and bool(calls):
        return False
    if not outcome.ok:
        complained = re.search(COMPLAINT, output) and not all(map(fx.only_looks, calls))
        return outcome.exit_code != 1 or bool(complained) or not any(map(fx.is_probe, calls))
    if not attempt.main or fx.only_looks(attempt.main):
        return False
    piped = zip(reversed(calls), reversed(outcome.pipe_status), strict=False)
    if any(code not in (0, BROKEN_PIPE) and not fx.is_probe(call) for call, code in piped):
        return True
    hidden = attempt.main is not calls[-1] and attempt.main.then != "&&"
    return (hidden or not _told(attempt, outcome)) and bool(re.search(VERDICT, output))


def _polls(attempt: ParsedAction, output: str) -> bool:
    tested = attempt.main is not None and fx.is_check(attempt.main)
    return attempt.polls or not tested and bool(re.search(WAITING, output))


def _blame_whole(attempt: ParsedAction, cause: Cause, error: str) -> list[Blame]:
    needs = attempt.needs.items()
    return [Blame(key, need, cause, error) for key, need in needs if need.kind == cause.need]


def _error(output: str) -> str:
    """The line that says most about what went wrong: the last complaint that is no mere tally."""
    lines = [line for line in redact(output).splitlines() if line.strip()]
    complaints = [line for line in lines if re.search(COMPLAINT, line)]
    tally = r"\W*(\d+ (failed|passed|errors?)|FAIL(ED \(|\s|$)|make.*\*\*\*|npm (ERR|error))"
    telling = [line for line in complaints if not re.match(tally, line)]
    return _short((telling or complaints or lines or [""])[-1])


def _short(line: str) -> str:
    return one_line(
        redact(re.sub(r"^\S*(sh|\(eval\)): ?(-c: |eval: )?(line )?(\d+: )?", "", line)),
        ERROR_LENGTH,
    )
