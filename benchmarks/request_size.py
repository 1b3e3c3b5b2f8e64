"""Count the characters that remind, Claude Code and Codex send for the same scripted task.

For the peers, run this under `python -m tests.peers.isolation`.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.step import OURS, scratch
from remind.testing import Turn, bash
from remind.testing.script import Body
from tests.peers.conftest import SHELL
from tests.peers.isolation import Peer, Unavailable
from tests.peers.responses import ResponsesServer

STEPS = 50
REPLY_S = 0.5  # Lets each review finish within its step. Merged reviews would send less.
COMMANDS = ("cat src/{0}.py", "grep -r 'value = 1' src", "echo {0} >> done.txt", "seq 1 300", "ls")
PROGRAMS = {"remind": OURS, "remind --no-memory-agent": [*OURS, "--no-memory-agent"]}
PEERS = {"Claude Code": "claude", "Codex": "codex"}
PROMPT_FIELDS = ("tools", "system", "instructions", "messages", "input")  # In a cache's order.


def requests(agent: str, steps: int) -> tuple[list[Body], list[Body]]:
    """Run the task, and return the requests to the acting model and to the memory model."""
    commands = [COMMANDS[step % len(COMMANDS)].format(step) for step in range(steps)]
    run_command = SHELL[PEERS[agent]] if agent in PEERS else bash
    with scratch() as (home, repo), ResponsesServer() as server:
        server.script(*(Turn(run_command(command), delay=REPLY_S) for command in commands))
        if agent in PEERS:
            peer = Peer(PEERS[agent], home, server.url)
            peer.configure(repo)
            peer.run(peer.command("Go."), repo).check_returncode()
        else:
            environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
            environment |= {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": server.url}
            subprocess.run(
                PROGRAMS[agent], cwd=repo, env=environment, capture_output=True, check=True
            )
        writes = sum("done.txt" in command for command in commands)
        assert len((repo / "done.txt").read_text().split()) == writes, f"{agent} did not write"
        assert len(server.requests) == steps + 1, f"{agent} sent {len(server.requests)} requests"
    return server.requests, server.review_requests


def prompt_blocks(body: Body) -> Iterator[str]:
    """Yield each tool definition and content block as JSON, without its cache marker."""
    for field in PROMPT_FIELDS:
        for item in as_blocks(body.get(field, [])):
            for block in (
                as_blocks(item["content"]) if "role" in item and "content" in item else [item]
            ):
                unmarked = {key: value for key, value in block.items() if key != "cache_control"}
                yield json.dumps(unmarked, ensure_ascii=False, separators=(",", ":"))


def as_blocks(content: str | list[Body]) -> list[Body]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def uncached(bodies: list[Body]) -> int:
    """Count the characters that follow the blocks that a request shares with an earlier one."""
    cache: dict[str, dict] = {}  # A trie of blocks.
    total = 0
    for body in bodies:
        node = cache
        for block in prompt_blocks(body):
            if block not in node:
                total += len(block)
            node = node.setdefault(block, {})
    return total


def main(steps: int) -> None:
    print(f"Characters in the first request, and uncached characters over {steps} steps")
    for agent in (*PROGRAMS, *PEERS):
        try:
            acting, reviews = requests(agent, steps)
        except Unavailable as why:
            print(f"  {agent}: skipped, {why}")
        else:
            print(
                f"  {agent}: first {uncached(acting[:1]):,}, "
                f"uncached {uncached(acting) + uncached(reviews):,} "
                f"({uncached(reviews):,} in {len(reviews)} reviews)"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else STEPS)
