import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing, nullcontext

import pytest
from rich.cells import cell_len
from textual import events
from textual.app import App
from textual.geometry import Region

from remind.memory.database import Database
from remind.memory.events import (
    BudgetChanged,
    MemoryFailed,
    ReminderSettled,
    Reviewed,
    ReviewStarted,
)
from remind.memory.notes import Notes
from remind.models import Usage
from remind.tui.notes import note_list
from remind.tui.notes.pane import NotesPane
from tests.tui.screen_helpers import (
    lines,
    press,
    press_and_wait,
    running,
    screen,
    until,
    until_shown,
)

MARKUP_LIKE = ["[/var/log]", "x[/", "[k=1,j=2]", "[b tail", "app/[id]/page.tsx", "$primary [/]"]


class PaneApp(App):
    def __init__(self, pane):
        super().__init__()
        self.pane, self.received = pane, []

    def compose(self):
        yield self.pane

    def suspend(self):
        return nullcontext()  # There is no terminal to give up.

    def notify(self, message, **options):
        super().notify(message, **options | {"timeout": 600})  # A slow machine must see it too.

    def on_notes_pane_step_chosen(self, message):
        self.received.append((message.session, message.step))

    def on_notes_pane_reviews_requested(self):
        self.received.append("reviews")


@pytest.fixture
def notes(tmp_path):
    with closing(Database(tmp_path / "memory.db")) as db:
        yield Notes(db)


@asynccontextmanager
async def pane_on(notes, *, size=(60, 40), wait=True, **options):
    app = PaneApp(NotesPane(notes, "s1", **options))
    async with running(app, size=size, notifications=True) as pilot:
        await until(app, lambda: not wait or app.pane.list.all_notes is not None)
        await pilot.pause()
        yield app, pilot


def texts(notes):
    return [note.text for note in notes.list("s1")]


async def test_notes_are_grouped_and_show_their_author_labels_and_counters(notes):
    failure = {"fix": "uv run pytest", "warned": 3, "heeded": 2, "wrong": 1, "muted": True}
    notes.add("no pytest", kind="failure", author="gate", step=1, **failure)
    notes.add("port 9100", author="memory", stale=True, unverified=True, created=0.0)
    notes.add("header", kind="todo", scope="task", session="s1", status="done")
    notes.add("elsewhere", kind="todo", scope="task", session="s2")
    notes.add("keep out", kind="requirement", pinned=True, on_path="gen/*", on_command="make gen")
    async with pane_on(notes) as (app, _):
        shown = screen(app)
    expected = [
        *("REQUIREMENTS", "keep out", "before `make gen`", "before editing `gen/*`"),
        *("you · now · pinned",),
        *(
            "TO DO",
            "☑ header",
            "task",
            "FACTS",
            "port 9100",
            "d · when relevant · stale · unverified",
        ),
        *("FAILURES", "→ uv run pytest", "warned 3× · heeded 2× · wrong 1×", "step 1 · muted"),
    ]
    places = [shown.index(text) for text in expected]
    assert places == sorted(places)
    assert "elsewhere" not in shown


async def test_the_editor_sets_moments_conditions_and_scope(notes):
    async with pane_on(notes, size=(40, 24)) as (app, _):
        await press_and_wait(app, "n", *"Short", "enter")
        assert "every turn" in screen(app)
        await press_and_wait(app, "e", "down", *"^a$", "enter")
        await until_shown(app, lambda shown: "never match" in shown)
        await press_and_wait(app, *["backspace"] * 3)
        await until(app, "before command git push")
        await press_and_wait(app, *"`ci`", "tab", "down", "x", "space")
        await press_and_wait(app, "down", "down", *"tox", "down", "space", "enter")
        [note] = notes.list()
        assert (note.kind, note.scope, note.on_finish) == ("preference", "user", True)
        assert (note.on_command, note.on_path, note.unless_ran) == ("ci", "", "tox")
        await until_shown(app, lambda shown: "unless passed" not in shown)
        await press_and_wait(app, "u", "e", "up", "escape")
        assert app.pane.list.has_focus
    assert [(note.scope, note.has_trigger) for note in notes.list()] == [("repo", False)]


async def test_a_first_note_is_written_with_its_kind(notes):
    async with pane_on(notes) as (app, _):
        assert "Nothing remembered yet" in screen(app)
        await press_and_wait(app, "n", "tab", *"dump", "enter", "n", "tab", "tab", "x", "enter")
        assert not app.pane.typing
        await press_and_wait(app, "n", "y", "escape")
        await until_shown(app, lambda shown: "new preference" not in shown)
    assert [(n.text, n.kind, n.scope, n.author) for n in notes.list("s1")] == [
        ("dump", "requirement", "repo", "user"),
        ("x", "todo", "repo", "user"),
    ]


