"""The demo: the real app with scripted models, a scratch repository and a temporary store."""

import asyncio
import os
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from remind.config.settings import (
    AgentSettings,
    AppSettings,
    MemorySettings,
    SandboxSettings,
    Settings,
)
from remind.core.errors import RemindError
from remind.core.git import create_repository
from remind.models.providers import clear_provider_variables
from remind.sandbox.confinement import backends
from remind.testing import ScriptedServer
from remind.tui.app import RemindApp
from remind.tui.demo import earlier_sessions
from remind.tui.demo.scenario import TASK, DemoScenario
from remind.tui.notes.pane import POLL_SECONDS, NotesPane

BANNER = "Demo: a scripted model in a scratch repository. Everything else is real."
AUTHOR, EMAIL = "demo", "demo@example.invalid"
COUNTDOWN_SECONDS = 10
CLEARED_PREFIXES = ("REMIND_", "GIT_")
SUGGESTION_SECONDS = 12  # How long the viewer has to answer the suggestion.


class DemoApp(RemindApp):
    """The app, with one addition: it accepts the first suggestion if the viewer does not answer."""

    CSS_PATH = "../app.tcss"
    scenario: DemoScenario

    def on_ready(self) -> None:
        self.run_worker(self._accept_suggestion())

    async def _accept_suggestion(self) -> None:
        while not (panes := [pane for pane in self.main.query(NotesPane) if pane.card.shown]):
            await asyncio.sleep(POLL_SECONDS)
        pane, seconds = panes[0], SUGGESTION_SECONDS * self.scenario.tempo
        first = pane.card.shown
        await asyncio.sleep(seconds)
        if first and pane.card.shown == first and not pane.typing:
            pane.action_accept_suggestion("repo")
            self.notify(f"The demo accepted “{first.rule.text}” for you.", timeout=4)
        self.scenario.suggestion_answered.set()


def run() -> int:
    with demo_app() as app:
        if isinstance(result := app.run(), RemindError):
            raise result
    print("That was a scripted model. To use a real one, run remind in your own repository.")
    return app.return_code or 0


@contextmanager
def demo_app(tempo: float = 1.0, countdown: int = COUNTDOWN_SECONDS) -> Iterator[RemindApp]:
    """Yield the demo's app, ready to run. `tempo` multiplies the script's delays."""
    with (
        tempfile.TemporaryDirectory(prefix="remind-demo-", ignore_cleanup_errors=True) as folder,
        isolated_environment(scratch := Path(folder).resolve()),
        ScriptedServer() as server,
    ):
        scenario = DemoScenario(tempo)
        server.respond, server.respond_review = scenario.act, scenario.review
        server.respond_suggestions = earlier_sessions.SUGGESTIONS_REPLY
        confined = not backends.unavailable()
        settings = Settings(
            agent=AgentSettings(model="scripted", base_url=server.url),
            memory=MemorySettings(budget_share=100),  # The script's replies are tiny.
            # Without confinement, `auto` would ask about every command. The script's are safe.
            sandbox=SandboxSettings(confine=confined, approve="auto" if confined else "all"),
            app=AppSettings(countdown=countdown, bell=False),
        )
        earlier_sessions.store_messages(root := create_project(scratch / "ledger"))
        app = DemoApp(root, lambda: settings, task=TASK, banner=BANNER)
        app.scenario = scenario
        try:
            yield app
        finally:
            scenario.suggestion_answered.set()  # The server's thread may be waiting for it.


@contextmanager
def isolated_environment(scratch: Path) -> Iterator[None]:
    """Hide the user's state, keys, endpoints and git settings from this process."""
    before = dict(os.environ)
    clear_provider_variables()
    for name in list(os.environ):
        if name.startswith(CLEARED_PREFIXES) or name.upper().endswith("_PROXY"):
            del os.environ[name]
    os.environ.update(
        REMIND_HOME=str(scratch / "home"),
        ANTHROPIC_API_KEY="demo",
        NO_PROXY="*",
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_CONFIG_NOSYSTEM="1",
        GIT_AUTHOR_NAME=AUTHOR,
        GIT_COMMITTER_NAME=AUTHOR,
        EMAIL=EMAIL,
        # The project's tests need python3, and this interpreter is known to exist.
        PATH=os.pathsep.join((str(Path(sys.executable).parent), *os.get_exec_path())),
    )
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def create_project(root: Path) -> Path:
    project = tomllib.loads(files(__name__).joinpath("project.toml").read_text("utf-8"))
    for name, text in project.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    with suppress(RemindError):  # The demo also works without git.
        create_repository(root, "Start a ledger", author=AUTHOR, email=EMAIL)
    return root
