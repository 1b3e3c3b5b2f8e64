"""Rewrite one command line so that its login calls reach remind, and judge each of those calls."""

import os
import re
import secrets
import shlex
import shutil
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Thread

import msgspec

from remind.core.actions import Outcome
from remind.core.errors import RemindError
from remind.core.text import encodable, one_line
from remind.sandbox.confinement.rules import real_path
from remind.sandbox.grants import Grant
from remind.sandbox.login import git, launcher
from remind.sandbox.login.calls import UNKNOWN_WORD, Call, find_calls
from remind.sandbox.login.outside_run import run_for_launcher, write_launcher
from remind.sandbox.login.prefixes import is_too_broad, login_prefix
from remind.sandbox.network.relay import Server
from remind.sandbox.shell.jobs import Job
from remind.sandbox.shell.output import append_notices
from remind.sandbox.shell.shell import Shell

DENIED_STATUS = 126
# The only variables of the agent's shell that a call takes outside. None can run a program.
PASSED_VARIABLE = re.compile(
    r"GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)|GH_REPO|AWS_(PROFILE|(DEFAULT_)?REGION)|NO_COLOR"
)
# Ignoring one of these could make a call act on another account or server than was meant.
TARGET_VARIABLE = re.compile(
    r"(GH|GITHUB|GITLAB)_(TOKEN|HOST)|KUBECONFIG|DOCKER_(HOST|CONTEXT)|COMPOSE_\w+"
    r"|AWS_(ACCESS_KEY_ID|ENDPOINT_URL)|CLOUDSDK_CORE_\w+|GIT_(DIR|WORK_TREE)"
)
# What may come before a file's name in an argument: `--file=`, `-F` or `field=@`.
PATH_ARGUMENT = re.compile(r"((?:[^=]*=)*@?|-\w)(.+)", re.DOTALL)


class StaysInside(Exception):
    """A call runs in the sandbox after all. The message, if there is one, tells the model why."""


@dataclass(frozen=True)
class LauncherRequest:
    """What a launcher sends. It comes from inside the sandbox, so none of it is trusted."""

    argv: list[str]
    cwd: str
    environ: dict[str, str]


