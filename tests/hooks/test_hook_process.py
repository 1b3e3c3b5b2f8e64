import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from remind.agent.questions import unattended
from remind.agent.wiring import open_session
from remind.cli import main
from remind.config.load import load
from remind.config.save import save_key
from remind.core.paths import state_dir
from remind.hooks import reviews
from remind.memory.suggestions.background import DUE_AT_SESSIONS
from remind.memory.suggestions.messages import Messages
from remind.memory.suggestions.store import Suggestions
from remind.testing import Turn, bash, call
from tests.hooks.conftest import wait_until

# The host waits for the hook before every action, so the hook must not import anything slow.
ALLOWED_PACKAGES = {"remind", "tree_sitter", "tree_sitter_bash"}
FORBIDDEN_SUBPACKAGES = {
    "adapters", "agent", "cli", "history", "models", "research", "sandbox", "testing", "tui",
}  # fmt: skip
# `tempfile` is slow too, but `tree_sitter_bash` imports it through `importlib.resources`.
SLOW_STANDARD_MODULES = {
    "argparse", "asyncio", "difflib", "http", "logging", "socket", "subprocess",
}  # fmt: skip


def test_the_hook_before_a_command_imports_nothing_slow(claude):
    claude.fail_to_find("nosuch")
    script = (
        "import sys; bare = set(sys.modules); from remind.hooks.main import main; main();"
        "print(*set(sys.modules) - bare, file=sys.stderr)"
    )
    event = claude.event("PreToolUse", tool_name="Bash", tool_input={"command": "nosuch -q"})
    command = [sys.executable, "-c", script, "claude-code"]
    done = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True)
    loaded = set(done.stderr.split())
    assert '"deny"' in done.stdout
    packages = {name.split(".")[0] for name in loaded}
    subpackages = {name.split(".")[1] for name in loaded if name.startswith("remind.")}
    assert packages - sys.stdlib_module_names - ALLOWED_PACKAGES == set()
    assert packages & SLOW_STANDARD_MODULES == set()
    assert subpackages & FORBIDDEN_SUBPACKAGES == set()


@pytest.mark.parametrize(
    "stdin",
    [b"", b"[1]", b'{"hook_event_name": "PreToo', b"\xff\xfe\x00", b"[" * 100_000],
    ids=["empty", "list", "truncated", "binary", "deep"],
)
def test_a_bad_event_lets_the_action_through_and_is_logged(claude, stdin):
    done = claude.run(stdin)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert claude.errors.count("\n") == 1


def test_bad_usage_does_not_exit_with_the_status_that_blocks_an_action(claude):
    claude.name = "another-agent"
    done = claude.run(b"{}")
    assert done.returncode == 1 and b"usage" in done.stderr


def test_doctor_shows_the_error_of_a_corrupt_store_or_config(claude, repo, configure, capsys):
    claude.fail_to_find("nosuch")
    claude.spawn = True
    (state_dir(repo) / "memory.db").write_bytes(b"no database" * 500)
    assert claude.propose("nosuch -q") is None
    assert "corrupt" in claude.errors
    configure("hooks.confirm = maybe")
    assert claude.propose("nosuch -q") is None
    configure("")
    main(["doctor", "--no-sandbox"])
    assert "not valid TOML" in capsys.readouterr().out


def test_a_home_that_cannot_be_used_blocks_no_action(claude, home, monkeypatch):
    (home / "file").write_text("")
    monkeypatch.setenv("REMIND_HOME", str(home / "file/below"))
    claude.spawn = True
    assert claude.propose("ls") is None


