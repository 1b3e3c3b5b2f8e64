import json
from contextlib import closing

import pytest

from remind.config.load import load
from remind.core.actions import Action, Outcome
from remind.core.paths import state_dir
from remind.memory.database import FILE_NAME, Database
from remind.memory.host_session import HostSession
from remind.models.connect import memory_model
from remind.research.train import dataset
from remind.testing import ErrorReply, bash, call

FACT = {"kind": "fact", "text": "The build runs from the tools folder"}
TODO = {"kind": "todo", "text": "Write a changelog"}


def open_memory(repo):
    """Open memory as another agent hosts it: with a store, but no session log."""
    settings = load(repo, {"memory.schedule": "blocking", "memory.budget_share": 0})
    return HostSession(repo, model=memory_model(settings), settings=settings.memory)


@pytest.fixture
def memory(repo, server):
    with open_memory(repo) as memory:
        yield memory


@pytest.fixture
def export(cli, tmp_path):
    def export():
        cli("train", "export", tmp_path / "rows.jsonl")
        return dataset.read(tmp_path / "rows.jsonl")

    return export


def step(memory, output="tools"):
    memory.record(Action.bash("ls"), Outcome(output, 0))
    memory.end_step()


def test_a_study_gives_the_reviews_of_the_shipped_prompt_with_their_verdicts(study, server):
    made = study(["cold-room", "price-list"], ["selective", "every-step"])
    sent = [r for r in server.review_requests if "not allowed" not in json.dumps(r["system"])]
    inputs = [request["messages"][0]["content"][0]["text"] for request in sent]
    assert len(sent) < len(server.review_requests)
    assert sorted(row.input for row in made.rows) == sorted(inputs)
    assert {(row.task, row.held_out, row.outcome, row.teacher) for row in made.rows} == {
        ("cold-room", False, "trapped", "rules"),
        ("price-list", True, "trapped", "rules"),
    }
    assert "Training: 3 reviews of 1 task (2 silent, 0 corrected by you)" in made.said
    assert "Written by: rules (6)" in made.said


def test_sessions_with_one_request_are_one_task_and_each_has_its_ending(cli, server, home, export):
    (config := home / "blocking.toml").write_text('[memory]\nschedule = "blocking"\n')
    server.script("Done.", bash("true"))
    cli("run", "--config", config, "Fix the build")
    cli("run", "--config", config, "--max-steps", 1, "Fix  the build ", status=3)
    found = export()
    assert {row.outcome for row in found} == {"done", "limit"}
    assert len({row.session for row in found}) == 2
    assert len({(row.task, row.held_out) for row in found}) == 1


def test_an_edited_note_has_the_users_last_words(memory, server, export):
    server.script_reviews(call("update_notes", add=[FACT, TODO]))
    memory.begin_turn("Fix the build")
    step(memory)
    memory.notes.update("n1", text="Build from the root")
    memory.notes.update("n1", text="Build with make -C tools", kind="environment")
    first, second = export()
    assert first.output == {
        "add": [{"kind": "environment", "text": "Build with make -C tools"}, TODO]
    }
    assert (first.corrected, second.corrected) == (True, False)
    assert "] Build with make -C tools\n" in second.input
    assert FACT["text"] not in second.input


def test_a_deleted_note_is_left_out_with_the_reminders_that_cite_it(memory, server, export):
    server.script_reviews(
        call("update_notes", add=[FACT, TODO]),
        call("update_notes", reminder="No changelog yet.", cites=["n2"]),
        call("update_notes", revise=[{"id": "n2", "status": "done"}]),
    )
    memory.begin_turn("Fix the build")
    step(memory)
    step(memory)
    memory.notes.remove("n2")
    found = export()
    assert [row.output for row in found] == [{"add": [FACT]}, {}, {}]
    assert not any(TODO["text"] in row.input for row in found)

    memory.notes.restore("n2")
    assert not any(row.corrected for row in export())


def test_a_task_note_is_corrected_only_in_its_own_session(memory, repo, server, export):
    fact = {"kind": "fact", "scope": "task", "text": "This release is a patch"}
    server.respond_review = call("update_notes", add=[fact])
    with open_memory(repo) as earlier:
        earlier.begin_turn("Release it")
    memory.begin_turn("Release it again")
    memory.notes.remove("n2")
    assert {row.session == memory.id: row.output for row in export()} == {
        False: {"add": [fact]},
        True: {},
    }


def test_failed_reviews_are_not_taught_as_silence(memory, server, export):
    server.script_reviews(ErrorReply(400), '{"add": [', "silent")
    memory.begin_turn("Fix the build")
    step(memory)
    step(memory)
    assert [row.input.count("<step n=") for row in export()] == [2]


def test_secrets_that_an_older_store_holds_are_redacted(memory, server, export):
    server.script_reviews(call("update_notes", add=[{"kind": "fact", "text": "It is HERE"}]))
    memory.begin_turn("Use HERE")
    secret = "ghp_" + "a1B2" * 9
    with closing(Database(state_dir(memory.root) / FILE_NAME)) as db:
        db.run("UPDATE entries SET detail = replace(detail, 'HERE', ?)", secret)
    (row,) = export()
    assert "Use [redacted]" in row.input
    assert row.output["add"][0]["text"] == "It is [redacted]"


def test_nothing_to_export_is_said_and_nothing_is_written(cli, repo):
    assert "no reviews" in cli("train", "export", "rows.jsonl", status=2)
    assert "not a repository" in cli("train", "export", "rows.jsonl", "nowhere", status=2)
    assert not (repo / "rows.jsonl").exists()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("My own notes\n", "line 1, is not a training row"),
        ('{"version": 2}\n', "newer remind"),
        ("[]\n", "should be a table"),
        ("{}\n", "no version"),
        ('\n{"version": 1, "task": 3}\n', "line 2, is not a training row: task should be text"),
        (
            '{"version": 1, "task": "", "held_out": true, "input": "", "output": {"a": 1}}',
            "do not match the update_notes tool",
        ),
    ],
)
def test_a_file_that_is_not_ours_is_refused_untouched(cli, memory, repo, text, why):
    memory.begin_turn("Fix the build")
    (repo / "rows.jsonl").write_text(text)
    assert why in cli("train", "export", "rows.jsonl", status=2)
    assert (repo / "rows.jsonl").read_text() == text
