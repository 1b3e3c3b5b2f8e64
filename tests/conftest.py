"""Every test runs in a throw-away home, with no access to a real key or endpoint."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

CLEARED_PREFIXES = ("ANTHROPIC_", "CLAUDE_", "OPENAI_", "CODEX_", "REMIND_", "GIT_", "XDG_")
CLEARED_PREFIXES += ("AWS_", "GOOGLE_", "CLOUD_ML_")
SLOW_FOLDERS = ("tests/tui/", "tests/research/", "tests/resilience/", "tests/cli/", "tests/acp/")


def pytest_configure():
    gc.set_threshold(50_000)  # As `remind.cli.main` does.


def pytest_xdist_auto_num_workers():
    """Use one worker more than there are cores, because many tests wait for the disk."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_modifyitems(items):
    """Run the slow tests first, so that parallel workers finish at about the same time."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW_FOLDERS))


def pytest_collection_finish():
    gc.freeze()  # Garbage collection then skips the imported modules and the collected tests.


def pytest_unconfigure():
    gc.freeze()  # Skip the garbage collection at exit.


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(CLEARED_PREFIXES)]:
        monkeypatch.delenv(name)
    # The first slows every subprocess, and the others would override a terminal's real size.
    for name in ("PYTHONDONTWRITEBYTECODE", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("REMIND_HOME", str(home / "remind"))
    # A version manager's shims would look for their settings in the real home.
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    return home


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty git repository, which is also the current directory."""
    root = tmp_path.resolve() / "repo"
    root.mkdir()
    subprocess.run(["git", "init", "-q", "-b", "main", "--template=", root], check=True)
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def server(monkeypatch):
    """A scripted model server on loopback. The environment points both SDKs at it."""
    from remind.testing import ScriptedServer

    with ScriptedServer() as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        yield server


@pytest.fixture
def remind(repo):
    """Run the installed program in `repo`."""

    def run(*args, stdin=""):
        program = Path(sys.executable).with_name("remind")
        return subprocess.run([program, *args], input=stdin, capture_output=True, text=True)

    return run
