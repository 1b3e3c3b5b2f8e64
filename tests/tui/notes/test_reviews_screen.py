from remind.memory.events import Reviewed
from remind.models import Usage
from remind.tui.notes.reviews import ReviewsScreen
from tests.tui.screen_helpers import opened, screen, until


async def test_each_review_shows_its_input_output_cost_and_reminder_status():
    output = {"add": [{"kind": "fact", "text": "x[/"}], "drop": ["n4"]}
    reviews = [
        Reviewed(1, 0, "first input", {}, Usage(cost=None), 0.5, fault="429 [/]"),
        Reviewed(2, 3, "[b \x1b[2Jinput", output, Usage(900, 50, cost=0.0021), 1.5, "Mind it"),
    ]
    async with opened(ReviewsScreen(reviews, {2: "stale"}), (100, 40)) as (app, pilot):
        await until(app, "review of step 3")
        for words in ("$0.0021", "Mind it", "too late", "+ fact x[/", "- note n4", "[b input"):
            assert words in screen(app)
        await pilot.press("down")
        await until(app, "first input")
        assert "429 [/]" in screen(app) and "price unknown" in screen(app)
        await pilot.press("escape")
        await until(app, lambda: app.results == [None])


async def test_output_of_the_wrong_shape_is_still_shown():
    output = {"add": "just text", "revise": [7, None, {"text": ["a"]}], "drop": {"id": 1}}
    async with opened(ReviewsScreen([Reviewed(1, 1, "", output, Usage(), 0)], {})) as (app, _):
        await until(app, "5 changes")
        assert "just text" in screen(app)


async def test_an_empty_list_shows_a_placeholder():
    async with opened(ReviewsScreen([], {})) as (app, pilot):
        await pilot.press("down", "end", "tab")
        assert "No reviews yet" in screen(app)
