import asyncio
import json

import pytest

from remind.config.load import load
from remind.testing import bash, call
from remind.tui.popup import guard


@pytest.fixture
def tries(repo):
    return lambda: (repo.parent / "tries").read_text().count("try")


@pytest.fixture
def advised(start, server, repo):
    """The model proposes a command that has just failed."""
    script = repo / "ship.sh"
    script.write_text("#!/bin/sh\necho try >> ../tries\necho 'no harbour' >&2\nexit 1\n")
    script.chmod(0o755)
    server.script(bash("./ship.sh"), bash("./ship.sh"))
    return lambda **settings: start("ship it", memory__agent=False, **settings)


def last_message(server):
    return json.dumps(server.requests[-1]["messages"][-1])


@pytest.mark.parametrize(("key", "runs"), [("a", 1), ("enter", 1), ("s", 1), ("o", 2), ("f", 2)])
async def test_an_advisory_is_answered_by_one_key(advised, tries, key, runs):
    async with advised() as user:
        await user.sees("This failed before", "accept: don't run", "override: run it", "FAILURES")
        assert "no harbour" in user.screen.partition("This failed before")[2]
        user.press(key)
        await user.finishes("Done.", "Advisory")
        assert (tries(), user.draft) == (runs, "")


async def test_the_command_can_be_edited_before_it_runs(advised, tries):
    async with advised() as user:
        await user.sees("edit: then run")
        user.press("e")
        await user.sees("enter runs it")
        user.press("escape")
        await user.sees("edit: then run")
        user.press("e")
        await user.sees("enter runs it")
        user.press("ctrl+u", *"echo $((6*7))x", "enter")
        await user.finishes("│ 42x", "Done.")
        assert tries() == 1


async def test_the_known_fix_is_shown_and_run(start, server, repo):
    (repo / "hello.py").write_text("print('hello', 6 * 7)\n")
    server.script(bash("hello.py"), bash("python hello.py"), bash("hello.py"))
    async with start("greet", size=(80, 24)) as user:
        await user.sees("Worked   $ python hello.py", "fix: run what worked", "Why")
        user.press("r")
        await user.finishes("the fix was run instead", "What worked: python hello.py", "Done.")
        assert user.screen.count("│ hello 42") == 2


async def test_the_countdown_accepts_even_where_approval_is_needed_too(advised, tries):
    async with advised(app__countdown=1000, sandbox__approve="ask") as user:
        await user.sees("Allow this?", "run it once")
        assert "accepts in" not in user.screen
        user.press("enter", "y")
        await user.sees("This failed before", "Needs approval", "accepts in 9")
        user.main.chat.popup._seconds = 1
        await user.finishes("Done.", "(automatically)")
        assert tries() == 1


async def test_a_message_that_begins_with_a_key_never_answers(advised, tries, server, monkeypatch):
    monkeypatch.setattr(guard, "HOLD_DELAY", 60)
    messages = ("or else", "explain this", "no need", "a bit", "fine")
    async with advised(sandbox__approve="ask") as user:
        await user.sees("run it once")
        user.press("y", "enter")
        for message in messages:
            await user.sees("override: run it", "no: don't run")
            user.press(*message, "enter")
            await user.sees(f"queued  {message}")
        await user.sees("override: run it")
        user.press("a", "enter")
        await user.finishes("Done.")
        assert tries() == 1
        assert all(message in last_message(server) for message in messages)


async def test_keys_go_to_a_draft_until_tab_is_pressed(start, server, repo):
    server.script(bash("touch m"))
    async with start("go", sandbox__approve="ask") as user:
        await user.sees("run it once")
        user.paste("also, ")
        for typed in ("also, ", "also, p", "also, py"):
            await user.until(lambda typed=typed: user.draft == typed)
            await user.until(lambda: user.main.chat.popup._guard.enabled)
            await user.sees("Press tab to answer")
            user.press("p" if typed == "also, " else "y")
        await user.until(lambda: user.draft == "also, pyy")
        assert not (repo / "m").exists()
        user.press("tab", "y")
        await user.finishes("Done.")
        assert (repo / "m").exists() and user.draft == "also, pyy"
        assert not load(repo).sandbox.allow


