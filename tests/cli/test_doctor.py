import pytest

from remind.cli import main
from remind.core.paths import state_dir
from remind.memory.database import Database
from remind.memory.notes import Notes
from remind.testing import DIALECTS, ErrorReply, call, thinking

READ = [thinking("Hm."), call("read_file", path="greeting.txt")]


@pytest.fixture
def doctor(repo, capsys):
    """Run the command; return its status, and its output with runs of spaces collapsed."""

    def run(*flags):
        status = main(["doctor", *flags])
        return status, "\n".join(
            " ".join(row.split()) for row in capsys.readouterr().out.split("\n")
        )

    return run


def test_a_working_setup_passes(doctor, server, repo):
    assert main(["notes", "add", "Use uv."]) == 0
    server.script(READ, "Hello.", READ, "Hello.")
    status, report = doctor("--memory-model", "tiny")
    assert status == 0
    for line in ("ok key from ANTHROPIC_API_KEY", "ok shell bash ", "memory.db holds 1 note"):
        assert line in report
    assert "set agent.context_tokens" in report and "dummy" not in report
    assert [body["model"] for body in server.requests] == ["claude-sonnet-5-6"] * 2 + ["tiny"] * 2


def test_without_a_key_the_rest_is_still_checked(doctor, repo):
    status, report = doctor()
    assert status == 1
    assert "FAIL key No API key. Set ANTHROPIC_API_KEY" in report and "ok store" in report
    assert not state_dir(repo).exists()


def test_each_error_comes_with_a_fix(doctor, server, repo, home):
    server.script(ErrorReply(404))
    (repo / ".remind").mkdir()
    (repo / ".remind/config.toml").write_text('sandbox.approve = "all"')
    (home / "mine.toml").write_text('mcp.tickets.command = "no-such-program"')
    store = Database(state_dir(repo) / "memory.db")
    store.rows("PRAGMA user_version = 99")
    store.close()
    (state_dir(repo) / "hook-faults.log").write_text("older\nthe store is \x1b[2Jlocked\n")
    status, report = doctor("--config", str(home / "mine.toml"), "--no-sandbox")
    assert status == 1
    for words in (
        "Ignoring sandbox.approve in .remind/config.toml: run `remind trust`",
        "has no model 'claude-sonnet-5-6'",
        "note confinement Turned off",
        "fix mcp.tickets.command",
        "Upgrade remind",
        "A hook last failed just now: the store is locked",
    ):
        assert words in report


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ([READ, "Hello."], "ok model claude-sonnet-5-6 at"),
        (["I cannot."], "responds, but did not call a tool when asked to (I cannot.)"),
        ([READ, ErrorReply(400, "Odd.")], "calls a tool, but the next step fails"),
    ],
)
def test_the_model_has_to_call_a_tool_and_accept_its_result(doctor, server, script, words):
    server.dialect = DIALECTS["gemini"]
    server.script(*script)
    status, report = doctor("--provider", "openai", "--no-sandbox")
    assert words in report and status == (0 if words.startswith("ok") else 1)


def test_the_report_agrees_with_the_model_check_and_the_note_list(doctor, server, repo):
    notes = Notes.open(repo)
    notes.add("Use uv.")
    notes.add("Port 9200 is taken.", scope="task", session="earlier")
    notes.close()
    server.script(ErrorReply(404))
    _, report = doctor("--memory-model", "claude-sonnet-5-6")
    assert "FAIL model" in report and "note memory model The same" in report
    assert "holds 1 note, and 1 task note of earlier sessions" in report
