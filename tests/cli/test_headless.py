import io
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from remind.agent import session_log
from remind.cli import main
from remind.testing import ErrorReply, Turn, bash, call

FLAGS = ["--approve", "all", "--no-memory-agent"]


def test_the_answer_goes_to_stdout_and_progress_to_stderr(repo, server, capsys):
    cut = Turn("It is \x1b]0;title\x07", stop_reason="max_tokens")
    server.script(["Looking.", bash("echo hi; false")], cut, "done.")
    assert main(["run", "say hi", *FLAGS]) == 0
    out, err = capsys.readouterr()
    assert out == "It is done.\n"
    assert "Looking.\n● $ echo hi; false\n  exit 1: hi\n" in err
    assert [path.name for path in repo.iterdir()] == [".git"]


def test_json_is_one_event_a_line_and_the_task_can_come_from_stdin(
    repo, server, capsys, monkeypatch
):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("café".encode("utf-16"))))
    assert main(["run", "-", "--json", *FLAGS]) == 0
    events = {e["type"]: e for e in map(json.loads, capsys.readouterr().out.splitlines())}
    assert events["user_spoke"]["text"] == "café"
    assert events["turn_ended"]["ending"] == "done"


@pytest.mark.parametrize(
    ("words", "reply", "status", "expected"),
    [
        (["x"], ErrorReply(401, "invalid key"), 1, "key"),
        (["x"], ErrorReply(404, "model: x"), 1, "model"),
        ([" "], "", 2, "task is empty"),
        (["x", "--continue"], "", 2, "no session to continue"),
        (["x", "--resume", "f00"], "", 2, "remind sessions"),
        (["x", "--max-steps", "0"], "", 2, "max"),
        (["x", "--max-steps", "2"], bash("true"), 3, "limit of 2 steps"),
        (["x"], bash("make ship"), 3, "make ship"),
    ],
)
def test_exit_status_and_reason(repo, server, capsys, words, reply, status, expected):
    (repo / "Makefile").write_text("build:\n")
    server.respond = reply
    assert main(["run", *words, *FLAGS]) == status
    last = capsys.readouterr().err.splitlines()[-1]
    assert last.startswith("remind: ") and expected in last


@pytest.mark.skipif(sys.platform != "linux", reason="replaces bubblewrap")
def test_refusals_for_want_of_a_sandbox_are_reported_last(repo, home, server, capsys, monkeypatch):
    (home / "bwrap").write_text("#!/bin/sh\necho 'setting up uid map: denied' >&2; exit 1")
    (home / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")
    server.script(bash("touch a"), bash("ls"), bash("touch b"), "I could not.")
    assert main(["run", "x", "--json", "--no-memory-agent"]) == 0
    out, err = capsys.readouterr()
    events = {e["type"]: e for e in map(json.loads, out.splitlines())}
    assert events["turn_ended"]["refused"] == 2 and "uid map" in events["warned"]["text"]
    last = err.splitlines()[-1]
    assert last.startswith("remind: Refused 2 actions") and "remind doctor" in last


def test_sessions_are_listed_continued_and_exported_without_secrets(repo, server, capsys):
    server.script(bash("echo API_TOKEN=sk-madeup-00001111222233334444 '```'"), "First answer.")
    main(["run", "first task", *FLAGS])
    main(["run", "second task", "--continue", *FLAGS])
    assert "First answer." in json.dumps(server.requests[-1])
    capsys.readouterr()
    main(["sessions"])
    [line] = capsys.readouterr().out.splitlines()
    assert "2 turns" in line and "first task" in line
    main(["sessions", "export", line.split()[0]])
    markdown = capsys.readouterr().out
    assert "## User\n\nsecond task" in markdown and "````console" in markdown
    main(["sessions", "export", "--format", "json"])
    exported = capsys.readouterr().out
    assert json.loads(exported)["events"][0]["type"] == "session_started"
    assert "madeup" not in markdown + exported


def test_a_deleted_working_directory_is_named(repo, capsys):
    subprocess.run(["rm", "-rf", repo], check=True)
    assert main(["run", "x"]) == 2
    assert "no longer exists" in capsys.readouterr().err


def test_work_continues_where_nothing_can_be_saved(repo, server, capsys, home):
    (home / "remind").mkdir()
    (home / "remind/repos").touch()  # Unlike a mode, this stops root too.
    server.script(bash("touch made"))
    assert main(["run", "x", *FLAGS]) == 0
    assert (repo / "made").exists()
    assert "not being saved" in capsys.readouterr().err


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_signal_leaves_no_command_running_and_a_session_to_resume(repo, server, sent, status):
    server.script(bash("echo ran >> count; sleep 100"))
    program = subprocess.Popen(
        ["remind", "run", "x", *FLAGS],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (repo / "count").exists():
        assert program.poll() is None
        time.sleep(0.02)
    children = psutil.Process(program.pid).children(recursive=True)
    program.send_signal(sent)
    assert program.wait() == status
    deadline = time.monotonic() + 30
    while any(map(alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert main(["run", "go on", "--resume", session_log.sessions(repo)[0].id, *FLAGS]) == 0
    assert (repo / "count").read_text() == "ran\n" and server.rejections == []


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_no_key_is_a_configuration_error(repo, capsys):
    assert main(["run", "x"]) == 2
    assert "ANTHROPIC_API_KEY" in capsys.readouterr().err


def test_a_users_trigger_holds_an_action_once(repo, server, capsys):
    main(["notes", "add", "Tag the release first", "--on-command", "touch shipped"])
    server.script(bash("touch shipped"), bash("touch shipped"))
    assert main(["run", "x", *FLAGS]) == 0
    assert capsys.readouterr().err.count("Tag the release first") == 1
    assert (repo / "shipped").exists()


def test_flags_may_come_before_the_command_and_exports_mask_named_secrets(repo, server, capsys):
    server.script(call("log_in", password="madeupsesame"))
    assert main([*FLAGS, "--json", "run", "x"]) == 0
    assert "madeupsesame" in capsys.readouterr().out
    for form in ("markdown", "json", "atif"):
        main(["sessions", "export", "--format", form])
        exported = capsys.readouterr().out
        assert "log_in" in exported and "madeupsesame" not in exported


def test_a_mistyped_command_is_not_sent_as_a_task(remind):
    ran = remind("doctr")
    assert ran.returncode == 2 and "remind doctor" in ran.stderr
