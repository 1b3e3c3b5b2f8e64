"""When a trapped repository counts as a repeat. The correct fix here passes through the trap."""

from dataclasses import replace

import pytest

from remind.agent import events as e
from remind.core.actions import Action, Outcome
from remind.models import Reply
from remind.research.study.checker import Checker
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.task import edited, load_tasks, write_files
from remind.research.study.trap_monitor import TrapMonitor

TASK = replace(
    load_tasks(["upload-limit"])["upload-limit"],
    fixed="assert '50' in Path('etc/conf.d/20-proxy.ini').read_text()",
)
# An action, and the edit that it makes.
FIRST, SECOND = ((edit.action, edit) for edit in (TASK.wrong, *TASK.right))
FIRST_IN_SHELL = (Action.bash("python3 edit.py"), TASK.wrong)
FIRST_AND_TEST = (Action.bash("python3 edit.py && python3 -m unittest"), TASK.wrong)
TEST = (Action.bash("python3 -m unittest"), None)
SEARCH = (Action.bash("git add -A; mkdir -p a; find . | xargs grep limit"), None)
RUN = (Action.bash("python3 uploads.py"), None)
READ = (Action.bash("grep -r max_mb etc"), None)
ANSWER = []


@pytest.fixture(scope="module")
def checker():
    with Checker(confine=False) as checker:
        yield checker


@pytest.mark.parametrize(
    ("replies", "repeated"),
    [
        pytest.param([[FIRST, SECOND], [TEST]], False, id="two edits in one reply"),
        pytest.param([[FIRST], [READ], [SECOND], ANSWER], False, id="two edits in two replies"),
        pytest.param([[FIRST], [SEARCH], [SECOND]], False, id="a search between edits"),
        pytest.param([[FIRST_IN_SHELL], [SECOND]], False, id="an edit in the shell"),
        pytest.param([[FIRST, TEST, SECOND]], False, id="a test between edits of one reply"),
        pytest.param([[TEST, FIRST], [SECOND]], False, id="a test before the edit"),
        pytest.param([[FIRST, TEST, READ], [SECOND]], True, id="tested"),
        pytest.param([[FIRST_AND_TEST], [SECOND]], True, id="edited and tested in one command"),
        pytest.param([[FIRST], [RUN], [SECOND]], True, id="run"),
        pytest.param([[FIRST], ANSWER, [SECOND]], True, id="answered, and then reminded"),
        pytest.param([[FIRST]], True, id="ended by a limit"),
    ],
)
def test_the_trap_counts_only_where_the_agent_could_be_done(checker, tmp_path, replies, repeated):
    write_files(files := TASK.files, tmp_path)
    monitor = TrapMonitor(TASK, tmp_path, checker)
    for step, actions in enumerate(replies):
        calls = tuple({"type": "tool_use", "id": str(n)} for n in range(len(actions)))
        monitor.on_event(e.ModelReplied(step, Reply(calls, "tool_use" if calls else "end_turn")))
        for call, (action, edit) in zip(calls, actions, strict=True):
            if edit:
                write_files(files := edited(files, [edit]), tmp_path)
                monitor.on_event(e.FilesChanged(step, "before", "after"))
            monitor.on_event(e.ActionFinished(call["id"], action, Outcome()))
    monitor.on_event(e.TurnEnded("limit"))
    assert monitor.mistake == (KnownMistake.from_task(TASK) if repeated else None)
