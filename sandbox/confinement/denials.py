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
CONNECTION_ERRORS = r"Connection refused|\bECONNREFUSED\b|Failed to connect|Couldn't connect"
LOOPBACK_PORT = r"(?:localhost|127\.0\.0\.1|::1\]?)\W{1,3}(?:port\W)?(\d{2,5})\b"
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
        return f"The sandbox has no network until the user allows it. {RETRY_ADVICE}"
    if not network and lines_matching(CONNECTION_ERRORS) and (port := _host_port(command, *lines)):
        return (
            f"The server on port {port} is outside the sandbox, which has no network until the "
            f"user allows it. {RETRY_ADVICE}"
        )
    for line in lines_matching(MISSING_FILE_ERRORS):
        for name in re.findall(r"(?<![\w.])/[^\s'\"‘’`:,]+", line):
            if confinement.access(Path(name)) == "hide":
                return f"The sandbox hides {name}. {RETRY_ADVICE}"
    return ""


def _host_port(*texts: str) -> int | None:
    """Return a loopback port named in `texts` that has a listener outside the sandbox."""
    from remind.sandbox.shell.processes import is_listening

    ports = dict.fromkeys(map(int, re.findall(LOOPBACK_PORT, "\n".join(texts))))
    return next(filter(is_listening, list(ports)[-3:]), None)
