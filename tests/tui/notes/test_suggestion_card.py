from remind.memory.suggestions.store import Suggestions
from remind.memory.suggestions.suggestion import Rule
from tests.tui.notes.test_notes_pane import notes, pane_on  # noqa: F401
from tests.tui.screen_helpers import press_and_wait, screen, until, until_shown


def suggest(store, text, sessions, **fields):
    evidence = {f"[b]{text}[/] please": [str(number) for number in range(sessions)]}
    Suggestions(store).add_evidence([("", Rule(text, **fields), evidence)])


async def test_suggestions_are_shown_and_answered_with_one_key_each(notes):  # noqa: F811
    suggest(notes, "Tag releases", 3, on_command="npm publish")
    async with pane_on(notes) as (app, _):
        await until(app, "You asked for this in 3 sessions")
        assert "“[b]Tag releases[/] please”" in screen(app) and "before `npm publish`" in screen(
            app
        )

        for text, sessions in (("Sign commits", 6), ("Use tabs", 5), ("Write British", 4)):
            suggest(notes, text, sessions)
        await until(app, "4 of 4")  # The card does not change under the user's finger.
        await press_and_wait(app, "x", "u", "a", "u", "a", "s", "A", "w")
        await until(app, "reword")
        await press_and_wait(app, *" English", "enter", "x")
        await until_shown(app, lambda shown: "SUGGESTED" not in shown)
    assert [(note.text, note.scope, note.on_command) for note in notes.list()] == [
        ("Tag releases", "repo", "npm publish"),
        ("Use tabs", "user", ""),
        ("Write British English", "repo", ""),
    ]
    assert Suggestions(notes).waiting() == []