async def test_changes_are_undone_in_reverse_order(notes):
    note = notes.add("header", kind="todo", author="memory", unverified=True)

    def state():
        n = notes.get(note.id)
        return n and (n.text, n.author, n.unverified, n.pinned, n.muted, n.status)

    async with pane_on(notes) as (app, _):
        states = [state()]
        for keys in (["e", "s", "enter"], ["p"], ["m"], ["space"], ["d"]):
            await press_and_wait(app, *keys)
            states.append(state())
        assert states[-2:] == [("headers", "user", False, True, True, "done"), None]
        for earlier in reversed(states[:-1]):
            await press_and_wait(app, "u")
            assert state() == earlier


async def test_another_process_changes_the_pane_but_not_the_draft_or_the_cursor(notes, monkeypatch):
    monkeypatch.setattr(note_list, "HIGHLIGHT_SECONDS", 600)
    notes.add("second")
    notes.add("first")
    async with pane_on(notes) as (app, _):
        await press_and_wait(app, "down", "e", "!")
        code = (
            "import sys, pathlib, remind.memory.notes as m;"
            "m.Notes(m.Database(pathlib.Path(sys.argv[1]))).add('arrival', kind='requirement')"
        )
        subprocess.run([sys.executable, "-c", code, notes.db.path], check=True)
        await until(app, "arrival")
        assert app.pane.list.highlighted == {"n3"}
        assert app.pane.list.selected.text == "second"
        await press_and_wait(app, "?", "enter")
    assert texts(notes) == ["second!?", "first", "arrival"]


async def test_an_edit_is_kept_if_its_note_is_deleted_meanwhile(notes):
    note = notes.add("doomed", author="memory")
    async with pane_on(notes) as (app, _):
        await press_and_wait(app, "enter", "!")
        notes.remove(note.id, by="memory")
        await press_and_wait(app, "enter")
    assert texts(notes) == ["doomed!"]


async def test_keys_typed_ahead_of_the_screen_act_in_order(notes):
    async with pane_on(notes) as (app, _):
        press(app, "n", *"dump", "enter", "p", "n", *"deep", "enter", "home", "e", "s", "enter")
        await until(app, lambda: texts(notes) == ["dumps", "deep"])
    assert notes.get("n1").pinned


async def test_a_field_can_be_drawn_once_more_after_it_has_closed(notes):
    async with pane_on(notes) as (app, _):
        await press_and_wait(app, "n", "x")
        await until(app, "new preference")
        field = app.focused
        await press_and_wait(app, "enter")
        await until(app, lambda: not field.is_attached)
        assert [strip.text for strip in field.render_lines(Region(0, 0, 2, 1))] == ["  "]


async def test_a_paste_keeps_all_its_lines_and_none_of_its_escapes(notes):
    async with pane_on(notes) as (app, _):
        await press_and_wait(app, "n")
        app.post_message(events.Paste("one\r\n\x1b]0;title\x07two"))
        await until(app, "one two")
        await press_and_wait(app, "enter")
    assert texts(notes) == ["one two"]


async def test_a_typed_wide_space_and_joiner_are_kept(notes):
    async with pane_on(notes) as (app, _):
        press(app, *"n修\u3000👩\u200d💻", "enter")
        await until(app, lambda: texts(notes) == ["修\u3000👩\u200d💻"])


async def test_the_filter_matches_text_and_labels_until_it_is_closed(notes):
    notes.add("Apples", pinned=True)
    notes.add("apricots")
    notes.add("pears")
    async with pane_on(notes) as (app, _):
        await press_and_wait(app, "slash", *"ap")
        await until(app, "2 of 3")
        await press_and_wait(app, *" pin", "enter", "d")
        assert texts(notes) == ["apricots", "pears"]
        await until(app, "No note matches")
        assert app.pane.escape()
        await until(app, "pears")
        assert not app.pane.escape()


async def test_keys_ask_for_the_step_and_the_reviews(notes):
    notes.add("x", author="memory", session="s0", step=7)
    async with pane_on(notes) as (app, _):
        await press_and_wait(app, "g", "r")
        await until(app, lambda: app.received == [("s0", 7), "reviews"])


async def test_a_long_list_scrolls_by_key_and_selects_by_click(notes):
    with notes.db.transaction():
        for number in range(300):
            notes.add(f"item {number}.", kind="todo", created=float(number))
    async with pane_on(notes, size=(40, 16)) as (app, pilot):
        await press_and_wait(app, "end")
        await until(app, "item 299.")
        await press_and_wait(app, "home")
        await until(app, "item 0.")
        await press_and_wait(app, "pagedown", "pagedown")
        await until_shown(app, lambda shown: "item 0." not in shown)
        row = next(y for y, line in enumerate(lines(app)) if app.pane.list.selected.text in line)
        above = lines(app)[row - 2]
        await pilot.click(offset=(8, row - 2))
        assert app.pane.list.selected.text in above


