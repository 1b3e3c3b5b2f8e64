"""What `remind learn` keeps of a long history: one note a lesson, portable and safe to run."""

import pytest

from remind.history.learning import learn
from remind.history.reading import read_transcript
from remind.memory.gate.lesson_cleanup import PathRewriter, is_destructive
from tests.history.test_histories import THEN, claude

CHECKOUT = "/Users/someone/work/app"


@pytest.fixture
def lessons(repo, home):
    """Learn from sessions, each a list of commands, that ran in a checkout on another machine."""

    def run(*sessions):
        actions = []
        for number, commands in enumerate(sessions):
            (file := home / "session.jsonl").write_text(
                claude(commands, CHECKOUT, THEN + 9 * number)
            )
            actions += [(number, action) for action in read_transcript(file).actions]
        return learn(actions, repo)

    return run


def fixed(command, fix, error="cc: no config"):
    return [(command, 2, error), (fix, 0, ""), (command, 0, "")]


def test_one_fix_of_several_commands_is_one_portable_note(lessons):
    [note] = lessons(
        fixed("make", "./configure 2>&1 | tail -3"),
        fixed(
            f"cd {CHECKOUT} && make all", f"{CHECKOUT}/configure", f"cc: {CHECKOUT}/a.c: no config"
        ),
    )
    assert note.text == "`make all` failed: cc: a.c: no config. What worked: `./configure`"
    assert lessons(fixed("make check", "./configure")) == []


def test_one_error_in_several_folders_is_one_note(lessons, repo):
    (repo / "web").mkdir()
    error = "bash: ./gen.sh: No such file or directory"
    assert len(lessons([("./gen.sh", 127, error)], [("cd web && ./gen.sh", 127, error)])) == 1


@pytest.mark.parametrize("fix", [f"rm -rf {CHECKOUT}/cache", "pkill cache", "cat cache"])
def test_a_destructive_or_viewing_command_is_no_fix(lessons, fix):
    assert lessons(fixed("make", fix, "error: cache is corrupt")) == []


def test_viewing_another_file_is_no_fix_but_another_program_is(lessons):
    notes = lessons(
        [("cat a/x.md", 1, "cat: a/x.md: No such file or directory"), ("cat b/x.md", 0, "text")],
        [("ggrep -r x src", 127, "bash: ggrep: command not found"), ("grep -r x src", 0, "x")],
    )
    assert [note.fix for note in notes if note.fix] == ["grep -r x src"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sudo rm -r /var/x && make", True),
        ("lsof -t -i :80 | xargs kill", True),
        ("find . -name '*.o' -delete", True),
        ("git clean -fdx", True),
        ("git push --force-with-lease", True),
        ("docker compose down -v", True),
        ("docker run --rm image", False),
        ("go mod tidy", False),
    ],
)
def test_destructive_commands(command, expected):
    assert is_destructive(command) is expected


@pytest.mark.parametrize(
    ("command", "cwd", "expected"),
    [
        (f'cd "{CHECKOUT}/web" && cat {CHECKOUT}/a', ".", "cd web && cat ../a"),
        (f"cd {CHECKOUT}; make", f"{CHECKOUT}/web", "cd .. && make"),
        (f"ls {CHECKOUT}-old {CHECKOUT}", ".", "ls ~/work/app-old ."),
        ('X=/home/me/bin run "/home/me/a b"', ".", 'X=$HOME/bin run "$HOME/a b"'),
        ("cat src/home/page.js", ".", "cat src/home/page.js"),
    ],
)
def test_paths_become_portable(command, cwd, expected):
    assert PathRewriter([CHECKOUT]).command(command, cwd) == expected
