import json
import os
import shlex
import sys
import threading
from pathlib import Path

import pytest
from PIL import Image
from rich.cells import cell_len

from remind.testing import Turn, bash
from remind.tui.prompt.images import dropped_images


def said(server):
    return [block.get("text") for block in server.requests[-1]["messages"][-1]["content"]]


async def test_a_paste_loses_nothing_and_is_neither_sent_early_nor_a_command(start, server):
    log = "".join(f"line {number}\r\n" for number in range(5000))
    async with start() as user:
        user.paste("/tmp/x failed\r\n\tline two\r\n")
        user.paste(log)
        await user.sees("/tmp/x failed", "line two", "[paste 1: 5,000 lines]")
        assert not server.requests
        user.press("enter")
        await user.finishes("Done.", "5,002 lines in all")
        assert f"/tmp/x failed\n\tline two\n{log}".replace("\r", "").strip() in said(server)

        user.enter("!touch made\nis what the log said")
        await user.finishes("❯ !touch made")
        assert "!touch made\nis what the log said" in said(server)


async def test_wide_characters_arrive_whole_and_columns_line_up(start, server):
    text = "修复\u3000测试 한글 👩‍💻"
    async with start() as user:
        user.type(text)
        user.press("ctrl+j", "x", "backspace", "y", "enter")
        await user.finishes("Done.", text)
        assert f"{text}\ny" in said(server)
        assert {cell_len(row) for row in user.screen.split("\n")} == {120}


async def test_messages_are_queued_during_a_turn_and_can_be_edited(start, server):
    go = threading.Event()
    server.script(Turn(bash("true"), delay=go))
    async with start("first") as user:
        await user.sees("Thinking")
        await user.until(lambda: server.requests)  # Any sooner, it would join the first request.
        user.enter("second")
        await user.sees("queued  second")
        user.press("up")
        await user.until(lambda: user.draft == "second")
        user.press(*" thought", "enter")
        await user.sees("queued  second thought")
        user.enter("/undo")
        await user.sees("The agent is busy")
        go.set()
        await user.finishes("Done.", "❯ second thought")
        await user.sees_no("queued  second")
        assert said(server).count("second thought") == 1


async def test_history_survives_a_restart_and_keeps_the_draft(start):
    async with start() as user:
        user.enter("/stats")
        user.enter("/cost")
        await user.sees("Cost of this session")
    async with start() as user:
        user.press(*"draft", "up", "up", "up")
        await user.until(lambda: user.draft == "/stats")
        user.press("down", "down")
        await user.until(lambda: user.draft == "draft")


async def test_a_file_is_completed_and_attached(start, server, repo):
    (repo / "src").mkdir()
    (repo / "src/my export.py").write_text("the_contents = 1\n")
    (repo / "export.log").write_text("")
    (repo / ".gitignore").write_text("*.log\n")
    async with start() as user:
        user.type("@s")
        await user.sees("│ src/ ")
        user.press("tab", "tab")
        await user.until(lambda: user.draft == '@"src/my export.py" ')
        user.press("ctrl+u", *"see @expo")
        await user.sees("src/my export.py")
        await user.sees_no("export.log")
        user.press("enter")
        await user.until(lambda: user.draft == 'see @"src/my export.py" ')
        user.press("enter")
        await user.finishes("attached src/my export.py", "Done.")
        assert "the_contents" in json.dumps(server.requests[-1])


async def test_resizing_keeps_the_draft_and_the_notes_accessible(start):
    async with start() as user:
        user.type("/m")
        await user.sees("/model", "─ notes ─")
        for size in ((60, 20), (20, 6), (1, 1), (120, 40), (60, 20)):
            await user.pilot.resize_terminal(*size)
        await user.sees("❯ /m", "/model")
        await user.sees_no("─ notes ─")
        user.press("escape")
        await user.sees_no("/model")
        user.press("ctrl+n")
        await user.sees("─ notes ─")
        user.press("ctrl+n")
        await user.sees("─ agent ─")
        await user.pilot.resize_terminal(80, 24)
        await user.sees("─ notes ─", "─ agent ─", "^q quit", "❯ /m")
        user.press("f2")
        await user.sees_no("─ notes ─")


@pytest.mark.parametrize(
    "form", [str, shlex.quote, lambda path: path.replace(" ", "\\ "), lambda p: Path(p).as_uri()]
)
def test_a_dropped_image_is_recognised_as_each_terminal_pastes_it(tmp_path, form):
    image = tmp_path / "Screen shot é.PNG"
    image.touch()
    assert dropped_images(f"{form(str(image))} ") == [str(image)]
    assert dropped_images(f"{form(str(image))} isn't right") == []


async def test_dropped_and_copied_images_are_sent(start, server, tmp_path, monkeypatch):
    image, clipboard_program = tmp_path / "my shot.png", tmp_path / "xclip"
    Image.new("RGB", (3, 2)).save(image)
    clipboard_program.write_text(f"#!/bin/sh\ncat {shlex.quote(str(image))}\n")
    clipboard_program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    async with start() as user:
        user.type("see")
        user.paste(shlex.quote(str(image)))
        await user.until(lambda: user.draft == f'see @"{image}" ')
        expected = 1
        if sys.platform == "linux":
            user.press("ctrl+v")
            await user.until(lambda: user.draft.endswith(".png "))
            expected = 2
        user.press("enter")
        await user.finishes("Done.")
        blocks = server.requests[-1]["messages"][-1]["content"]
        assert [block["type"] for block in blocks].count("image") == expected


async def test_a_folded_paste_opens_for_editing(start):
    async with start() as user:
        user.paste("".join(f"row {number}\n" for number in range(30)))
        await user.sees("[paste 1: 30 lines]")
        user.press("ctrl+o")
        await user.sees("row 29")
        user.press("ctrl+underscore")
        await user.sees("[paste 1: 30 lines]")
