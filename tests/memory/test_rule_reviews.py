"""How reviews see rules, to-dos and the whole turn."""

import pytest

from remind.config.load import load
from remind.core.actions import Action, Outcome
from remind.memory.events import Reviewed
from remind.memory.host_session import HostSession
from remind.memory.options import MemoryOptions
from remind.models.connect import memory_model
from remind.testing import call


@pytest.fixture
def memory(repo, server, events):
    settings = load(repo, {"memory.schedule": "blocking", "memory.model": "claude-haiku-5-5"})
    with HostSession(
        repo,
        model=memory_model(settings),
        settings=settings.memory,
        on_event=events.append,
        options=MemoryOptions(last_review_wait=100, suggest=False),
    ) as session:
        yield session


def test_a_preference_causes_the_last_review_which_sees_the_whole_turn(memory, repo, events):
    memory.remember("Always add a test")
    memory.begin_turn("fix it")
    memory.record(Action.bash("pytest -q"), Outcome("", 0))
    memory.record(Action("write_file", {"path": "a.py", "content": ""}), Outcome("", 0))
    (repo / "generated.py").write_text("by a script")
    memory.record(Action.bash("ruff check"), Outcome("E501", 1))
    for _ in range(9):
        memory.record(Action.bash("true"), Outcome("", 0))
    memory.end_step()
    memory.finish("Done.")
    last = events.of(Reviewed)[-1].input
    assert "<finishing>" in last and "$ pytest" not in last
    assert "Files changed (2): a.py, generated.py" in last
    assert "ruff check (did not pass); pytest -q (passed, before later edits)" in last


def test_a_check_that_an_edit_follows_in_the_same_command_is_not_called_failed(memory, events):
    memory.begin_turn("fix it")
    memory.record(Action.bash("pytest -q && echo 1 > a.py"), Outcome("", 0))
    memory.end_step()
    assert "pytest -q (passed, before later edits)" in events.of(Reviewed)[-1].input


def test_a_rule_that_code_checks_causes_no_last_review(memory, events):
    memory.notes.add("Test", kind="preference", on_finish=True, unless_ran="tox")
    memory.begin_turn("fix it")
    memory.finish("Done.")
    assert len(events.of(Reviewed)) == 1


def test_the_memory_agent_sets_valid_moments_but_never_the_user_scope(memory, server):
    rule = {"kind": "preference", "text": "Always run tox", "quote": "always run tox"}
    moments = {"on_finish": True, "unless_ran": "`tox`", "unless_changed": "^a$", "scope": "user"}
    server.script_reviews(call("update_notes", add=[rule | moments]))
    memory.begin_turn("always run tox at the end")
    [note] = memory.notes.list()
    assert (note.on_finish, note.unless_ran, note.unless_changed) == (True, "tox", "")
    assert note.scope == "repo"


def test_work_that_the_user_puts_off_is_recalled_until_it_is_done(memory, server, events):
    todos = [{"kind": "todo", "text": text, "scope": "task"} for text in ("Paging", "Caching")]
    server.script_reviews(call("update_notes", add=todos))
    memory.begin_turn("Tomorrow we still need paging and caching")
    server.script_reviews(call("update_notes", revise=[{"id": "n1", "status": "done"}]))
    recalled = memory.begin_session("What was left?")
    assert "Paging" in recalled and "Caching" in recalled
    assert "earlier session] Paging" in events.of(Reviewed)[-1].input
    assert "Paging" not in memory.begin_session("And now?")
