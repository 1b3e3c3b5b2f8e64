"""The hook server makes hooks faster, and changes nothing else."""

import fcntl
import json
import marshal
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import remind
from remind.core.paths import state_dir
from remind.hooks import client
from tests.hooks.conftest import wait_until


@pytest.fixture
def folder():
    return Path(client.server_folder())


@pytest.fixture
def process(claude, server_lock, folder):
    """The server that the first hook starts."""
    server_lock.close()
    claude.spawn = True
    claude.fail_to_find("nosuch")
    wait_until(lambda: client.forward("codex", b'{"hook_event_name": "", "session_id": ""}') == "")
    process = psutil.Process(int((folder / client.SERVER_FILE).read_text()))
    yield process
    with suppress(psutil.NoSuchProcess):
        process.kill()


def proposal(claude, command):
    event = claude.event("PreToolUse", tool_name="Bash", tool_input={"command": command})
    return json.dumps(event).encode()


def test_later_hooks_load_almost_nothing_and_keep_their_environment(
    claude, process, home, monkeypatch
):
    script = (
        "import sys; bare = set(sys.modules); from remind.hooks.main import main; main();"
        "print(*set(sys.modules) - bare, file=sys.stderr)"
    )
    command = [sys.executable, "-c", script, "claude-code"]
    done = subprocess.run(command, input=proposal(claude, "nosuch -q"), capture_output=True)
    assert b"still not on PATH" in done.stdout
    assert not {b"json", b"pathlib", b"re", b"remind.memory", b"typing"} & set(done.stderr.split())

    (home / "nosuch").touch(0o755)
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
    assert client.forward("claude-code", proposal(claude, "nosuch -v")) == ""
    assert client.forward("another-agent", b"{}") is None
    assert claude.errors == ""


def test_hooks_work_while_the_server_is_stuck_and_after_it_is_killed(claude, process, folder):
    process.suspend()
    command = [Path(sys.executable).with_name("remind-hook"), "claude-code"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as hook:
        wait_until(lambda: has_sent_request(hook.pid))
        hook.kill()  # As the host agent does after its timeout.
    assert "still not on PATH" in claude.propose("nosuch -q")
    process.kill()
    assert "still not on PATH" in claude.in_session("two").propose("nosuch -q")
    wait_until(lambda: claude.propose("ls") or client.forward("codex", b"{}") == "")


def has_sent_request(pid):
    process = psutil.Process(pid)
    is_connected = any(each.fd > 2 for each in process.net_connections("unix"))
    return is_connected and process.status() == psutil.STATUS_SLEEPING


def test_a_process_that_cannot_write_to_the_data_folder_is_not_served(claude, process, folder):
    request = marshal.dumps(("claude-code", "/", dict(os.environ), proposal(claude, "nosuch")))
    os.chdir(folder)
    for path, mode in [(client.TURN_FILE, "rb"), (os.devnull, "ab")]:
        with open(path, mode) as file, socket.socket(socket.AF_UNIX) as connection:
            connection.connect(client.SOCKET_FILE)
            response = b""
            with suppress(ConnectionError):
                socket.send_fds(connection, [b"\0" + request], [file.fileno()])
                connection.shutdown(socket.SHUT_WR)
                response = connection.recv(1)
            assert response == b""
    assert "deny" in client.forward("claude-code", proposal(claude, "nosuch"))


def test_the_server_ends_when_its_code_has_changed(claude, folder, tmp_path):
    # A copy of the package in which only `hooks` is not a link.
    package, copy = Path(remind.__file__).parent, tmp_path / "site/remind"
    shutil.copytree(package / "hooks", copy / "hooks")
    for path in package.iterdir():
        if path.name != "hooks":
            (copy / path.name).symlink_to(path)
    command = [sys.executable, "-m", "remind.hooks.server"]
    environment = os.environ | {"PYTHONPATH": str(copy.parent)}
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        wait_until(lambda: client.forward("claude-code", proposal(claude, "ls")) == "")
        # As an installer that preserves times does.
        shutil.copy2(copy / "hooks/handlers.py", tmp_path / "new.py")
        os.replace(tmp_path / "new.py", copy / "hooks/handlers.py")
        assert client.forward("claude-code", proposal(claude, "ls")) is None
        assert server.wait(60) == 0


def test_the_server_follows_its_users_files_and_ends_when_its_socket_is_replaced(
    claude, process, folder, configure
):
    assert (folder / client.SOCKET_FILE).stat().st_mode & 0o077 == 0
    configure("[hooks]\nconfirm = true")
    assert '"ask"' in client.forward("claude-code", proposal(claude, "nosuch -q"))
    shutil.rmtree(state_dir(claude.root))
    assert client.forward("claude-code", proposal(claude, "nosuch -q")) == ""

    (folder / "new").touch()
    (folder / "new").replace(folder / client.SOCKET_FILE)
    with open(folder / client.SERVER_FILE) as lock:
        wait_until(lambda: try_to_lock(lock))
    assert (folder / client.SOCKET_FILE).exists()  # It may belong to a newer server.


def try_to_lock(file):
    with suppress(BlockingIOError):
        return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB) is None


def test_an_event_that_memory_has_no_use_for_does_not_load_it(claude):
    script = "import sys; from remind.hooks.main import main; main(); print(*sys.modules)"
    event = json.dumps(claude.event("PostToolBatch", tool_calls=[])).encode()
    command = [sys.executable, "-c", script, "claude-code"]
    loaded = subprocess.run(command, input=event, capture_output=True).stdout.split()
    assert b"remind.hooks.dispatch" in loaded
    assert not {b"remind.memory", b"remind.config"} & set(loaded)
