from threading import Event

from remind.testing import Turn, bash, call


async def test_a_subagent_is_shown_live_then_folded_and_again_on_resume(start, server):
    finish = Event()
    report = Turn("All is [b]well.", delay=finish)
    server.script(call("subagent", prompt="Look around"), bash("echo $((6*7))x"), report)
    async with start("delegate", memory__agent=False) as user:
        await user.sees("subagent Look around", "1 action · running", "echo $((6*7))x")
        finish.set()
        await user.finishes("1 action · done", "All is [b]well.", "Done.")
        assert "echo" not in user.screen
        session = user.session.id
    async with start(resume=session, memory__agent=False) as user:
        await user.sees("1 action · done")
        user.press("ctrl+o")
        await user.sees("│ 42x")
