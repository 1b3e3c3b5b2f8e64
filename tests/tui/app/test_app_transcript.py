import threading

from textual import events

from remind.agent import events as e
from remind.agent.session_log import Log, log_dir
from remind.core.actions import Action, Outcome
from remind.models import Reply
from remind.testing import ErrorReply, Turn, bash, call, thinking
from remind.tui.notes.pane import NotesPane

BRACKETS = ["[/var/log]", "x[/", "[k=1,j=2]", "[b tail", "app/[id]/page.tsx", "[/]"]


async def test_a_turn_shows_its_text_commands_and_diffs(start, server, repo):
    (repo / "m.py").write_text("limit = 30\n")
    server.script(
        [thinking("Perhaps the limit."), "Looking at **the limit**.", bash("echo seen; exit 3")],
        call("edit_file", path="m.py", old="30", new="60"),
        "All set.",
    )
    async with start("raise the limit") as user:
        await user.finishes("❯ raise the limit", "∴ Perhaps the limit.", "Looking at the limit.")
        await user.sees("$ echo seen; exit 3", "│ seen", "step 1 · exit 3", "All set.")
        await user.sees("edit m.py", "+1 -1", "1 - limit = 30", "1 + limit = 60")
        assert user.screen.count("All set.") == 1


async def test_output_shows_while_the_command_runs_and_escape_stops_it(start, server):
    server.script(bash("echo early-$((6*7)); sleep 60"))
    async with start("wait") as user:
        await user.sees("early-42", "running", "Running echo early")
        user.press("escape")
        await user.finishes("interrupted", "Interrupted.", "early-42")


async def test_text_streamed_by_a_failed_attempt_is_discarded(start, server):
    second = threading.Event()
    broken = ErrorReply(
        cut=5, ending="error", turn="Void words, many of them, that come to nothing."
    )
    server.script(broken, Turn("Sound words.", delay=second), ErrorReply(401, "invalid x-api-key"))
    async with start("speak") as user:
        await user.sees("Retrying")
        second.set()
        await user.finishes("Sound words.")
        await user.sees_no("Void")
        user.enter("again")
        await user.finishes("✗ ", "key")


async def test_recall_and_reminders_are_marked(start, server):
    server.script(bash("echo one"))
    server.script_reviews([], call("update_notes", reminder="The header row is still missing."))
    async with start(memory__schedule="blocking") as user:
        user.enter("/remember The header row comes from schema.txt")
        await user.sees("Remembered: The header row")
        user.enter("add the header row")
        await user.finishes("Recalled", "Reminder  from memory", "is still missing.")


async def test_long_output_folds_and_unfolds_by_key_and_by_click(start):
    async with start(size=(100, 60)) as user:
        user.enter("!seq -f 'row%g.' 30")
        await user.finishes("row30.", "10 earlier lines")
        await user.sees_no("row1.")
        user.press("ctrl+o")
        await user.sees("row1.")
        user.press("ctrl+o")
        await user.sees_no("row1.")
        await user.pilot.click(offset=user.find("earlier lines"))
        await user.sees("row1.")


async def test_a_selection_is_copied_whole_and_without_its_margin(start, server):
    command = "run " + " ".join(f"--flag{number}" for number in range(12)) + " END"
    server.script(f"Try:\n\n```\n{command}\n```")
    async with start("how?") as user:
        await user.finishes("END")
        (x, y), end = user.find("run --flag0"), user.find("END")
        assert end[1] > y
        await user.pilot.mouse_down(offset=(x, y))
        await user.pilot.hover(offset=(end[0] + 5, end[1]))
        await user.pilot.mouse_up(offset=(end[0] + 5, end[1]))
        user.press("ctrl+c")
        await user.until(lambda: user.app.clipboard == command)


async def test_brackets_are_shown_literally_everywhere(start, server, repo):
    (repo / "app/[id]").mkdir(parents=True)
    (repo / "app/[id]/page.tsx").write_text("old\n")
    line = " ".join(BRACKETS)
    server.script(bash(f"echo '{line}'; touch x; sleep 60"), line)
    async with start(line, sandbox__approve="ask", agent__model="[/]m", size=(160, 40)) as user:
        await user.sees(f"❯ {line}", f"$ echo '{line}'", "run it once", "[/]m ·")
        user.enter(f"later {line}")
        await user.sees(f"queued  later {line}", "run it once")
        user.press("y")
        await user.sees(f"│ {line}", "Running echo '[/var/log] x[/")
        user.press("escape")
        await user.finishes("Interrupted.")
        user.press("enter")
        await user.finishes(f"│   {line}")
        user.enter(f"/remember {line}")
        user.type("@page")
        await user.sees(f"Remembered: {line}", "│ app/[id]/page.tsx")


async def test_escape_sequences_never_reach_the_screen(start, server):
    evil = "a\x1b]52;c;QQ==\x07b\x1b[2Jc\x9b2Jd"
    text = f"{evil} `{evil}` &#27;[2J&#13;\n\n```{evil}\n{evil}\n```"
    write = call("write_file", path=f"{evil}.txt", content=evil)
    server.script([thinking(evil), text, bash(f"echo '{evil}'"), write, call("x", y=evil)], "Over.")
    async with start(evil, size=(160, 60)) as user:
        await user.finishes("Over.", "❯ abcd", r"a\x1b]52")
        user.paste(evil)
        user.press("ctrl+o")
        await user.until(lambda: user.draft == "abcd")
        assert all(row.isprintable() for row in user.screen.split("\n"))


async def test_a_flood_of_output_leaves_the_prompt_working(start):
    async with start() as user:
        user.enter("!yes flood")
        await user.sees("│ flood")
        user.type("still here")
        await user.sees("❯ still here")
        assert len(user.main.transcript.entries[-1].live) <= 20_000
        user.press("escape")
        await user.finishes("interrupted")


async def test_a_long_session_adds_no_widgets_and_can_be_scrolled_through(start, repo):
    log = Log(log_dir(repo) / "long.jsonl")
    for step in range(1, 1001):
        log.append(e.MessageSent(f"question {step}?"), 0)
        log.append(e.UserRan(Action.bash(f"echo {step}"), Outcome(f"{step}", 0)), 0)
        reply = Reply(({"type": "text", "text": f"answer {step}."},), "end_turn")
        log.append(e.ModelReplied(step, reply), 0)
    log.close()
    async with start(resume="long") as user:
        await user.sees("answer 1000.")
        assert len(user.main.query("*")) < 50
        user.press("ctrl+home")
        await user.sees("question 1?", "↓ ctrl+end")
        user.press("pagedown")
        await user.sees("question 8?")
        user.main.post_message(NotesPane.StepChosen("long", 500))
        await user.sees("answer 500.")
        await user.sees_no("question 500?")
        user.press("ctrl+up")
        await user.sees("question 500?")
        user.app.post_message(events.AppBlur())
        user.app.post_message(events.AppFocus())
        user.press("ctrl+end")
        await user.sees("answer 1000.")
