"""The checks of `remind doctor`. Each exercises one component, and yields findings or raises."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal

from remind.cli.doctor_model import try_tool_call
from remind.config import trust
from remind.config.files import choices_file, repository_file
from remind.config.keys import keys_file
from remind.config.settings import Settings
from remind.core.errors import RemindError
from remind.core.files import read_decoded, tail
from remind.core.paths import state_dir
from remind.core.text import ago, plural
from remind.hooks.error_log import LOG_NAME
from remind.hosts import all_hosts
from remind.memory.activity import latest_session
from remind.memory.database import FILE_NAME, Database
from remind.memory.notes import Notes
from remind.models import Interrupted
from remind.models.catalog import UNKNOWN_MODEL
from remind.models.connect import acting_model, memory_model
from remind.models.providers import model_spec
from remind.models.remote import RemoteModel
from remind.sandbox.confinement.backends import unavailable
from remind.sandbox.confinement.remedies import remedy
from remind.sandbox.shell.shell import Shell

Status = Literal["ok", "note", "FAIL"]
Findings = Iterator[tuple[Status, str]]

TIMEOUT_SECONDS = 120  # A local server may have to load the model first.


def run_checks(root: Path, settings: Settings, file: Path) -> Iterator[tuple[str, Status, str]]:
    """Yield a topic, a status and a message for each finding. `file` is the user's config."""
    acting, state = acting_model(settings), state_dir(root)
    checks: dict[str, Callable[[], Findings]] = {
        "config": lambda: check_config(root, file),
        "key": lambda: check_key(acting),
        "model": lambda: check_model(acting, settings.agent.effort),
        "memory model": lambda: check_memory_model(memory_model(settings), acting),
        "shell": lambda: check_shell(root, settings),
        "confinement": lambda: check_confinement(settings),
        "git": check_git,
        "mcp": lambda: check_mcp(settings),
        "store": lambda: check_store(state),
        "hooks": lambda: check_hooks(root, state / LOG_NAME),
    }
    for topic, check in checks.items():
        try:
            yield from ((topic, *finding) for finding in check())
        except (RemindError, OSError) as error:
            yield topic, "FAIL", str(error)


def check_config(root: Path, file: Path) -> Findings:
    yield "ok", str(file) if file.exists() else f"{file} does not exist, so the defaults apply"
    for other in (repository_file(root), choices_file(root)):
        if other.exists():
            yield "ok", str(other)
    for path in filter(Path.is_file, (file, repository_file(root))):
        if notice := read_decoded(path).encoding_notice(path):
            yield "note", notice
    yield from (("note", warning) for warning in trust.warnings(root))


def check_key(model: RemoteModel) -> Findings:
    model.endpoint.key()
    key, source = model.endpoint.find_key()
    yield "ok", f"from {source}" if key else f"none, which {model.endpoint.host} may not need"
    if keys_file().exists() and keys_file().stat().st_mode & 0o077:
        yield "note", f"Other users can read your key. Run: chmod 600 {keys_file()}"


def check_model(model: RemoteModel, effort: str = "") -> Findings:
    endpoint = model.endpoint
    if endpoint.missing_key:
        yield "FAIL", f"{model.name} cannot be tested without {endpoint.key_variable}."
        return
    stop = threading.Event()
    timer = threading.Timer(TIMEOUT_SECONDS, stop.set)
    timer.start()
    try:
        try_tool_call(model, effort, stop)
    except Interrupted:
        yield "FAIL", f"{endpoint.host} did not reply in {TIMEOUT_SECONDS} s. It may be busy."
        return
    finally:
        timer.cancel()
    yield "ok", f"{model.name} at {endpoint.host} called a tool and accepted its result"
    if (
        model_spec(model.name) is UNKNOWN_MODEL
        and model.context_tokens == UNKNOWN_MODEL.context_tokens
    ):
        assumption = f"Its context is assumed to be {UNKNOWN_MODEL.context_tokens:,} tokens."
        yield "note", f"{assumption} If it is smaller, set agent.context_tokens."
    if not model.spec.price:
        yield "note", "Its price is unknown, so usage is shown in tokens and --max-cost is ignored."
        yield "note", f'You can set it under [models."{model.name}"] in your config.'


