import socket
import threading

import pytest

from remind.agent import events as e
from remind.agent.commands.permissions import permissions
from remind.agent.questions import Answer
from remind.config.load import load
from remind.core.errors import UsageError
from remind.testing import bash, call


@pytest.fixture
def agent(drive):
    return drive(sandbox__confine=True, sandbox__approve="auto")


@pytest.fixture
def database():
    """The port of a server of the user's, which greets one client."""

    def greet():
        with listener.accept()[0] as client:
            client.sendall(b"ready")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=greet, daemon=True).start()
        yield listener.getsockname()[1]


def test_a_grant_is_asked_for_saved_listed_and_withdrawn(agent, repo, database):
    (repo / "client").write_text(f"cat </dev/tcp/127.0.0.1/{database}")
    agent.answers = [Answer("option", key="r")]
    agent.turn(bash("bash client"), bash("bash client"), "Done.")
    (question,) = agent.questions
    assert f"port {database}" in question.detail and agent.results() == ["ready"]
    assert load(repo).sandbox.ports == (database,)
    _, item = permissions(agent.session, "").items
    assert item.detail == "in this repository"
    with pytest.raises(UsageError):
        permissions(agent.session, "withdraw nothing")
    permissions(agent.session, item.line.removeprefix("/permissions "))
    assert load(repo).sandbox.ports == ()
    assert [event.decision for event in agent.seen(e.GrantDecided)] == ["repository", "withdrawn"]


def test_an_approval_for_good_is_listed_and_can_be_withdrawn(drive, repo):
    agent = drive(sandbox__approve="ask")
    agent.answers = [Answer("always"), Answer("no")]
    agent.turn(bash("touch a"), "Done.")
    assert permissions(agent.session, "").items[1].detail == "everywhere"
    permissions(agent.session, "withdraw touch")
    agent.turn(bash("touch b"), "Done.")
    assert load(repo).sandbox.allow == () and not (repo / "b").exists()


def test_a_job_can_run_outside_and_its_url_is_announced(agent, tmp_path):
    agent.answers = [Answer("once")]
    command = f"touch {tmp_path}/outside; python -m http.server 0 --bind 127.0.0.1"
    agent.turn(call("bash", command=command, background=True, outside=True), "Done.")
    agent.wait_for(e.Warned, lambda event: "is at http://localhost:" in event.text)
    assert "the user can reach it" in str(agent.events)
    (job,) = agent.session.shell.jobs()
    assert job.running and (tmp_path / "outside").exists()
    agent.session.close()
    assert not job.running


def test_the_users_own_command_has_the_users_rights(agent, repo, tmp_path):
    (repo / "sub").mkdir()
    for command in ("cd sub", f"pwd >{tmp_path}/mine; echo done; exit 3"):
        agent.session.run_command(command)
    outcome = agent.seen(e.UserRan)[-1].outcome
    assert (outcome.output, outcome.exit_code) == ("done\n", 3) and not agent.questions
    assert (tmp_path / "mine").read_text() == f"{repo / 'sub'}\n"
