"""Why actions fail: the table of causes.

A cause is blamed only if one of its patterns is in the output and the action has a need of the
cause's kind. A pattern's group, if it has one, must be that need's name: this is what keeps the
error of a child process off the command that started it.
"""

from collections.abc import Callable
from typing import NamedTuple

from remind.bash.effects import ACTED, CHANGED, INSTALLED, NEW_TURN, SWAPPED, UNSEEN, WROTE
from remind.memory.gate import probes
from remind.memory.gate.dependencies import Dependency
from remind.memory.workspace import Workspace

Probe = Callable[[Workspace, Dependency, str], str | None]


class Cause(NamedTuple):
    name: str  # Stored with each failure, so it never changes.
    need: str
    why: str  # Why the advisory still applies.
    patterns: tuple[str, ...] = ()
    probe: Probe | None = None  # With a workspace, this says whether the cause holds.
    lifted_by: tuple[str, ...] = ()  # Without one these effects end it, as does writing its file.

    @property
    def passing(self) -> bool:
        """Whether any change at all might mend it."""
        return self.probe is probes.everything


Q = "['\"`‘’]"
WORD = r"([^\s:'\"`‘’]{1,300})"
ANY_CHANGE = (CHANGED, NEW_TURN)
FLAG = (
    rf"(?i)(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|bad|no such) (?:shorthand )?"
    rf"(?:option|flag|switch|argument)s?:? (?:-- )?{Q}?([\w-]{{1,99}})",
    r"flag provided but not defined: (-[\w-]{1,99})",
)
SUBCOMMAND = (
    rf"(?i)(?:unknown|unrecogni[sz]ed|no such) (?:sub)?command:? {Q}?([\w:-]{{1,99}})",
    rf"{Q}{WORD}{Q} is not a \w+ command",
    rf"(?m)^go (?:\w+ )?{WORD}: unknown command",
    rf"invalid choice: {Q}{WORD}{Q}",
)
NOT_FOUND = (
    rf"(?m)(?:^|: ){WORD}: (?:command )?not found\s*$",
    rf"command not found: {WORD}",
    rf"(?:failed to run command|env:|Failed to spawn:) {Q}?{WORD}",
)

# fmt: off
KNOWN = (
    Cause("program", "program", "{name} is still not on PATH.", NOT_FOUND,
          probes.program, (INSTALLED,)),
    Cause("tool", "tool", "{name} has not been installed there since.",
          (*NOT_FOUND, "could not determine executable to run", rf"Command {Q}{WORD}{Q} not found"),
          probes.installed, (INSTALLED, "pyproject.toml")),
    Cause("module", "module", "Module {name} has not been installed or written since.",
          (rf"No module named {Q}?([\w.]{{1,200}})",
           rf"Cannot find (?:module|package) {Q}{WORD}{Q}"),
          probes.module, (INSTALLED, SWAPPED)),
    Cause("project", "project", "There is still no project for {name} in this directory.",
          ("not a git repository", "go.mod file not found", "does not contain main module",
           "could not find `Cargo.toml`", "no makefile found", "No justfile found",
           r"ENOENT[^\n]{0,300}package\.json", "ERR_PNPM_NO_(?:IMPORTER_MANIFEST|PKG_MANIFEST)",
           "(?:No|could not find a) `?pyproject.toml"),
          probes.project, ANY_CHANGE),
    Cause("target", "target", "There is still no target or script named `{name}`.",
          (rf"No rule to make target {Q}([^\s']{{1,200}})'\.",
           rf"Missing script: {Q}?([\w:.-]{{1,99}})",
           r"(?:Command|Script not found) \"([\w:.-]{1,99})\"",
           r"not contain recipes? `([\w:-]{1,99})`"),
          probes.target, (SWAPPED,)),
    Cause("file", "file", "{name} still does not exist.",
          (rf"(?<![^\s'\"`‘]){WORD}{Q}?: (?:\[Errno 2\] )?No such file or directory",
           rf"no such file or directory: {WORD}", rf"file or directory not found: {WORD}",
           rf"can't cd to {WORD}", rf"cannot open {Q}?{WORD}{Q}?(?: for reading)?: No such file",
           rf"Cannot find module {Q}{WORD}{Q}", rf"(?m): {WORD}: not found$"),
          probes.file, ANY_CHANGE),
    Cause("permission", "access", "The permissions of {name} have not changed.",
          (rf"(?<![^\s'\"`‘]){WORD}{Q}?: (?:\[Errno 13\] )?Permission denied",
           rf"permission denied: {WORD}"),
          probes.access, (SWAPPED,)),
    Cause("flag", "flag", "The program is the same, so it still does not know {name}.", FLAG,
          probes.installed, (INSTALLED,)),
    Cause("subcommand", "subcommand", "The program is the same, so `{name}` is still unknown.",
          SUBCOMMAND, probes.installed, (INSTALLED,)),
    Cause("own flag", "own flag", "Nothing has changed, so it still does not know {name}.", FLAG,
          probes.everything, ANY_CHANGE),
    Cause("own subcommand", "own subcommand", "Nothing has changed, so it has no `{name}`.",
          SUBCOMMAND, probes.everything, ANY_CHANGE),
    Cause("package manager", "manager", "{name} is still not the way to install here.",
          ("externally-managed-environment", "This project is configured to use",
           "EUNSUPPORTEDPROTOCOL", r"Use \"\w+ install\" for installation"),
          probes.named_files, (SWAPPED,)),
    Cause("interpreter", "interpreter", "{name} is unchanged, and would be run in the same way.",
          ("bad interpreter", "cannot execute: required file not found", "Exec format error",
           r"\[\[: not found", "Bad substitution", "Illegal option -o pipefail",
           r"\d: Syntax error: \"\(\" unexpected", r"\d: (?:source|declare|function): not found",
           "ERR_UNKNOWN_FILE_EXTENSION", "attempted relative import with no known parent package"),
          probes.named_files, (INSTALLED, SWAPPED, "package.json")),
    Cause("decoding", "decoding", "It again reads {name} without naming an encoding.",
          ("UnicodeDecodeError: '(?:ascii|charmap|utf-8)' codec",), probes.locale),
    Cause("encoding", "encoding", "It again prints characters that the locale cannot encode.",
          ("UnicodeEncodeError: '(?:ascii|charmap|latin-1)' codec",), probes.locale),
    Cause("patch", "patch", "This patch has the same fault: {name}.",
          ("unrecognized input", "No valid patches in input", "(?:corrupt|malformed) patch",
           "[Oo]nly garbage", "patch fragment without header")),
    Cause("stray operator", "stray operator",
          "Again a line begins with {name} after a here-document. Put it on the line with <<.",
          (r"(?:unexpected token|parse error near) `(&&|\|\|?|;)'",
           r"Syntax error: \"(&&|\|\|?|;)\" unexpected")),
    Cause("open here-document", "open here-document",
          "Again no line is exactly {name}, so the here-document never ends.",
          (r"delimited by end-of-file \(wanted `(\w{1,99})'",)),
)