def check_memory_model(model: RemoteModel | None, acting: RemoteModel) -> Findings:
    if model is None:
        yield "ok", "none: the memory agent is off"
    elif (model.name, model.endpoint) == (acting.name, acting.endpoint):
        yield "note", "The same as the acting model, so the result above applies."
    else:
        yield from check_model(model)


def check_shell(root: Path, settings: Settings) -> Findings:
    with (
        tempfile.TemporaryDirectory() as state,
        closing(Shell(root, Path(state), settings.sandbox)) as shell,
    ):
        outcome = shell.run('echo "$BASH_VERSION"', timeout=TIMEOUT_SECONDS)
    if outcome.exit_code == 0:
        yield "ok", f"bash {outcome.output}"
    else:
        yield "FAIL", f"bash did not run a command: {outcome.output} Try --no-sandbox."


def check_confinement(settings: Settings) -> Findings:
    if not settings.sandbox.confine:
        yield "note", "Turned off by sandbox.confine or --no-sandbox."
    elif reason := unavailable():
        yield "note", f"Unavailable, so commands need approval: {reason}"
        yield from (("note", line) for line in remedy(reason))
    else:
        yield (
            "ok",
            f"active, with the network {'on' if settings.sandbox.network else 'limited'}",
        )


def check_git() -> Findings:
    if path := shutil.which("git"):
        yield "ok", path
    else:
        yield "FAIL", "git is not on PATH, so /diff and /undo cannot work. Install git."


def check_mcp(settings: Settings) -> Findings:
    for name, server in settings.mcp.items():
        if server.command and not shutil.which(server.command, path=server.env.get("PATH")):
            yield "FAIL", f"{server.command} is not found. Install it, or fix mcp.{name}.command."
        else:
            yield "ok", f"{name} is configured; it is not contacted until a session starts"


def check_store(state: Path) -> Findings:
    folder = next(place for place in (state, *state.parents) if os.path.exists(place))
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as test_file:
            test_file.write(b"test")
    except OSError as error:
        raise RemindError(
            f"Cannot write to {folder}: {error.strerror}. Fix that, or set REMIND_HOME."
        ) from error
    path = state / FILE_NAME
    if not path.exists():
        yield "ok", f"{path} will be created on first use"
    else:
        with closing(Database(path)) as store:
            if (damage := store.rows("PRAGMA quick_check(1)")[0][0]) != "ok":
                raise RemindError(f"{path} is damaged ({damage}). Move it to start a new store.")
            total = store.rows("SELECT count(*) FROM notes WHERE NOT removed")[0][0]
            listed = len(Notes(store).list(latest_session(store)))
        others = f", and {plural(total - listed, 'task note')} of earlier sessions"
        yield "ok", f"{path} holds {plural(listed, 'note')}{others if total > listed else ''}"
    for backup in sorted(state.glob(f"{FILE_NAME}.corrupt-*[0-9a-f]")):
        yield "note", f"A corrupt store was moved to {backup}. Delete it if you do not need it."


def check_installed_hooks(root: Path) -> Findings:
    for host in all_hosts().values():
        for file, flag in ((host.hooks_file(root), ""), (host.hooks_file(None), " --user")):
            for program in sorted(host.installed_programs(file)):
                if shutil.which(os.path.expanduser(os.path.expandvars(program))):
                    yield "ok", f"{host.title} runs {program}, as set in {file}"
                else:
                    fix = f"Run: remind install {host.name}{flag}"
                    yield "FAIL", f"{file} runs {program}, which is missing. {fix}"


def check_hooks(root: Path, log: Path) -> Findings:
    yield from check_installed_hooks(root)
    if lines := tail(log, 4096).strip().splitlines():
        yield "note", f"A hook last failed {ago(log.stat().st_mtime)}: {lines[-1]}"
        yield "note", f"No action was blocked. Delete {log} once the error is fixed."
