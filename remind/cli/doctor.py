"""The checks of `remind doctor`. Each tries the real thing, and raises or yields what it finds."""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from remind.config import trust
from remind.config.files import choices_file, repository_file
from remind.config.keys import find_key, keys_file
from remind.config.settings import Settings
from remind.core.errors import MissingExtra, RemindError
from remind.core.paths import state_dir
from remind.core.text import ago, plural
from remind.hooks.error_log import LOG_NAME
from remind.memory.database import FILE_NAME, Database
from remind.models import Interrupted, Request
from remind.models.catalog import UNKNOWN
from remind.models.connect import acting_model, memory_model
from remind.models.remote import RemoteModel
from remind.sandbox.confinement.backends import unavailable
from remind.sandbox.shell.shell import Shell

Verdict = Literal["ok", "note", "FAIL"]
Findings = Iterator[tuple[Verdict, str]]

PATIENCE = 60  # Seconds. A local server may have to load the model first.
PROBE = Request("", [{"role": "user", "content": "Say OK."}], max_tokens=16, continues=False)


def examine(root: Path, settings: Settings, file: Path) -> Iterator[tuple[str, Verdict, str]]:
    """Yield a topic, a verdict and a line for each finding. `file` is the user's config."""
    acting, state = acting_model(settings), state_dir(root)
    checks: dict[str, Callable[[], Findings]] = {
        "config": lambda: check_config(root, file),
        "key": lambda: check_key(acting),
        "model": lambda: check_model(acting),
        "memory model": lambda: check_memory_model(memory_model(settings), acting),
        "shell": lambda: check_shell(root, settings),
        "confinement": lambda: check_confinement(settings),
        "git": check_git,
        "mcp": lambda: check_mcp(settings),
        "store": lambda: check_store(state),
        "hooks": lambda: check_hooks(state / LOG_NAME),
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
    yield from (("note", warning) for warning in trust.warnings(root))


def check_key(model: RemoteModel) -> Findings:
    model.endpoint.key()
    key, source = find_key(model.endpoint.provider)
    yield "ok", f"from {source}" if key else f"none, which {model.endpoint.host} may not need"
    if keys_file().exists() and keys_file().stat().st_mode & 0o077:
        yield "note", f"Other users can read your key. Run: chmod 600 {keys_file()}"


def check_model(model: RemoteModel) -> Findings:
    endpoint = model.endpoint
    if endpoint.official and not find_key(endpoint.provider)[0]:
        yield "FAIL", f"{model.name} cannot be tried without {endpoint.variable}."
        return
    stop = threading.Event()
    timer = threading.Timer(PATIENCE, stop.set)
    timer.start()
    try:
        model.reply(PROBE, stop=stop)
    except Interrupted:
        yield "FAIL", f"{endpoint.host} gave no reply in {PATIENCE} s. See whether it is busy."
        return
    finally:
        timer.cancel()
    yield "ok", f"{model.name} answers at {endpoint.host}"
    if model.spec is UNKNOWN and model.context_tokens == UNKNOWN.context:
        guess = f"Its context is taken to be {UNKNOWN.context:,} tokens."
        yield "note", f"{guess} If it is smaller, set agent.context_tokens."
    if not model.spec.price:
        yield "note", "Its price is unknown, so spend shows as tokens and --max-cost cannot apply."


def check_memory_model(model: RemoteModel | None, acting: RemoteModel) -> Findings:
    if model is None:
        yield "ok", "none: the memory agent is off"
    elif (model.name, model.endpoint) == (acting.name, acting.endpoint):
        yield "ok", "the same as the acting model"
    else:
        yield from check_model(model)


def check_shell(root: Path, settings: Settings) -> Findings:
    with (
        tempfile.TemporaryDirectory() as state,
        closing(Shell(root, Path(state), settings.sandbox)) as shell,
    ):
        outcome = shell.run('echo "$BASH_VERSION"', timeout=PATIENCE)
    if outcome.exit_code == 0:
        yield "ok", f"bash {outcome.output}"
    else:
        yield "FAIL", f"bash did not run a command: {outcome.output} Try --no-sandbox."


def check_confinement(settings: Settings) -> Findings:
    if not settings.sandbox.confine:
        yield "note", "Turned off by sandbox.confine or --no-sandbox."
    elif why := unavailable():
        yield "note", f"Not in force, so commands ask first: {why}"
        if sys.platform == "linux":
            yield "note", "It needs the bubblewrap package, and unprivileged user namespaces."
    else:
        yield "ok", f"in force, with the network {'on' if settings.sandbox.network else 'off'}"


def check_git() -> Findings:
    if path := shutil.which("git"):
        yield "ok", path
    else:
        yield "FAIL", "git is not on PATH, so /diff and /undo cannot work. Install git."


def check_mcp(settings: Settings) -> Findings:
    if settings.mcp and not find_spec("mcp"):
        raise MissingExtra("mcp")
    for name, server in settings.mcp.items():
        if server.command and not shutil.which(server.command, path=server.env.get("PATH")):
            yield "FAIL", f"{server.command} is not found. Install it, or mend mcp.{name}.command."
        else:
            yield "ok", f"{name} is configured; it is first tried when a session starts"


def check_store(state: Path) -> Findings:
    folder = next(place for place in (state, *state.parents) if os.path.exists(place))
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"room")
    except OSError as error:
        raise RemindError(
            f"Cannot write to {folder}: {error.strerror}. Mend that, or set REMIND_HOME."
        ) from error
    path = state / FILE_NAME
    if not path.exists():
        yield "ok", f"{path} will be made at first use"
    else:
        with closing(Database(path)) as store:
            if (damage := store.rows("PRAGMA quick_check(1)")[0][0]) != "ok":
                raise RemindError(f"{path} is damaged ({damage}). Move it away to start afresh.")
            count = store.rows("SELECT count(*) FROM notes WHERE NOT removed")[0][0]
        yield "ok", f"{path} holds {plural(count, 'note')}"
    for kept in sorted(state.glob(f"{FILE_NAME}.corrupt-*[0-9a-f]")):
        yield "note", f"A corrupt store was set aside as {kept}. Delete it once it is of no use."


def check_hooks(log: Path) -> Findings:
    if not log.exists():
        return
    with log.open("rb") as file:
        file.seek(max(log.stat().st_size - 4096, 0))
        lines = file.read().decode(errors="replace").strip().splitlines()
    if lines:
        yield "note", f"A hook last failed {ago(log.stat().st_mtime)}: {lines[-1]}"
        yield "note", f"It held nothing up. Delete {log} once that is mended."