# These are told by how the action ended, or are what is left when no other cause is found.
TIMEOUT = Cause("timeout", "wait", "It is the same command with the same time limit.",
                probe=probes.named_files)
SLOW_CHECK = Cause("slow check", "wait", "Nothing has changed, and the time limit is the same.",
                   probe=probes.everything, lifted_by=ANY_CHANGE)
INPUT = Cause("input", "wait", "It would again wait for a keyboard that it does not have.",
              probe=probes.named_files)
BLOCKED = Cause("blocked", "action", "The sandbox refused it, and its rules have not changed.",
                probe=probes.confinement, lifted_by=(NEW_TURN,))
# The code under test may be what waits or is refused, so after any change a rerun is the point.
WAITING_CHECK = INPUT._replace(name="waiting check", probe=probes.everything, lifted_by=ANY_CHANGE)
BLOCKED_CHECK = Cause("blocked check", "action", "The sandbox refused it, and nothing has changed.",
                      probe=probes.everything, lifted_by=ANY_CHANGE)
UNCHANGED = Cause("unchanged", "action", "Nothing in the repository has changed since.",
                  probe=probes.everything, lifted_by=ANY_CHANGE)
REMOTE = Cause("remote", "action", "Nothing has been done about it since.", lifted_by=ANY_CHANGE)
JUST_NOW = Cause("just now", "action", "Nothing has happened since.", lifted_by=(ACTED, NEW_TURN))
HABIT = Cause("habit", "action", "It has failed this way {streak} times running, despite changes.",
              probe=probes.named_files, lifted_by=(INSTALLED,))
OTHERS = (TIMEOUT, SLOW_CHECK, INPUT, WAITING_CHECK, BLOCKED, BLOCKED_CHECK, UNCHANGED, REMOTE,
          JUST_NOW, HABIT)
# fmt: on

INSTALLABLE = ("program", "tool", "module")
CAUSES = {cause.name: cause for cause in (*KNOWN, *OTHERS)}


def lifted(effects: set[str], probing: bool) -> list[str]:
    """The causes that `effects` end. Where a probe can decide later, they end few."""
    return [
        cause.name
        for cause in CAUSES.values()
        if (
            effects.intersection(cause.lifted_by)
            if not (probing and cause.probe)
            else cause.passing and effects & {WROTE, UNSEEN}
        )
    ]
