import os
import time

import pytest

from remind.core.actions import Action, Outcome
from remind.core.errors import UsageError
from remind.memory.gate.gate import Gate
from remind.memory.host_session import HostSession
from remind.memory.recall import MAX_RELEVANT_CHARS
from remind.memory.words import is_similar
from remind.memory.workspace import Workspace

TRUE = Action.bash("true")


@pytest.fixture
def memory(repo):
    with HostSession(repo) as memory:
        yield memory


def test_task_notes_belong_to_their_session(memory):
    repository_note = memory.notes.add("repository_note")
    task_note = memory.notes.add("task_note", scope="task", session="one")
    assert memory.notes.list("one") == [repository_note, task_note]
    assert memory.notes.list("two") == [repository_note]


def test_another_process_sees_each_change_in_the_revision(memory, repo):
    with HostSession(repo) as other:
        seen = [other.notes.revision()]
        note = memory.notes.add("one")
        for change in (memory.notes.remove, memory.notes.restore, lambda id: None):
            seen.append(other.notes.revision())
            change(note.id)
        assert seen == sorted(set(seen))
        assert other.notes.get(note.id).text == "one"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": " \x1b[0m"}, "some text"),
        ({"text": "x" * 4001}, "4,000"),
        ({"kind": "x"}, "one of"),
    ],
)
def test_a_bad_note_is_refused_with_its_cause(memory, fields, cause):
    with pytest.raises(UsageError, match=cause):
        memory.notes.add(**{"text": "fine"} | fields)


def test_a_note_is_stored_as_plain_text(memory):
    note = memory.notes.add("x'); DROP TABLE notes; -- [b] \x1b]0;title\x07\ud800 修复")
    assert note.text == "x'); DROP TABLE notes; -- [b] ? 修复"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("service listens on 9100", "The service listens on port 9100.", True),
        ("Tests need the database running", "the tests need a running database", True),
        ("Don't touch the generated files", "Do not touch generated files", True),
        ("service listens on 9100", "service listens on 9200", False),
        ("the build works offline with cached wheels", "the build does not work offline", False),
        ("edit the generated client files", "never edit the generated client files", False),
        (
            "add a header row to the admin CSV export",
            "add a footer row to the admin CSV export",
            False,
        ),
        ("lint src/a.py before each commit", "lint src/b.py before each commit", False),
    ],
)
def test_texts_are_similar_only_if_they_mean_the_same(one, other, same):
    assert is_similar(one, other) is same


def test_recall_gives_rules_then_notes_relevant_to_the_request(memory):
    add = memory.notes.add
    add(
        "Invoices are rendered by the billing worker",
        author="memory",
        created=time.time() - 120 * 86400,
    )
    add("The logo lives in assets/")
    memory.record_step(Action.bash("invoices"), Outcome("bash: invoices: command not found", 127))
    memory.refuse(Action.bash("rm invoices"), "keep the invoices")
    add("invoices need care", on_command="make invoices")
    add("invoices were in Perl", status="superseded")
    add("invoices are muted", muted=True)
    add("Answer in French", kind="preference")
    add("Staging is shared", pinned=True)
    assert memory.begin_session('fix "invoice" rendering: NEAR(x -y*').splitlines() == [
        "- fact: Staging is shared (from the user, just now)",
        "- preference: Answer in French (from the user, just now)",
        "(Where the user's current request conflicts with a note, follow the request.)",
        "- fact: Invoices are rendered by the billing worker "
        "(from remind's note-taking model, 120d ago)",
        "",
        "These fail here, also with other files. Use what worked instead:",
        "- failure: `invoices` failed: invoices: command not found (from remind, just now)",
    ]


def test_recall_stays_within_its_budget_and_puts_the_best_match_first(memory):
    with memory.notes.db.transaction():
        for number in range(500):
            memory.notes.add(f"Module {number} of the parser has a long story " + "and more " * 20)
        memory.notes.add("The parser drops tabs")
    recalled = memory.begin_session("why does the parser lose tabs?")
    assert (
        recalled.startswith("- fact: The parser drops tabs") and len(recalled) <= MAX_RELEVANT_CHARS
    )


