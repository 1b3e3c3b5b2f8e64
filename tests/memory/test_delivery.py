"""What reaches the model without holding an action: recall, attachments and to-dos."""

import pytest

from remind import Memory
from remind.core.actions import Action, Outcome
from remind.memory.events import MemoryFailed
from remind.memory.host_session import HostSession

READ = Action("read_file", {"path": "client.py"})
OK = Outcome("", 0)


@pytest.fixture
def memory(repo, events):
    (repo / "client.py").write_text("timeout = 3\n")
    with HostSession(repo, on_event=events.append) as session:
        yield session
    assert not events.of(MemoryFailed)


def test_a_context_gets_a_relevant_note_once_and_the_rules_at_every_turn(memory):
    fact = memory.notes.add("Invoices are rendered by the worker")
    memory.remember("Answer in French")
    assert "worker" in memory.begin_turn("fix the invoices")
    again = memory.begin_turn("the invoices are still wrong")
    assert "French" in again and "worker" not in again
    assert "worker" in memory.recall_after_compaction()
    memory.notes.update(fact.id, by="memory", text="Invoices are rendered by the server")
    assert "server" in memory.begin_turn("invoices again")
    assert "server" in memory.begin_later_turn("invoices, from a host that may have compacted")


def test_a_recalled_rule_says_when_it_applies(memory):
    memory.notes.add("Test", kind="preference", on_command="git push", unless_ran="tox")
    assert "preference, before `git push`, unless `tox` passed: Test" in memory.begin_turn("go")


@pytest.mark.parametrize(
    ("fact", "request_"),
    [
        ("数据库迁移必须先运行备份脚本", "帮我做一下数据库的迁移"),
        ("运行pytest之前要启动服务", "run pytest"),
        ("請求書はワーカーが生成する", "請求書のバグを直して"),
        ("Миграции базы запускаются скриптом", "Запусти миграцию"),
        ("Тесты требуют базу", "Что с тестами?"),
        ("배포는 스크립트로 한다", "배포를 해줘"),
        ("Migracje uruchamia skrypt", "Dodaj migrację"),
        ("ต้องสำรองฐานข้อมูลก่อน", "ย้ายฐานข้อมูล"),
    ],
)
def test_a_fact_is_recalled_in_any_language(memory, fact, request_):
    for text in (fact, "前端的图标在资源目录", "Иконки лежат там, где это нужно"):
        memory.notes.add(text)
    [line] = memory.begin_turn(request_).splitlines()
    assert fact in line
    assert memory.begin_session("我的猫在哪里? Это кошка, что там?") is None


@pytest.mark.parametrize("read", [READ, Action.bash("sed -n 1,9p ./client.py | head")])
def test_the_first_read_in_a_context_brings_the_files_notes(memory, read):
    memory.notes.add("The server drops idle sockets", rests_on=["client.py"])
    memory.notes.add("Another file", rests_on=["tests/client.py"])
    memory.notes.add("Muted", rests_on=["client.py"], muted=True)
    memory.begin_turn("go")
    assert memory.propose(read).advisory is None
    attached = memory.record_step(read, OK)
    assert attached.count("\n") == 1 and "idle sockets" in attached
    assert memory.record_step(read, OK) is None
    memory.recall_after_compaction()
    assert memory.record_step(read, OK) == attached


def test_a_note_on_a_file_that_has_just_changed_is_not_attached(memory, repo):
    memory.notes.add("The timeout is 3", rests_on=["client.py"])
    memory.begin_turn("go")
    (repo / "client.py").write_text("timeout = 30\n")
    assert memory.record_step(READ, OK) is None


@pytest.mark.parametrize("detached", [False, True])
def test_a_wrong_edit_is_attached_to_a_later_read_and_holds_only_itself(memory, repo, detached):
    edit = {"tool": "edit_file", "path": "client.py", "old": "timeout = 3", "new": "timeout = 300"}
    with Memory(repo, detached=detached) as agent:
        agent.start("fix the stall")
        assert agent.wrong("nothing was edited") is None
        agent.propose(edit)
        agent.result(edit, 0, "")
        assert agent.wrong("the mock never answers") == "n1"
        assert agent.result(Action.bash("true"), 0, "") is None

        agent.start("try again")
        assert agent.result({"tool": "read_file", "path": "lib/client.py"}, 0, "") is None
        attached = agent.result({"tool": "read_file", "path": f"{repo}/client.py"}, 0, "")
        assert "the mock never answers" in attached and "300" in attached
        assert agent.propose(edit).advisory
        assert not agent.propose(edit | {"new": "timeout = 30"}).advisory


def test_unfinished_todos_outlive_the_session_and_can_be_finished_later(memory):
    memory.begin_turn("do it")
    memory.set_todos([("Add the flag", "open"), ("Write docs", "open"), ("Dropped", "open")])
    memory.set_todos([("Add the flag", "done"), ("Write docs", "doing")])
    assert [(todo.text, todo.status) for todo in memory.todos()] == [
        ("Add the flag", "done"),
        ("Write docs", "doing"),
    ]
    [line] = memory.begin_session("What was left?").splitlines()
    assert "Write docs" in line and "only if the user asks" in line
    assert not memory.notes.has_open_work(memory.id)

    memory.set_todos([("Something else", "done")])
    assert "Write docs" in memory.begin_turn("now the docs")
    memory.set_todos([("Write the docs", "done")])
    assert memory.begin_session("What was left?") is None


def test_a_directory_that_the_host_reports_replaces_the_noted_one(memory, repo):
    memory.record(Action.bash("cd src"), Outcome("", 0, cwd=f"{repo}/src"))
    memory.set_directory(str(repo))
    assert "src/" not in memory.begin_turn("where is the shell?")
