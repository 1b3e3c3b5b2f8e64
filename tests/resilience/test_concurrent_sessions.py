"""Two sessions in one repository."""

from concurrent.futures import ThreadPoolExecutor

from remind.agent import events as e
from remind.agent import session_log
from remind.memory.events import MemoryFailed
from remind.testing import bash, call


def test_concurrent_sessions_share_failures_and_undo_only_their_own_edits(drive, repo, server):
    def write_own_files(body):
        name = body["messages"][0]["content"][-1]["text"]
        step = len(body["messages"]) // 2
        return call("write_file", path=f"{name}/{step}", content="x") if step < 15 else "Done."

    agents = {"left": drive(), "right": drive()}
    for name in agents:  # A new file is attributed to any edit running in the same folder.
        (repo / name).mkdir()
    server.respond = write_own_files
    with ThreadPoolExecutor(2) as pool:
        turns = [pool.submit(agent.turn, say=name) for name, agent in agents.items()]
    assert [turn.result().ending for turn in turns] == ["done", "done"]

    left, right = agents.values()
    for _ in range(15):
        left.undo()
    assert [file.parent.name for file in repo.glob("[lr]*/*")] == ["right"] * 15

    left.turn(bash("absent-tool"), "Done.")
    right.turn(bash("absent-tool"), "Done.")
    assert "command not found" in right.questions[0].advisory.text
    assert {summary.title for summary in session_log.sessions(repo)} == set(agents)
    assert not any(agent.seen(e.Warned | MemoryFailed) for agent in agents.values())
