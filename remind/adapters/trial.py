"""Run one turn inside a task's container: `python -m remind.adapters.trial RUN STATE LOGS`.

Unlike `remind run`, this never closes the session. Closing would stop every process that the shell
started, and many tasks are verified against a server that the agent leaves running. The task comes
from RUN/request.json, the exit status goes to RUN/status, and creating RUN/stop interrupts the
turn.
"""

import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from remind.agent.events import TurnEnded
from remind.agent.questions import unattended
from remind.agent.session import LAST_NOTES_WAIT, Session
from remind.agent.session_log import SESSIONS_FOLDER
from remind.agent.wiring import open_session
from remind.config.load import load
from remind.memory.options import MemoryOptions


def main(run: Path, state: Path, logs: Path) -> None:
    request, root = json.loads((run / "request.json").read_bytes()), Path.cwd()
    settings = load(root, request["settings"], Path(os.devnull))
    for folder in (state, logs):
        folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (state / SESSIONS_FOLDER).symlink_to(logs)  # Harbor downloads the log, but no other state.

    options = MemoryOptions(suggest=False)  # Nobody is there to accept a suggested rule.
    with open_session(
        root, settings, emit=lambda _: None, ask=unattended, state=state, memory_options=options
    ) as session:
        ended = turn(session, request["task"], run / "stop")
        session.memory.wait_for_reviews(LAST_NOTES_WAIT)
        session.memory.close()
        if ended.ending == "failed":
            print(f"remind: {ended.message}", file=sys.stderr, flush=True)
        (run / "status").write_text(str(int(ended.ending == "failed")))
        while True:
            signal.pause()


def turn(session: Session, task: str, stop: Path) -> TurnEnded:
    """Run a turn, and interrupt it once the file `stop` exists."""
    with ThreadPoolExecutor(1) as worker:
        future = worker.submit(session.turn, task)
        while wait([future], timeout=0.1).not_done:
            if stop.exists():
                session.interrupt()
        return future.result()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