class Forwarding:
    """Serves the login calls of one command line, until closed. Run `command` in its place."""

    def __init__(self, shell: Shell, root: Path, command: str) -> None:
        self._shell, self._root, self._original = shell, root, command
        self._resources = ExitStack()
        self._calls: list[Call] = []
        self._signer: list[str] = []  # The prefix with which git signs, if the line may sign.
        self._notices: list[str] = []
        self._ran_outside = self._was_refused = False
        self._socket: Path | None = None
        self.command = self._rewrite(command) if shell.confined else command

    def annotate(self, outcome: Outcome) -> Outcome:
        """Return `outcome` with the record of what ran outside and what was refused."""
        is_blocked = self._was_refused and outcome.ending == "exited" and not outcome.ok
        notices = [each for each in dict.fromkeys(self._notices) if each not in outcome.output]
        return replace(
            outcome,
            output=append_notices(outcome.output, *notices),
            ending="blocked" if is_blocked else outcome.ending,
            ran_outside=outcome.ran_outside or self._ran_outside,
        )

    def close(self) -> None:
        self._resources.close()

    def close_after(self, job: Job) -> None:
        """Serve the line's calls until `job` ends, and add their notices to its output."""

        def wait_and_close() -> None:
            job.wait(None)
            self.close()

        job.notices = self._notices
        Thread(target=wait_and_close, daemon=True).start()

    def _rewrite(self, command: str) -> str:
        insertions: list[tuple[int, str]] = []
        for call in find_calls(command):
            words = git.without_global_options(call.words)[0]
            if self._shell.shadows(words[0]):
                continue
            if self._may_run_outside(words):
                self._calls.append(call)
                insertions.append((call.start, f"{shlex.quote(self._launcher())} "))
            elif option := self._signing_option(words):
                insertions.append((call.end, f" -c {shlex.quote(option)}"))
        text = encodable(command).encode()
        for offset, insertion in sorted(insertions, reverse=True):
            text = text[:offset] + insertion.encode() + text[offset:]
        return text.decode() if insertions else command

    def _may_run_outside(self, words: list[str]) -> bool:
        if words[0] == UNKNOWN_WORD:
            return False
        return bool(self._granted_prefix(words) or login_prefix(words))

    def _signing_option(self, words: list[str]) -> str:
        """Return the git setting that sends only the signing program outside, if git may sign."""
        if words[0] != "git" or git.SIGNING_SUBCOMMANDS.isdisjoint(words[1:4]):
            return ""
        repository = self._repository(self._shell.cwd)
        if not repository.may_sign(words) or not repository.is_trusted:
            return ""
        setting, self._signer = repository.signer()
        return f"{setting}={self._launcher(self._signer[0])}"

    def _launcher(self, *program: str) -> str:
        """Create a launcher in the sandbox's temporary folder, and return its path."""
        if self._socket is None:
            self._socket = self._shell.tmp / f".{secrets.token_hex(4)}"
            listener = socket.socket(socket.AF_UNIX)
            listener.bind(str(self._socket))
            self._resources.callback(self._socket.unlink, missing_ok=True)
            self._resources.callback(Server(listener, self._serve).close)
        path = self._shell.tmp / f".login-{secrets.token_hex(4)}"
        write_launcher(path, "call", str(self._socket), *program)
        return str(path)

    def _serve(self, connection: socket.socket) -> None:
        data, streams = launcher.receive(connection)
        status = None
        try:
            status = self._run(connection, streams, msgspec.json.decode(data, type=LauncherRequest))
        except (StaysInside, RemindError, msgspec.DecodeError, ValueError, OSError) as reason:
            self._notices.append(str(reason))
        finally:
            for stream in streams:
                os.close(stream)
        launcher.send(connection, status)

    def _run(self, connection: socket.socket, streams: list[int], request: LauncherRequest) -> int:
        """Return the exit status of a call that is run outside or denied, or raise StaysInside."""
        self._shell.files.check()  # An earlier part of the line may have changed them.
        words, folder = git.without_global_options(request.argv or [""])
        cwd = self._shell.path_outside_sandbox(Path(request.cwd, folder))
        words = [words[0], *map(self._argument_outside, words[1:])]
        repository, environ = self._repository(cwd), self._shell.outside_environ()
        prefix = self._prefix(request.argv, words, repository)
        if not shutil.which(cwd / words[0] if "/" in words[0] else words[0], path=environ["PATH"]):
            raise StaysInside
        if objection := self._objection(request, words, prefix, cwd, repository):
            raise StaysInside(f"`{shlex.join(prefix)}` ran inside the sandbox: {objection}.")
        if not self._is_approved(prefix):
            return DENIED_STATUS
        self._ran_outside = True
        self._notices.append(f"`{shlex.join(prefix)}` ran outside the sandbox.")
        environ |= {k: v for k, v in request.environ.items() if PASSED_VARIABLE.fullmatch(k)}
        with self._shell.files.permitting(repository.was_fetched), repository.pinned(words) as pin:
            hooks = repository.hooks()
            settings = repository.safe_settings(words[2:] if words[0] == "git" else [])
            return run_for_launcher(connection, streams, words, cwd, environ | pin, settings, hooks)

    def _prefix(self, argv: list[str], words: list[str], repository: git.Repository) -> list[str]:
        """Return the prefix that must be allowed. Raise StaysInside if the call needs no login."""
        if self._signer and words[: len(self._signer)] == self._signer:
            return self._signer
        if not any(call.matches(argv) for call in self._calls):
            raise StaysInside
        if granted := self._granted_prefix(words):
            is_transfer = words[0] == "git" and login_prefix(words)
            if not is_transfer or repository.needs_login(words):
                return granted
        prefix = login_prefix(words)
        if not prefix or (words[0] == "git" and not repository.needs_login(words)):
            raise StaysInside
        return prefix

    def _objection(
        self,
        request: LauncherRequest,
        words: list[str],
        prefix: list[str],
        cwd: Path,
        repository: git.Repository,
    ) -> str:
        """Return why the call would take more than its prefix outside, or ""."""
        if prefix == self._signer:
            return "" if self._only_signs(words[len(prefix) :]) else "it does more than sign"
        if git.has_unsafe_flag(words):
            return "one of its options can run another program"
        if not repository.is_trusted:
            return "a confined command may have written this repository's settings"
        own = self._shell.outside_environ()
        for name, value in request.environ.items():
            if TARGET_VARIABLE.fullmatch(name) and own.get(name) != value:
                return f"{name} was changed, and the shell's variables stay inside"
        private = (word for word in words[1:] if self._names_private_file(word, cwd))
        if words[0] not in ("ssh", "scp") and (word := next(private, None)):  # They take key files.
            return f"{one_line(word, 100)} is private"
        return ""

    def _is_approved(self, prefix: list[str]) -> bool:
        """Ask if needed. With nobody to ask, the call is tried inside, where it may still work."""
        grant, is_signer = Grant("prefix", shlex.join(prefix)), prefix == self._signer
        purpose = "\nThat is git signing with your key." if is_signer else ""
        decision = self._shell.grants.request(
            grant, reason=f"$ {self._original}{purpose}", only_once=is_too_broad(prefix)
        )
        if decision == "allowed":
            return True
        self._was_refused = True
        if decision == "unanswered":
            raise StaysInside(grant.refusal(decision))
        self._notices.append(grant.refusal(decision))
        return False

    def _granted_prefix(self, words: Sequence[str]) -> list[str]:
        prefixes = map(shlex.split, self._shell.grants.values("prefix"))
        return next((prefix for prefix in prefixes if words[: len(prefix)] == prefix), [])

    def _only_signs(self, arguments: list[str]) -> bool:
        """Check what follows the signer's prefix: a key, and for ssh-keygen, the file to sign."""
        match arguments:
            case [_]:
                return True
            case [_, file] | [_, "-U", file] if "-Y" in self._signer:
                is_new = not os.path.lexists(f"{file}.sig")
                return os.path.isabs(file) and self._shell.may_write(real_path(file)) and is_new
        return False

    def _argument_outside(self, argument: str) -> str:
        """Translate an argument that names a file in the sandbox's own /tmp."""
        match = PATH_ARGUMENT.fullmatch(argument)
        if match and match[2].startswith("/"):
            path = self._shell.path_outside_sandbox(Path(match[2]))
            if path != Path(match[2]) and os.path.lexists(path):
                return f"{match[1]}{path}"
        return argument

    def _names_private_file(self, argument: str, cwd: Path) -> bool:
        names = {argument, argument[2:], *re.split("[=@]|file://", argument)} - {""}
        paths = (real_path(cwd / os.path.expanduser(name)) for name in names)
        with suppress(ValueError):  # A name with a NUL is no file.
            return any(os.path.exists(path) and self._shell.hides(path) for path in paths)
        return False

    def _repository(self, folder: Path) -> git.Repository:
        return git.Repository(folder, self._root, self._shell)
