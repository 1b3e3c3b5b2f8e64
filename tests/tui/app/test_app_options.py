import asyncio
import json

from remind.agent.questions import Option, OptionQuestion
from remind.testing import call


async def test_a_question_is_answered_by_key_or_in_words_and_never_by_enter(start, server):
    ask = call("ask_user", question="Which [b]database?", options=["SQLite", "[red]Postgres"])
    server.script(ask, ask)
    async with start("choose", size=(80, 24), app__countdown=1) as user:
        await user.sees("The agent asks", "Which [b]database?", "2  [red]Postgres")
        assert "accepts in" not in user.screen
        user.press("enter", "2")
        await user.sees("The user answered: [red]Postgres", "type an answer")
        user.press("t")
        await user.sees("enter sends it")
        user.press("enter", *"DuckDB", "enter")
        await user.finishes("Done.")
    assert "answered: DuckDB" in json.dumps(server.requests[-1]["messages"][-1])


async def test_questions_from_two_threads_are_shown_in_turn_and_escape_answers_none(start):
    async with start() as user:
        question = OptionQuestion("Allow?", "A job asks.", (Option("y", "yes please"),))
        asking = [asyncio.create_task(asyncio.to_thread(user.session.ask, question)) for _ in "ab"]
        await user.sees("yes please")
        user.press("y")
        await asyncio.wait(asking, return_when=asyncio.FIRST_COMPLETED)
        await user.sees("yes please")
        user.press("escape")
        assert sorted(answer.key for answer in await asyncio.gather(*asking)) == ["", "y"]


async def test_a_plan_is_edited_and_its_steps_appear_in_the_notes(start, server):
    server.script("1. Paint the shed")
    async with start("plan it", agent__plan=True) as user:
        await user.sees("· plan ·", "Accept this plan?", "keep planning")
        user.press("e")
        await user.sees("enter sends it")
        user.press(*" red", "enter")
        await user.finishes("Plan accepted, as edited", "Done.", "· all ·")
        await user.until(lambda: user.screen.count("Paint the shed red") == 2)
