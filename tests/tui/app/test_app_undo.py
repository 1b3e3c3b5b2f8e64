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
