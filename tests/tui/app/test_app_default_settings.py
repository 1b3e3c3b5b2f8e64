"""The other tests of the app turn off approval and the sandbox."""

from remind.config.settings import SandboxSettings
from remind.testing import bash


async def test_a_turn_runs_confined_and_shows_its_advisory(start, server, repo, home):
    outside = home / "outside.txt"
    touch = bash(f"touch inside.txt {outside} 2>/dev/null; true")
    server.script(touch, bash("absent-tool"), bash("absent-tool"))
    async with start(
        "go",
        sandbox__approve=SandboxSettings.approve,
        sandbox__confine=SandboxSettings.confine,
    ) as user:
        await user.sees("This failed before", "command not found", "accept: don't run")
        user.press("a")
        await user.finishes("Done.", "Advisory")
    assert (repo / "inside.txt").exists() and not outside.exists()