async def test_an_unfocused_pane_scrolls_to_a_changed_note(notes):
    for number in range(20):
        notes.add(f"fact {number}")
    async with pane_on(notes, size=(40, 16)) as (app, _):
        app.set_focus(None)
        notes.add("far below", kind="failure", author="gate")
        await until(app, "far below")
        app.pane.focus()
        await until(app, "▎▪ fact 19")


async def test_text_is_shown_as_text_and_wide_characters_line_up(notes):
    for text in [*MARKUP_LIKE, "修复测试 한글 👩‍💻 " * 9]:
        notes.add(text)
    notes.db.run("UPDATE notes SET fix = ?", "a\x1b]52;c;AAAA\x07\x9b2J\tb")
    async with pane_on(notes) as (app, _):
        assert all(text in screen(app) for text in [*MARKUP_LIKE, "→ a b", "修复测试"])
        assert {cell_len(line) for line in lines(app)} == {60}
        assert {line[-1] for line in lines(app)[1:-1]} == {"│"}
        await press_and_wait(app, "down", "d")
        await until(app, "Deleted “$primary [/]”")


async def test_a_draft_survives_resizing_to_one_cell(notes):
    notes.add("修复测试 " * 30, fix="x" * 200, on_path="gen/*")
    async with pane_on(notes) as (app, pilot):
        await press_and_wait(app, "slash", "enter", "n", *"/m")
        for size in ((20, 6), (9, 30), (5, 30), (3, 3), (1, 1), (60, 40)):
            await pilot.resize_terminal(*size)
            screen(app)
        await press_and_wait(app, "enter")
    assert "/m" in texts(notes)


async def test_the_pane_says_what_the_memory_agent_is_doing(notes):
    def reviewed(**fields):
        return Reviewed(1, 3, "", {}, Usage(), 0.1, **fields)

    async with pane_on(notes, size=(80, 40), agent=False) as (app, _):
        await until(app, "memory agent: off")
        for event, words in (
            (ReviewStarted(3), "reviewing step 3"),
            (reviewed(), "reviewed step 3"),
            (reviewed(reminder="x"), "has a reminder"),
            (ReminderSettled(1, "delivered"), "reminded after step 3"),
            (ReminderSettled(1, "repeat"), "dropped: it repeats an earlier one"),
            (reviewed(fault="[/] 429\x1b[2J"), "review failed: [/] 429 "),
            (BudgetChanged("backed_off"), "over budget"),
            (BudgetChanged("stopped"), "stopped"),
            (MemoryFailed("the gate was slow"), "the gate was slow"),
        ):
            app.pane.show(event)
            await until(app, words)


async def test_a_store_that_cannot_be_read_is_reported_and_tried_again(notes):
    with closing(sqlite3.connect(notes.db.path)) as other:
        other.execute("PRAGMA user_version = 99")
        async with pane_on(notes, size=(200, 20), wait=False) as (app, _):
            await until(app, "from a newer remind")
            other.execute("PRAGMA user_version = 0")
            await until(app, "Nothing remembered yet")
            await until(app, lambda: "newer" not in screen(app))


async def test_a_note_that_cannot_be_saved_stays_in_its_editor(notes):
    async with pane_on(notes) as (app, _):
        with closing(sqlite3.connect(notes.db.path, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            await press_and_wait(app, "n", "x", "enter")
            await until(app, "locked")
        await press_and_wait(app, "enter")
    assert texts(notes) == ["x"]


async def test_invalid_toml_from_the_editor_is_kept_and_reopened(notes, monkeypatch, tmp_path):
    def editor(script):
        monkeypatch.setenv("VISUAL", f"edit() {{ {script}; }}; edit")

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    notes.add("old words")
    async with pane_on(notes, size=(160, 40)) as (app, _):
        editor("exit 3")
        await press_and_wait(app, "E")
        await until(app, "The editor")
        editor('text=$(sed "s/old words/new words/" "$1"); printf "%s\\n[[oops" "$text" >"$1"')
        await press_and_wait(app, "E")
        await until(app, "reopen")
        assert texts(notes) == ["old words"]
        editor('text=$(grep -v oops "$1"); printf %s "$text" >"$1"')
        await press_and_wait(app, "E")
    assert texts(notes) == ["new words"]
    assert not list(tmp_path.glob("*.toml"))
