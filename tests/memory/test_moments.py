"""Triggers as people type them either fire, or are refused with the reason."""

import json

import pytest

from remind.cli import main
from remind.core.actions import Action
from remind.memory.host_session import HostSession


def fires(repo, action):
    with HostSession(repo) as memory:
        return memory.propose(action).advisory is not None


def write(path):
    return Action("write_file", {"path": path, "content": ""})


@pytest.mark.parametrize(
    "glob",
    ["/gen/*", "{root}/gen/*", "{root}/gen", "gen\\*", ".\\gen\\", "`gen/*`", "“gen/**”", "./gen//",
     "gen/*.{{py,ts}}", "docs/*, gen/*", "gen/[id]/api.py", "**/gen/**"],
)  # fmt: skip
def test_a_path_trigger_fires_however_it_is_written(repo, glob):
    assert main(["notes", "add", "Generated", "--on-path", glob.format(root=repo)]) == 0
    assert fires(repo, write("gen/[id]/api.py")) and fires(repo, write(f"{repo}/gen/[id]/api.py"))
    assert not fires(repo, write("src/api.py"))


def test_a_leading_slash_is_the_root_or_an_absolute_path(repo, home):
    for glob in ("/gen", "/etc/hosts", "~/.bashrc"):
        main(["notes", "add", glob, "--on-path", glob])
    assert not fires(repo, write("src/gen/api.py"))
    assert fires(repo, write("/etc/hosts")) and fires(repo, write(f"{home}/.bashrc"))


@pytest.mark.parametrize(
    "words",
    ["`make ship`", "$ make ship", "`$ make ship`", '"make ship"', "make ship.", "make ship *",
     "Bash(make ship:*)", "```sh\nmake ship\n```", "!make ship", " make  ship\r\n", "make ship…"],
)  # fmt: skip
def test_a_command_trigger_fires_however_it_is_written(repo, words):
    assert main(["notes", "add", "Ask first", "--on-command", words]) == 0
    assert fires(repo, Action.bash("make ship")) and not fires(repo, Action.bash("make test"))


@pytest.mark.parametrize(
    ("flag", "value", "reason"),
    [
        ("--on-path", "C:\\src\\gen", "Windows path"),
        ("--on-path", "^gen/.*$", "regular expression"),
        ("--on-path", "..\\gen\\*", "above the repository"),
        ("--unless-changed", "!docs", "negation"),
        ("--on-command", "git push <branch>", "placeholder"),
        ("--on-command", "make ship, make deploy", "list"),
        ("--on-command", "git push.*", "regular expression"),
        ("--unless-ran", "make 'test", "not a shell command"),
        ("--unless-ran", "``", "empty"),
    ],
)
def test_what_cannot_match_is_refused(repo, capsys, flag, value, reason):
    assert main(["notes", "add", "A rule", flag, value]) == 2
    assert reason in capsys.readouterr().err
    with HostSession(repo) as memory:
        assert memory.notes.list() == []


def test_a_trigger_that_was_stored_as_typed_fires(repo):
    with HostSession(repo) as memory:
        memory.notes.add("Ask first")
        memory.notes.db.run("UPDATE notes SET on_command = '$ make ship'")
    assert fires(repo, Action.bash("make ship"))


def test_moments_are_listed_exported_and_imported_and_user_notes_are_not_exported(repo, capsys):
    main(["notes", "add", "Test", "--on-finish", "--unless-ran", "tox", "--unless-changed", "t/*"])
    main(["notes", "add", "Use British spelling", "--user"])
    main(["notes", "export", "notes.toml"])
    assert "British" not in (repo / "notes.toml").read_text()
    main(["notes", "rm", "n1"])
    main(["notes", "import", "notes.toml"])
    main(["notes", "list"])
    listed = capsys.readouterr().out
    assert (
        "at the end of a turn, unless `t/*` changed on this branch, unless `tox` passed" in listed
    )
    assert "all repositories, every turn" in listed
    main(["notes", "list", "--json"])
    mine, imported = json.loads(capsys.readouterr().out)
    assert (mine["scope"], mine["kind"]) == ("user", "preference")
    fields = {"on_finish": True, "unless_ran": "tox", "unless_changed": "t/*"}
    assert fields.items() <= imported.items()


def test_an_import_reports_a_trigger_that_cannot_match(repo, capsys):
    (repo / "notes.toml").write_text('[[note]]\ntext = "x"\non_path = "!docs"\n')
    assert main(["notes", "import", "notes.toml"]) == 0
    assert "note 1: “!docs” would never match" in capsys.readouterr().err


def test_an_export_to_a_folder_names_the_cause(repo, capsys):
    assert main(["notes", "export", "."]) == 2
    assert "is a folder" in capsys.readouterr().err
