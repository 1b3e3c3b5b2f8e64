"""One new file is enough to add a host, even one that shares no format with the existing hosts."""

import json
import sys

import pytest

from remind import hosts
from remind.cli import main
from remind.hooks.dispatch import reply_to

TOY_HOST = """
import json
from pathlib import Path

from remind.core.actions import Action, Outcome
from remind.core.files import write_atomically
from remind.hosts.common.events import CallFinished, CallProposed, HookInput
from remind.hosts.common.host import Host


class Toy(Host):
    name, title, next_steps = "toy", "Toy", "Restart Toy."

    def hooks_file(self, root):
        return (root or Path.home()) / ".toy/remind.js"

    def install(self, file, command):
        write_atomically(file, f"export default forwardEventsTo({json.dumps(command)})".encode())
        return True

    def uninstall(self, file):
        file.unlink()
        return True

    def recognises_payload(self, payload):
        return "toy_chat" in payload

    def parse(self, payload):
        actions = [Action.bash(payload["run"])]
        if "status" in payload:
            event = CallFinished(actions, Outcome(payload["text"], payload["status"]))
        else:
            event = CallProposed(actions)
        return HookInput(event, payload["toy_chat"], Path.cwd(), str(Path.cwd()))

    def format_reply(self, payload, reply):
        return {"block": reply.reason}

    def find_transcripts(self, root):
        return sorted(root.glob(".toy/*.log"))

    def recognises_transcript(self, file):
        return any("toy_chat" in record for record in file.first_records)

    def read_transcript(self, file, transcript):
        for record in file.records(transcript):
            outcome = Outcome(record["text"], record["status"])
            transcript.add("", [Action.bash(record["run"])], outcome)


HOST = Toy()
"""
PROPOSED = {"toy_chat": "one", "run": "nosuch -q"}
FAILED = PROPOSED | {"status": 127, "text": "bash: nosuch: command not found"}


@pytest.fixture(autouse=True)
def toy_host(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("hosts")
    (folder / "toy.py").write_text(TOY_HOST)
    monkeypatch.setattr(hosts, "__path__", [*hosts.__path__, str(folder)])
    yield
    del sys.modules["remind.hosts.toy"], hosts.toy


@pytest.fixture
def hook(repo):
    return lambda name, payload: json.loads(reply_to(name, json.dumps(payload).encode()) or "null")


def test_its_plugin_file_is_installed_and_removed(repo, capsys):
    assert main(["install", "toy"]) == 0 and "Restart Toy." in capsys.readouterr().out
    assert 'remind-hook", "toy"]' in (repo / ".toy/remind.js").read_text()
    assert main(["uninstall", "toy"]) == 0 and not (repo / ".toy/remind.js").exists()


@pytest.mark.parametrize("installed_for", ["toy", "claude-code"])
def test_its_repeat_is_denied_in_its_own_format_whichever_hook_it_runs(hook, installed_for):
    assert hook(installed_for, PROPOSED) is None
    assert hook(installed_for, FAILED) is None
    assert "nosuch: command not found" in hook(installed_for, PROPOSED)["block"]


def test_its_transcripts_are_found_and_read(repo, capsys):
    (repo / ".toy").mkdir()
    (repo / ".toy/one.log").write_text(f"{json.dumps(FAILED)}\n" * 2)
    assert main(["replay"]) == 0 and "right 1 (100%)" in capsys.readouterr().out
