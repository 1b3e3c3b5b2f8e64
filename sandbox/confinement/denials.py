"""Detect from a failed command's output whether the sandbox caused the failure."""

import os
import re
from functools import partial
from pathlib import Path

from remind.sandbox.confinement.rules import Confinement, real_path

WRITE_ERRORS = r"Read-only file system|\bEROFS\b|Device or resource busy"
# macOS reports every denial in this way, but also many errors that the sandbox did not cause.
NOT_PERMITTED = r"Operation not permitted|\bEPERM\b"
NOT_PERMITTED_CONNECTION = rf"connect.*({NOT_PERMITTED})"
NETWORK_ERRORS = (
    r"Network is unreachable|Temporary failure in name resolution|Could not resolve host"
    r"|Temporary failure resolving|\bEAI_AGAIN\b|\bENETUNREACH\b|getaddrinfo ENOTFOUND"
    r"|failed to lookup address|dial (tcp|udp).*(lookup|unreachable)|UnknownHostException"
    r"|Name or service not known|nodename nor servname|\(from versions: none\)"
)
SERVICE_ERRORS = (
    r"no new privileges|sudo must be owned|connect to the Docker (daemon|API)|connect to bus"
    r"|/bin/(sudo|ps|top): Operation not permitted"
)
MISSING_FILE_ERRORS = r"No such file|Permission denied|\bENOENT\b|\bEACCES\b"
RETRY_ADVICE = "If it is needed, run the command again with outside: true, which asks the user."
PATH_IN_MESSAGE = re.compile(r"(?<=['\"‘`])\.{0,2}/[^'\"’`]+|(?<![\w.:/])\.{0,2}/[^\s'\"‘’`:,]+")
NAME_BEFORE_ERROR = re.compile(r": ([^'\"‘’`:]+): Operation not permitted")
NAME_BEFORE_DENIAL = re.compile(r"([^\s'\"‘’`:]+)['\"’`]?: Permission denied")
ABSOLUTE_PATH = re.compile(r"(?<![\w.])/[^\s'\"‘’`:,]+")
FOLDER_ERRORS = r"mkdir|makedirs|director|folder"
CONTEXT_LINES = 5  # Some programs name the path a few lines above the error.
TAIL_LINES = 60  # The fatal error is near the end; earlier errors did not stop the command.


def explain_denial(
    command: str, output: str, confinement: Confinement, network: bool, cwd: Path
) -> str:
    """Return what the sandbox denied and what to do next, or "" for an ordinary failure."""
    lines = _last_lines(output)
    lines_matching = partial(_lines_matching, command, lines)
    if lines_matching(SERVICE_ERRORS):
        return f"The sandbox blocks access to sudo and system services. {RETRY_ADVICE}"
    if _write_errors(command, lines, confinement, cwd):
        return (
            "The sandbox refused a write. Only the repository and $TMPDIR are writable, "
            f"except for git's hooks and agents' settings. {RETRY_ADVICE}"
        )
    if not network and lines_matching(NETWORK_ERRORS):
        return (
            "The sandbox reaches other hosts only through the proxy in $HTTPS_PROXY, and this "
            f"program did not use it. {RETRY_ADVICE}"
        )
    for line in lines_matching(f"{MISSING_FILE_ERRORS}|{NOT_PERMITTED}"):
        patterns = (NAME_BEFORE_ERROR, NAME_BEFORE_DENIAL, ABSOLUTE_PATH)
        for name in (name for pattern in patterns for name in pattern.findall(line)):
            if confinement.access(Path(os.path.normpath(cwd / name))) == "hide":
                return f"The sandbox hides {name}. {RETRY_ADVICE}"
    if not (network or confinement.has_mounts) and lines_matching(NOT_PERMITTED_CONNECTION):
        return (
            "The sandbox blocks direct connections to other hosts and to the user's own servers. "
            f"To ask for such a server, name it in the command as localhost:PORT. {RETRY_ADVICE}"
        )
    return ""


def refused_folder(command: str, output: str, confinement: Confinement, cwd: Path) -> Path | None:
    """Return the folder that the user could grant to let the command's refused write succeed."""
    lines = _last_lines(output)
    if not (errors := _write_errors(command, lines, confinement, cwd)):
        return None
    end = lines.index(errors[-1]) + 1
    message = "\n".join(lines[max(end - CONTEXT_LINES, 0) : end])
    if not (names := PATH_IN_MESSAGE.findall(message)):
        return None
    path = real_path(cwd / names[-1])
    folder = _folder_to_grant(path, is_folder=bool(re.search(FOLDER_ERRORS, message, re.I)))
    if confinement.is_protected(path) or confinement.access(folder) != "read":
        return None
    existing = next(filter(os.path.exists, (folder, *folder.parents)))
    too_broad = real_path(Path.home()).is_relative_to(folder) or len(folder.parts) < 3
    return (
        folder
        if os.path.isdir(existing) and os.access(existing, os.W_OK) and not too_broad
        else None
    )


def _write_errors(command: str, lines: list[str], confinement: Confinement, cwd: Path) -> list[str]:
    """Return the lines that report a write that the sandbox refused."""
    if confinement.has_mounts:
        return _lines_matching(command, lines, WRITE_ERRORS)
    return [
        line
        for line in _lines_matching(command, lines, NOT_PERMITTED)
        if (names := NAME_BEFORE_ERROR.findall(line) or PATH_IN_MESSAGE.findall(line))
        and confinement.access(real_path(cwd / names[-1])) == "read"
    ]


def _folder_to_grant(path: Path, is_folder: bool) -> Path:
    """Return the folder around `path` that one tool is likely to need as a whole."""
    home = real_path(Path.home())
    names = path.relative_to(home).parts if path.is_relative_to(home) else ()
    if names and names[0].startswith("."):
        # For instance ~/.cargo/registry, which leaves the programs in ~/.cargo/bin read-only.
        folder = home.joinpath(*names[: 3 if names[0] == ".local" else 2])
        if (is_folder or folder != path) and not os.path.isfile(folder):
            return folder
    return next(filter(os.path.isdir, (path, *path.parents)))


def _last_lines(output: str) -> list[str]:
    return [line for line in output.splitlines()[-TAIL_LINES:] if len(line) < 2_000]


def _lines_matching(command: str, lines: list[str], pattern: str) -> list[str]:
    # If the command itself contains the text, it is printing it or searching for it.
    in_command = re.search(pattern, command, re.I)
    return [] if in_command else [line for line in lines if re.search(pattern, line, re.I)]
