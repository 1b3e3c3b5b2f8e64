"""Choose the line of a command's output that best says what went wrong."""

import re

from remind.core.redact import redact
from remind.core.text import one_line

MAX_ERROR_LENGTH = 160
ERROR_WORD = r"(?i)error|fail|fatal|panic|exception|denied|cannot|not found|no such|missing|invalid"
SHELL_PREFIX = r"^\S*(sh|\(eval\)): ?(-c: |eval: )?(line )?(\d+: )?"
# Lines that report that something failed, or what to do next, without saying what went wrong.
UNINFORMATIVE = (
    # Counts and banners of test runners, compilers and linters.
    r"(Found |Tests?:? +|Test (Suites|Files):? +)?\d+ (failed|passed|errors?|problems?|issues?)\b",
    r"FAIL(ED \(|\s|$)|Interrupted: |stopping after \d|(ERRORS|FAILURES)\W*$|test result: ",
    r"ERROR (collecting )?\S+\W*$|Traceback \(most recent",
    r"error(\[\w+\])?: (could not compile|aborting due to|test failed, to rerun)",
    # A task runner or a package manager that passes on the status of its child.
    r"make.*\*\*\* \[|ELIFECYCLE|(\S+ )?ERROR task failed|(error:? )?Command failed",
    r"error: (script \S+ exited|Recipe \S+ failed|failed to push some refs)",
    r"npm (ERR!|error)($| (code|errno|syscall|path|command|workspace|location|Lifecycle)\b)",
    # Advice, and the locations of logs.
    r"(hint|note|help|info|Hint):|For more information|.*(complete log|log of this run)",
    r".*(/_logs/|[Ss]ee .* for (more )?details)",
    # Frames of a stack trace.
    r"at \S.*:\d+:\d+|File \".*\", line \d",
)
# A compiler's or a linter's message, which need not contain a word such as "error".
LOCATED_MESSAGE = r"\S+\.\w+:\d+:\d+: \S"


def error_line(output: str) -> str:
    """Return the most informative line of `output` as it is stored, or "" if there is none."""
    lines = [line for line in redact(output).splitlines() if line.strip()]
    uninformative = re.compile(rf"[\W_]*+(?:{'|'.join(UNINFORMATIVE)})")
    informative = [line for line in lines if not uninformative.match(line[:500])]
    # npm starts every line of a report with "error", and gives the reason first.
    from_npm = [line for line in informative if line.startswith(("npm error", "npm ERR!"))]
    others = [line for line in informative if line not in from_npm]
    candidates = (
        [line for line in others if _reports_error(line)]
        or from_npm[:1]
        or [line for line in others if "! [" in line]  # A ref that git could not push.
        or [line for line in lines if _reports_error(line) and "log" not in line]
        or informative
        or lines
    )
    return shorten_error(candidates[-1]) if candidates else ""


def shorten_error(line: str) -> str:
    """Return an error line as it is stored: redacted, short, and without the shell's prefix."""
    return one_line(redact(re.sub(rf"{SHELL_PREFIX}|^E {{3,}}", "", line)), MAX_ERROR_LENGTH)


def error_kind(error: str) -> str:
    """Return what is common to this error in any file: its class, or else its unquoted words."""
    if named := re.search(r"\bERR_[A-Z_]+|\b\w+(?:Error|Exception)\b", error):
        return named[0]
    return " ".join(re.sub(r"""(['"`]).*?\1|\S*[\d/.]\w\S*|\d+""", " ", error).split())


def _reports_error(line: str) -> bool:
    return bool(re.search(ERROR_WORD, line) or re.match(LOCATED_MESSAGE, line[:500]))
