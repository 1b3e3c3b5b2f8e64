import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from remind.agent.questions import Answer, unattended
from remind.agent.wiring import open_session
from remind.config.load import load


class Driver:
    """A front end for tests: it keeps the events, and answers questions from a list."""

    def __init__(self, root, server, flags, resume):
        self.server, self.events, self.questions, self.answers = server, [], [], []
        self.changed = threading.Condition()
        settings = load(root, flags)
        self.session = open_session(root, settings, emit=self.emit, ask=self.ask, resume=resume)

    def emit(self, event):
        with self.changed:
            self.events.append(event)
            self.changed.notify_all()
        self.on_event(event)

    def on_event(self, event):
        """A test may replace this, to act at the moment of an event."""

    def ask(self, question):
        self.questions.append(question)
        return self.answers.pop(0) if self.answers else self.time_out(question)

    def time_out(self, question):
        """Answer as a countdown does: a user is present, but did not respond."""
        return replace(unattended(question), unattended=False)

    def turn(self, *script, say="Do it."):
        self.server.script(*script)
        return self.session.turn(say)

    def choose(self, key):
        """Answer the next question with this option, and no question after it."""
        self.answers[:] = [Answer("option", key=key)]

    def undo(self, reason="", key="y"):
        """Undo, and confirm the preview if there is one."""
        self.choose(key)
        try:
            return self.session.undo(reason)
        finally:
            self.answers.clear()

    def begin_turn(self, *script):
        return ThreadPoolExecutor(1).submit(self.turn, *script)

    def seen(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def wait_for(self, kind, test=lambda event: True):
        with self.changed:
            assert self.changed.wait_for(lambda: any(map(test, self.seen(kind))), 30)

    def blocks(self, request=-1):
        """What was new to the model in that request."""
        return self.server.requests[request]["messages"][-1]["content"]

    def results(self, request=-1):
        return [b["content"] for b in self.blocks(request) if b["type"] == "tool_result"]

    def sent(self, request=-1):
        return json.dumps(self.server.requests[request]["messages"], ensure_ascii=False)


@pytest.fixture
def drive(repo, server):
    """Open a session. Keywords are settings, such as `agent__max_steps=2`."""
    drivers = []

    def drive(resume=None, **settings):
        flags = {"sandbox.approve": "all", "sandbox.confine": False, "memory.agent": False}
        flags |= {key.replace("__", "."): value for key, value in settings.items()}
        drivers.append(Driver(repo, server, flags, resume))
        return drivers[-1]

    yield drive
    for driver in drivers:
        driver.session.close()
    assert all("different conversation" in rejection for rejection in server.rejections)
