from remind.tui.dialogs import Dialog, DialogOption


async def test_a_long_label_leaves_room_for_its_hint(start):
    option = DialogOption("/jobs 1", "1  " + "serve " * 20, "running http://localhost:54321")
    async with start(size=(80, 24)) as user:
        user.app.push_screen(Dialog("Background commands", options=[option]))
        await user.sees(option.hint)
