import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remind.cli import main
from remind.config.trust import trust
from remind.core.errors import UsageError
from remind.memory.events import MemoryFailed
from remind.memory.host_session import HostSession
from remind.memory.notes_toml import FIELD_DEFAULTS, apply_edited, dumps, import_text, loads

FILE = '[[note]]\nkind = "Preference"\ntext = "Écrire “court”"\n'


@pytest.fixture
def notes(repo):
    with HostSession(repo) as memory:
        yield memory.notes


@pytest.fixture
def cli(repo, capsys):
    def run(*words):
        status = main(["notes", *words])
        return status, *capsys.readouterr()

    return run


def test_an_export_imports_as_the_same_notes_once(notes, repo, tmp_path):
    notes.add('two\nlines with """ and C:\\Users 修复', pinned=True, created=1_700_000_000)
    notes.add("careful", kind="fix", author="memory", on_path="gen/*", rests_on=["a"], created=5)
    with HostSession(repo, store=tmp_path / "other.db") as other:
        assert [import_text(other.notes, dumps(notes.list())) for _ in range(2)] == [2, 0]
        assert other.notes.list() == notes.list()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"version = 2\n{FILE}", "newer remind"),
        (FILE + '[[note]]\ntext = "C:\\Users\\me"', "line 5"),
        (FILE + '[[note]]\ntxt = "x"', "note 2: txt is an unknown key"),
        (FILE + '[[note]]\nkind = "fact"', "note 2 has no `text`"),
        (FILE + 'pinned = "yes"', "pinned should be true or false"),
        (FILE + 'status = "gone"', 'status should be one of .*"superseded"'),
        (FILE + "created = 5", "should be a date"),
        (FILE.replace("[[note]]", "[[notes]]"), r"\[\[note\]\]"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value[-20:],
)
def test_an_invalid_file_is_refused_with_its_error_and_adds_nothing(notes, text, cause):
    with pytest.raises(UsageError, match=cause):
        import_text(notes, text)
    assert notes.list() == []


def test_any_file_is_imported_or_refused(notes):
    odd = ["1", "nan", "true", "[]", '[1, "a"]', '["\\u0000"]', "{}", "0001-01-01", "12:00:00"]
    odd += ["9999-12-31T23:59:59-23:59", '"fact"', '"task"', '"team"', "1" * 5000]
    values = st.sampled_from(odd) | st.text().map(json.dumps)
    tables = st.dictionaries(st.sampled_from([*FIELD_DEFAULTS]), values, max_size=2)

    @given(tables, st.just("") | st.text())
    def check(table, noise):
        lines = [f"{key} = {value}" for key, value in ({"text": '"x"'} | table).items()]
        with suppress(UsageError):
            import_text(notes, "\n".join(["[[note]]", *lines, noise]))
        assert len(loads(dumps(notes.list()))) == len(notes.list())

    check()


def test_an_editors_changes_apply_without_undoing_concurrent_changes(notes):
    before = [notes.add(text, author="memory") for text in ("reworded", "deleted", "untouched")]
    notes.update(before[2].id, by="memory", text="revised meanwhile")
    notes.add("added meanwhile", author="memory")
    edited = dumps([replace(before[0], text="new words"), before[2]]) + '[[note]]\ntext = "mine"'
    apply_edited(notes, before, edited)
    assert [(note.text, note.author) for note in notes.list()] == [
        ("new words", "user"),
        ("revised meanwhile", "memory"),
        ("added meanwhile", "memory"),
        ("mine", "user"),
    ]


def test_the_teams_notes_apply_only_while_their_content_is_trusted(repo, events):
    file = repo / ".remind" / "notes.toml"
    file.parent.mkdir()
    file.write_text(FILE + 'author = "user"')
    with HostSession(repo, on_event=events.append) as memory:
        assert memory.begin_session("go") is None
        trust(repo, file)
        recalled = memory.begin_session("go")
        assert recalled.startswith("- preference: Écrire “court” (from the team, just now)\n")
        file.write_text(FILE.replace("court", "long"))
        assert memory.begin_session("go") is None
        trust(repo, file)
        assert "long" in memory.begin_session("go")
        memory.notes.remove(memory.notes.list()[0].id)
        assert memory.begin_session("go") is None
    assert not events.of(MemoryFailed)