async def test_an_advisory_that_the_user_accepted_is_marked_when_it_returns(advised, server):
    server.script(bash("./ship.sh"))
    async with advised() as user:
        await user.sees("accept: don't run")
        assert "the agent cannot" not in user.screen
        user.press("a")
        await user.sees("Binding", "the agent cannot", "accept: don't run")


async def test_a_key_pressed_as_the_pop_up_opens_goes_to_the_draft(advised, tries, monkeypatch):
    monkeypatch.setattr(guard, "OPENING_DELAY", 60)
    async with advised() as user:
        await user.sees("This failed before")
        assert "override" not in user.screen
        user.press("o")
        await user.until(lambda: user.draft == "o")
        user.press("escape")
        await user.finishes("Interrupted.")
        assert (tries(), user.draft) == (1, "o")
        await user.sees_no("This failed before")


async def test_keys_meant_for_a_note_never_answer(advised, tries):
    async with advised(size=(70, 30)) as user:
        await user.sees("override: run it")
        user.press("ctrl+n")
        await user.sees("Press ctrl+n to return", "FAILURES")
        user.press("n")
        await user.until(lambda: user.main.chat.notes.typing)
        user.press(*"of a ford", "enter")
        await user.until(lambda: "of a ford" in [n.text for n in user.session.memory.notes.list()])
        user.press("ctrl+n")
        await user.sees("override: run it")
        assert tries() == 1


async def test_keys_are_ignored_after_a_screen_or_the_app_closes(advised):
    async with advised() as user:
        await user.sees("override: run it")
        user.enter("/reviews")
        await user.sees("─ reviews ─")
        user.press("q", "q", "escape")
        await user.sees("─ agent ─")
        user.press("ctrl+q")
        while user.app.is_running:
            user.press("x", "ctrl+c", "escape")
            await asyncio.sleep(0)
    assert user.app.return_code == 0


async def test_approval_once_always_and_no_with_a_reason(start, server, repo):
    server.script(*(bash(line) for line in ("mkdir a", "rmdir a", "mkdir b", "mkdir c")))
    async with start("tidy", sandbox__approve="ask") as user:
        await user.sees("$ mkdir a", "run it once")
        user.press("y")
        await user.sees("$ rmdir a", "no: don't run")
        user.press("n")
        await user.sees("enter refuses")
        user.press(*"a is mine", "enter")
        await user.sees("refused", "↳ a is mine", "$ mkdir b", "allow mkdir in every repository")
        assert "a is mine" in last_message(server)
        user.press("p")
        await user.finishes("Done.")
        assert [path.name for path in sorted(repo.glob("?"))] == ["a", "b", "c"]


async def test_the_whole_proposal_can_be_read_with_nothing_hidden(start, server):
    content = "".join(f"line {number}\n" for number in range(100)) + "last\u202eone\n"
    server.script(
        bash("touch a\rb\u200b" + "\n" * 50 + "rm z"), call("write_file", path="f", content=content)
    )
    async with start("go", sandbox__approve="ask", size=(80, 24)) as user:
        await user.sees(r"touch a\rb\u200b", "↓ more", "run it once")
        user.press(*["pagedown"] * 8)
        await user.sees("rm z")
        user.press("n")
        await user.sees("enter refuses")
        user.press("enter")
        await user.sees("1 + line 0", "run it once")
        user.press(*["pagedown"] * 15)
        await user.sees(r"101 + last\u202eone", "run it once")
        user.press("ctrl+q")
        await user.until(lambda: user.app.return_code == 0)


async def test_a_long_diff_does_not_hide_the_reason(start, server):
    server.script(call("write_file", path="f", content="line\n" * 100))
    async with start("go", sandbox__approve="ask", size=(80, 24)) as user:
        await user.sees("Needs approval: it changes a file", "1 + line", "↓ more")
