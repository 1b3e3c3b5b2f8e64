import os
import subprocess

import pytest

from remind.core.actions import Action, Outcome
from remind.memory.database import Database
from remind.memory.gate.gate import Gate
from remind.memory.notes import Notes
from remind.memory.workspace import Workspace


class Agent:
    """Runs actions through a gate, either in a real shell or detached with given outcomes."""

    def __init__(self, store, root):
        self.db, self.root = Database(store), root
        self.notes = Notes(self.db, root)
        self.sessions = 0
        self.start()

    def start(self):
        self.sessions, self.step = self.sessions + 1, 1
        workspace = Workspace(self.root) if self.root else None
        self.gate = Gate(self.db, self.notes, workspace, f"s{self.sessions}")
        self.gate.new_turn()

    def advice(self, action):
        self.step += 1
        return self.gate.check(_action(action), self.step)

    def propose(self, action):
        return self.advice(action).advisory

    def saw(self, action, output="", exit_code=0, at=None, **more):
        self.step += 1
        self.gate.record(_action(action), Outcome(output, exit_code, **more), self.step, at=at)

    def run(self, command, shell="bash"):
        done = subprocess.run(
            [shell, "-c", command],
            cwd=self.root,
            env=os.environ | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.saw(command, done.stdout, done.returncode, cwd=str(self.root))
        return done.returncode

    def edit(self, path, old, new):
        action = {"tool": "edit_file", "path": path, "old": old, "new": new}
        advisory = self.propose(action)
        if self.root:
            file = self.root / path
            assert old in file.read_text()
            file.write_text(file.read_text().replace(old, new, 1))
        self.saw(action)
        return advisory

    def write(self, path, text, mode=0o644):
        """Write a file as the user would, without informing the gate."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(mode)

    def failures(self):
        return [note for note in self.notes.list() if note.kind == "failure"]


def _action(action):
    return Action.bash(action) if isinstance(action, str) else Action.of(action)


@pytest.fixture
def agent(home, repo):
    agent = Agent(home / "store.db", repo)
    yield agent
    agent.db.close()


@pytest.fixture
def detached(home):
    agent = Agent(home / "detached.db", None)
    yield agent
    agent.db.close()
