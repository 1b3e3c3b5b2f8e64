from remind.testing import bash


async def test_a_commands_changes_are_shown_previewed_and_rewound(start, server, repo):
    (repo / ".gitignore").write_text(".env\n")
    server.script(bash("echo made-$((6*7)) | tee .env > '[b]new'"))
    async with start("make it") as user:
        await user.finishes("[b]new", "1 + made-42", "No undo for .env (created; ignored", "Done.")
        user.enter("/rewind")
        await user.sees("Rewind to before which message?")
        user.press("enter")
        await user.sees("Removes:", "Files and conversation")
        user.press("b")
        await user.finishes("Rewound the conversation and files", "Not reverted: .env")
        await user.until(lambda: user.draft == "make it")
        await user.sees_no("made-42")
    assert not (repo / "[b]new").exists()


async def test_a_small_terminal_shows_the_lines_that_an_undo_would_change(start, server, repo):
    for name in "ab":
        (repo / name).write_text("".join(f"{name}-line-{number}\n" for number in range(9)))
    server.script(bash("for f in a b; do sed s/line-4/edited/ $f > new; mv new $f; done"))
    async with start("edit them", size=(80, 24)) as user:
        await user.finishes("Done.", "─ notes")
        user.enter("/undo")
        await user.sees("Restores: a, b", "+ a-line-4", "+ b-line-4")
        await user.sees_no("─ notes")
        assert "a-line-2" not in user.screen
        user.press("escape")
        await user.sees("─ notes")