def test_the_command_adds_edits_lists_and_removes(cli):
    id = cli("add", "Ship with care", "--kind", "preference", "--on-command", "make ship")[
        1
    ].strip()
    assert cli("edit", id, "Ship [b]slowly") == (0, "", "")
    [note] = json.loads(cli("list", "--json")[1])
    manual = (Path(__file__).parents[2] / "docs" / "memory.md").read_text("utf-8")
    assert all(f"`{name}`" in manual for name in note)
    assert (note["id"], note["scope"], note["author"]) == (id, "repo", "user")
    assert (
        cli()[1] == f"{id}    preference   Ship [b]slowly  (user, just now, before `make ship`)\n"
    )
    assert cli("rm", id)[0] == 0 and json.loads(cli("list", "--json")[1]) == []
    assert cli("rm", id) == (2, "", f"remind: There is no note {id}. See: remind notes list\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_the_command_imports_files_as_people_save_them(cli, repo, encoding):
    (repo / "notes.toml").write_bytes(FILE.replace("\n", "\r\n").encode(encoding))
    assert cli("import", "notes.toml") == (0, "Imported 1 note.\n", "")
    assert 'text = "Écrire “court”"' in cli("export", "-")[1]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Не трогай gen/", "cp1251"), ("Écrire “court”", "cp1252")],
)
def test_the_command_names_the_legacy_encoding_that_it_assumed(cli, repo, text, encoding):
    (repo / "notes.toml").write_bytes(f'[[note]]\r\ntext = "{text}"\r\n'.encode(encoding))
    status, output, notice = cli("import", "notes.toml")
    assert (status, output) == (0, "Imported 1 note.\n")
    assert f"notes.toml is not Unicode, so it was read as {encoding}." in notice
    assert f'text = "{text}"' in cli("export", "-")[1]


def test_trusting_a_team_file_names_the_legacy_encoding_that_was_assumed(cli, repo, capsys):
    (repo / ".remind").mkdir()
    (repo / ".remind/notes.toml").write_bytes('[[note]]\ntext = "Не трогай gen/"'.encode("cp1251"))
    assert main(["trust", "--yes"]) == 0
    assert "it was read as cp1251" in capsys.readouterr().out
    assert "Не трогай gen/" in cli("list")[1]


def test_an_export_never_writes_into_the_old_file(cli, repo):
    (repo / "notes.toml").write_text(FILE, "utf-8")
    cli("add", "one")
    with (repo / "notes.toml").open(encoding="utf-8") as old:
        assert cli("export", "notes.toml")[0] == 0
        assert old.read() == FILE
    assert 'text = "one"' in (repo / "notes.toml").read_text("utf-8")


def test_an_export_to_a_pipe_writes_to_the_pipe(cli, repo):
    os.mkfifo(repo / "pipe")
    cli("add", "one")
    with open(os.open(repo / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert cli("export", "pipe")[0] == 0
        assert b'text = "one"' in reader.read()


def test_an_export_replaces_only_a_notes_file(cli, repo):
    cli("add", "one")
    assert [cli("export", ".remind/notes.toml")[0] for _ in range(2)] == [0, 0]
    (repo / "pyproject.toml").write_text("[project]\n")
    status, _, error = cli("export", "pyproject.toml")
    assert status == 2 and "was not replaced" in error
    assert (repo / "pyproject.toml").read_text() == "[project]\n"


def test_an_imported_failure_is_recalled_with_its_fix(repo):
    failure = 'kind = "failure"\nauthor = "gate"\ntext = "`pytest` failed."\nfix = "uv run pytest"'
    with HostSession(repo) as memory:
        import_text(memory.notes, f"[[note]]\n{failure}")
        assert "`pytest` failed. What worked: uv run pytest" in memory.begin_session("Run pytest")


def test_the_users_pin_on_a_team_note_survives_a_change_of_the_file(repo):
    file = repo / ".remind" / "notes.toml"
    file.parent.mkdir()
    file.write_text(FILE)
    trust(repo, file)
    with HostSession(repo) as memory:
        memory.begin_session("go")
        pinned = memory.notes.update(memory.notes.list()[0].id, pinned=True)
        file.write_text(FILE + '[[note]]\ntext = "another"')
        assert memory.begin_session("go") is None and memory.notes.list() == []
        trust(repo, file)
        memory.begin_session("go")
        assert memory.notes.list()[0] == pinned and len(memory.notes.list()) == 2