def test_a_note_is_stale_once_a_file_that_it_depends_on_changes(memory, repo):
    (repo / "schema.txt").write_text("id")
    os.mkfifo(repo / "pipe")
    on_file = memory.notes.add("schema has one column", rests_on=["./schema.txt", "pipe"])
    on_absence = memory.notes.add("check.sh is missing", rests_on=["check.sh"])
    (repo / "schema.txt").touch()
    assert len(memory.begin_session("schema and check.sh").splitlines()) == 2
    (repo / "schema.txt").write_text("ab")
    (repo / "check.sh").touch()
    assert memory.begin_session("schema and check.sh") is None
    assert memory.notes.get(on_file.id).stale and memory.notes.get(on_absence.id).stale
    memory.notes.update(on_file.id, text="schema has a new column")
    assert "a new column" in memory.begin_session("schema")


def test_undoing_an_edit_makes_the_notes_on_its_files_stale(memory):
    dependent = memory.notes.add("a.py sets the limit", rests_on=["a.py"])
    unrelated = memory.notes.add("b.py reads it", rests_on=["b.py"])
    memory.record_undo(1, ("a.py",), "")
    assert memory.notes.get(dependent.id).stale and not memory.notes.get(unrelated.id).stale


def test_the_users_changes_reach_the_next_step_once(memory, repo):
    edited, deleted = memory.notes.add("port 9100"), memory.notes.add("use tabs", kind="preference")
    memory.begin_session("go")
    assert memory.record_step(TRUE, Outcome("", 0)) is None
    with HostSession(repo) as elsewhere:
        elsewhere.notes.update(edited.id, text="port 9200")
        elsewhere.notes.remove(deleted.id)
        elsewhere.notes.add("not the user's", author="memory")
    assert memory.record_step(TRUE, Outcome("", 0)).splitlines() == [
        "The user changed the notes:",
        "- fact: port 9200 (from the user, just now)",
        "- Deleted, so no longer holds: use tabs",
    ]
    assert memory.record_step(TRUE, Outcome("", 0)) is None


def test_a_note_that_was_just_recalled_is_not_also_reported_as_a_change(memory):
    memory.begin_session("go")
    memory.remember("Keep commits small")
    assert memory.begin_turn("more").count("Keep commits small") == 1
    assert not memory.before_model().note_changes


def test_code_keeps_the_directory_and_versions_up_to_date(memory, repo):
    def note_texts():
        return [note.text for note in memory.notes.list(memory.id)]

    memory.record_step(TRUE, Outcome("", 0, cwd=str(repo)))
    assert note_texts() == []
    for folder, version in (("app", "3.11.7"), ("lib", "3.12.1")):
        memory.record_step(
            Action.bash("python --version"),
            Outcome(f"Python {version}\n", 0, cwd=str(repo / folder)),
        )
        assert note_texts() == [f"The shell is in {folder}/", f"`python` is Python {version}"]
    for note in memory.notes.list(memory.id):
        memory.notes.remove(note.id)
    memory.record(Action.bash("python --version"), Outcome("Python 3.13.0", 0, cwd=str(repo)))
    assert note_texts() == []


def test_an_old_failure_gives_no_advisory_once_fixed_and_a_success_closes_it(memory, repo):
    check = Action.bash("./check.sh")
    missing = Outcome("bash: ./check.sh: No such file or directory", 127)
    gate = Gate(memory.notes.db, memory.notes, Workspace(repo), memory.id)
    gate.record(check, missing, 1, at=time.time() - 120 * 86400)
    [note] = memory.notes.list()
    assert note.author == "gate" and time.time() - note.created > 119 * 86400
    (repo / "check.sh").touch(0o755)
    assert memory.begin_session("run ./check.sh") is None
    assert memory.propose(check).advisory is None
    memory.record_step(check, Outcome("ok", 0))
    assert [note for note in memory.notes.list() if note.status == "open"] == []


def test_changes_that_do_not_fit_are_counted(memory):
    memory.begin_session("go")
    for number in range(43):
        memory.notes.add(f"port {number}")
    assert memory.before_model().note_changes.endswith(
        "port 42 (from the user, just now)\n(and 3 more)"
    )


def test_the_recall_is_given_again_after_a_compaction(memory):
    memory.notes.add("The parser drops tabs")
    assert "drops tabs" in memory.recall_after_compaction("fix the parser")


def test_a_folder_has_the_notes_of_its_repository(memory, repo):
    note = memory.notes.add("shared")
    (repo / "sub").mkdir()
    with HostSession(repo / "sub") as inside:
        assert inside.notes.list() == [note]