def test_eight_hooks_and_the_app_write_at_once_and_lose_nothing(claude, repo, server, memory, feed):
    def work(n):
        host = claude.in_session(f"s{n % 4}")
        host.spawn = True
        for step in range(2):
            try:
                host.fail_to_find(f"tool{n}x{step}")
            finally:
                writing.release(2)

    flags = {"sandbox.approve": "all", "sandbox.confine": False, "memory.agent": False}
    session = open_session(repo, load(repo, flags), emit=lambda event: None, ask=unattended)
    hooks, own, writing = [], [], threading.Semaphore(0)

    def next_reply(body):
        if not hooks:
            hooks.extend(pool.submit(work, n) for n in range(8))
        if len(own) == 32:
            return "Done."
        writing.acquire()  # The app acts each time that a hook has written to the store.
        own.append(f"own{len(own)}")
        return bash(own[-1])

    server.respond = next_reply
    with ThreadPoolExecutor(8) as pool:
        session.turn("Go.")
    session.close()
    assert [hook.result() for hook in hooks] == [None] * 8
    expected = sorted([*own, *(f"tool{n}x{step}" for n in range(8) for step in range(2))])
    assert sorted(e.text.split()[1] for e in feed() if e.kind == "action") == expected
    assert sum(note.kind == "failure" for note in memory.notes.list()) == len(expected)
    assert len({(e.session, e.step) for e in feed() if e.kind == "action"}) == len(expected)
    assert claude.errors == ""


@pytest.mark.parametrize("config", ["", "hooks.memory_agent = true", "memory.model = 'tiny'"])
def test_no_review_starts_unless_it_is_turned_on_and_has_a_model(claude, repo, configure, config):
    configure(config)
    claude.send("UserPromptSubmit", prompt="Release it")
    with reviews.open_memory(repo, "claude-code-one", load(repo)) as memory:
        assert not memory.review_due()


def test_the_hosts_key_and_endpoint_are_never_used(claude, server, configure):
    configure("hooks.memory_agent = true\nmemory.model = 'tiny'")
    claude.spawn = True
    claude.send("UserPromptSubmit", prompt="Release it")
    wait_until(lambda: claude.errors)
    claude.send("Stop", last_assistant_message="Released.")  # Its review runs in the hook itself.
    assert claude.errors.count("keys.toml") == 2 and not server.keys


def test_rules_are_suggested_in_the_background_and_bind_once_accepted(
    claude, server, configure, memory
):
    for number in range(DUE_AT_SESSIONS - 1):
        claude.in_session(str(number)).send("UserPromptSubmit", prompt="Fix it on a new branch")
    configure(f"hooks.memory_agent = true\nmemory.model = 'tiny'\nagent.base_url = '{server.url}'")
    save_key("anthropic", "remind-own")
    rule = {"text": "Work on a branch", "quotes": ["on a new branch"], "on_command": "git commit"}
    server.respond_suggestions = Turn(call("suggest_rules", rules=[rule]))
    claude.send("UserPromptSubmit", prompt="Do this on a new branch too")
    suggestions = Suggestions(memory.notes)
    [suggestion] = wait_until(suggestions.waiting)
    assert suggestion.sessions == DUE_AT_SESSIONS and Messages(memory.notes.db).unread() == []
    assert claude.propose("git commit -m one") is None
    suggestions.accept(suggestion.id)
    assert "Work on a branch" in claude.propose("git commit -m two")
    assert server.keys == {"remind-own"} and claude.errors == ""


def test_reviews_run_detached_and_their_reminders_hold_an_action_or_the_end(
    claude, server, configure, feed, repo, monkeypatch
):
    configure(f"hooks.memory_agent = true\nmemory.model = 'tiny'\nagent.base_url = '{server.url}'")
    save_key("anthropic", "remind-own")
    (repo / "json.py").write_text("raise SystemExit")
    release = threading.Event()
    todo = [{"kind": "todo", "text": "Update the changelog"}]
    server.script_reviews(
        Turn(call("update_notes", add=todo, reminder="The changelog is untouched."), delay=release),
        call("update_notes", reminder="No version was tagged."),
    )
    claude.spawn = True
    assert claude.send("UserPromptSubmit", prompt="Release, and update the changelog") is None
    release.set()  # The hook did not wait for it.
    wait_until(lambda: any(entry.kind == "review" for entry in feed()))
    claude.spawn = False
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setattr(reviews, "LAST_REVIEW_WAIT", 90)
    assert claude.propose({"file_path": "a.py"}, "Read") is None
    assert claude.propose("git branch | head") is None
    assert "The changelog is untouched." in claude.propose("git push")
    assert claude.propose("git push") is None
    reply = claude.send("Stop", last_assistant_message="Released.", stop_hook_active=False)
    assert reply["decision"] == "block" and "No version was tagged." in reply["reason"]
    assert claude.send("Stop", last_assistant_message="Released.", stop_hook_active=True) is None
    assert server.keys == {"remind-own"} and claude.errors == ""
