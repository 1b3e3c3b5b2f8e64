"""Detect from a failed command's output whether the sandbox caused the failure."""

import re
import sys
from pathlib import Path

from remind.sandbox.confinement.rules import Confinement

WRITE_ERRORS = r"Read-only file system|\bEROFS\b|Device or resource busy"
if sys.platform == "darwin":
    WRITE_ERRORS = r"Operation not permitted|\bEPERM\b"
NETWORK_ERRORS = (
    r"Network is unreachable|Temporary failure in name resolution|Could not resolve host"
    r"|Temporary failure resolving|\bEAI_AGAIN\b|\bENETUNREACH\b|getaddrinfo ENOTFOUND"
    r"|failed to lookup address|dial (tcp|udp).*(lookup|unreachable)|UnknownHostException"
    r"|Name or service not known|nodename nor servname|\(from versions: none\)"
)
SERVICE_ERRORS = (
    r"no new privileges|sudo must be owned|connect to the Docker (daemon|API)|connect to bus"
)
MISSING_FILE_ERRORS = r"No such file|Permission denied|\bENOENT\b|\bEACCES\b"
RETRY_ADVICE = "If it is needed, run the command again with outside: true, which asks the user."
TAIL_LINES = 60  # The fatal error is near the end; earlier errors did not stop the command.


def explain_denial(command: str, output: str, confinement: Confinement, network: bool) -> str:
    """Return what the sandbox denied and what to do next, or "" for an ordinary failure."""
    lines = [line for line in output.splitlines()[-TAIL_LINES:] if len(line) < 2_000]

    def lines_matching(pattern: str) -> list[str]:
        # If the command itself contains the text, it is printing it or searching for it.
        in_command = re.search(pattern, command, re.I)
        return [] if in_command else [line for line in lines if re.search(pattern, line, re.I)]

    if lines_matching(WRITE_ERRORS):
        return (
            "The sandbox refused a write. Only the repository and $TMPDIR are writable, "
            f"except for git's config and hooks and agents' settings. {RETRY_ADVICE}"
        )
    if lines_matching(SERVICE_ERRORS):
        return f"The sandbox blocks access to sudo and system services. {RETRY_ADVICE}"
    if not network and lines_matching(NETWORK_ERRORS):
        return (
            "The sandbox reaches other hosts only through the proxy in $HTTPS_PROXY, and this "
            f"program did not use it. {RETRY_ADVICE}"
        )
    for line in lines_matching(MISSING_FILE_ERRORS):
        for name in re.findall(r"(?<![\w.])/[^\s'\"‘’`:,]+", line):
            if confinement.access(Path(name)) == "hide":
                return f"The sandbox hides {name}. {RETRY_ADVICE}"
    return ""
