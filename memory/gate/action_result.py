"""An action together with its outcome: whether it failed, and with what error."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from remind.bash import effects as fx
from remind.core.actions import Outcome
from remind.core.text import clip, printable
from remind.memory.gate.dependencies import runs_code
from remind.memory.gate.error_line import ERROR_WORD, error_line

if TYPE_CHECKING:
    from remind.memory.gate.parsed_action import ParsedAction

MAX_OUTPUT_LENGTH = 8_000
INTERRUPTED, BROKEN_PIPE, TIMED_OUT = 130, 141, 124  # Exit statuses.

# How test runners and compilers summarise a failure, for when their exit status is hidden.
FAILURE_SUMMARY = (
    r"(?m)^(?:=* ?[1-9]\d* (?:failed|errors?)\b|FAILED\b|FAIL\b|--- FAIL|Tests?:? +[1-9]\d* failed"
    r"|(?:#|ℹ) fail [1-9]|test result: FAILED|error(?:\[E\d+\])?: could not compile"
    r"|make(?:\[\d+\])?: \*\*\*|npm (?:ERR!|error)|Traceback \(most recent call last\))"
)
SUCCESS_SUMMARY = (
    r"(?m)^(?:Ran \d+ tests? in .*\s+OK\b|test result: ok|(?:#|ℹ) fail 0$"
    r"|(?:=* ?| *Tests:? +)\d+ passed\b)"
)
FAILURE_COUNT = r"\b[1-9]\d* (?:failed|failing|errors?)\b|\bFAIL"
FAILURE_WORD = r"(?i)(?<!\b0 )(?<!\bno )\b(?:fail(?:ed|ing|ures?)?|errors?)\b(?![:=] ?0)"
RETRYABLE_ERROR = (
    r"(?i)connection (refused|reset)|ECONNRE|(failed to|couldn't) connect|rate limit|try again"
)
# A host's refusal to read all of a file. The host may not report the range of the next read.
TOO_LARGE_TO_READ = r"(?i)exceeds|too (large|big|long)|\b(offset|limit)\b"


class ActionResult:
    """What a diagnosis examines, and what a cause's `detect` is given."""

    def __init__(self, parsed: "ParsedAction", outcome: Outcome) -> None:
        self.parsed, self.outcome = parsed, outcome

    @cached_property
    def output(self) -> str:
        """The output, shortened and without control characters. It is not redacted."""
        return printable(clip(self.outcome.output, MAX_OUTPUT_LENGTH).replace("\r", "\n"))

    @cached_property
    def error(self) -> str:
        """The most informative line of the output, redacted, or else the exit status."""
        return self._error_in(self.output)

    @property
    def error_in_first_line(self) -> str:
        """Like `error`, for output whose later lines may quote a file."""
        return self._error_in(self.output.strip().partition("\n")[0])

    @property
    def runs_check(self) -> bool:
        """Whether the action runs a test, a linter or a build."""
        return any(map(fx.is_check, self.parsed.commands))

    @property
    def runs_project_code(self) -> bool:
        """Whether the action runs a check, a script or an interpreter."""
        return self.runs_check or any(map(runs_code, self.parsed.commands))

    @property
    def may_have_failed(self) -> bool:
        """False if the action did not finish, or its exit status proves that all of it worked."""
        if self.outcome.ending in ("interrupted", "background"):
            return False
        is_compound = len(self.parsed.commands) > 1 or self.parsed.command_line.malformed
        return not self.outcome.ok or is_compound or not self._has_status

    @property
    def failed(self) -> bool:
        """Whether it failed. A predicate that answers no, such as grep, has not failed."""
        commands, status = self.parsed.commands, self.outcome.exit_code
        if status == INTERRUPTED or (status == TIMED_OUT and commands):
            return False
        if self.outcome.ok:
            return self._hides_failure
        if status != 1 or not any(map(fx.is_predicate, commands)):
            return True
        return bool(re.search(ERROR_WORD, self.output)) and not all(map(fx.is_read_only, commands))

    @property
    def looks_successful(self) -> bool:
        """Whether the output shows no failed check, for when the exit status is hidden.

        Other commands may print any word, so only a summary can contradict a lone check's own.
        """
        is_lone_check = sum(map(fx.is_check, self.parsed.commands)) == 1
        if is_lone_check and re.search(SUCCESS_SUMMARY, self.output):
            return not re.search(f"{FAILURE_SUMMARY}|{FAILURE_COUNT}", self.output)
        return not re.search(FAILURE_WORD, self.output)

    @property
    def is_retryable(self) -> bool:
        """Whether the action polls, or met an error that waiting or a smaller read may resolve."""
        if self.parsed.action.kind == "read" and re.search(TOO_LARGE_TO_READ, self.output[:500]):
            return True
        main = self.parsed.main_command
        is_check = main is not None and fx.is_check(main)
        has_retryable_error = not is_check and bool(re.search(RETRYABLE_ERROR, self.output))
        return self.parsed.is_polling or has_retryable_error

    @property
    def _has_status(self) -> bool:
        """Some hosts report no exit status for a shell command."""
        return self.outcome.exit_code is not None or self.parsed.action.kind != "shell"

    @property
    def _hides_failure(self) -> bool:
        """Whether a command failed although the action as a whole reported no failure."""
        commands, main = self.parsed.commands, self.parsed.main_command
        if not main or fx.is_read_only(main):
            return False
        pipeline = zip(reversed(commands), reversed(self.outcome.pipe_status), strict=False)
        for command, status in pipeline:
            if status not in (0, BROKEN_PIPE) and not fx.is_predicate(command):
                return True
        is_status_discarded = main is not commands[-1] and main.next_operator != "&&"
        is_status_unknown = is_status_discarded or not self._has_status
        return is_status_unknown and bool(re.search(FAILURE_SUMMARY, self.output))

    def _error_in(self, text: str) -> str:
        return error_line(text) or f"exit {self.outcome.exit_code}"
