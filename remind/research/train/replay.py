"""Restoring an episode at one of its reviews, by playing its log through the real loop again.

Both models repeat what they said, and every action runs anew. So the files, the history, the
shell and the notes all come back, for as long as the log exists.
"""

import json
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from threading import Event

from remind.agent import events as e
from remind.agent.session import Session
from remind.memory.events import Reviewed
from remind.memory.review.answer import Update
from remind.models import Model, ModelError, OnDelta, Reply, Request
from remind.research.train.wording import answer

DIVERGED = "The episode no longer runs as it was logged."


class Replay:
    """The episode of `events` as it was until `review`, which is answered with `update`.

    After that the acting model is itself again. The memory agent stays silent, so that the end of
    the episode is owed to this review alone.
    """

    def __init__(self, events: Sequence[e.Event], review: int, update: Update) -> None:
        self._replies: deque[Reply] = deque()
        self._updates: deque[Update] = deque()
        for event in events:
            match event:
                case e.SessionStarted():
                    self._old_root = event.root
                case e.ModelReplied():
                    self._replies.append(event.reply)
                case e.Compacted():
                    self._replies.append(_saying(event.summary))
                case Reviewed() if event.review == review:
                    self._updates.append(update)
                    break
                case Reviewed():
                    self._updates.append(event.output)
        self.delivered = False

    def take_over(self, session: Session) -> None:
        session.model = Actor(self, session.model, str(session.root))
        session.memory.set_model(Reviewer(self))

    def next_reply(self, root: str) -> Reply | None:
        """The acting model's next logged reply, moved to `root`; None once it is on its own."""
        if self.delivered:
            return None
        if not self._replies:
            raise ModelError(DIVERGED)
        reply = self._replies.popleft()
        # Signed thinking is bound to the history before it, in which paths and times now differ.
        blocks = json.dumps([block for block in reply.content if "thinking" not in block["type"]])
        old, new = (json.dumps(path)[1:-1] for path in (self._old_root, root))
        return replace(reply, content=tuple(json.loads(blocks.replace(old, new))))

    def next_update(self) -> Update:
        if len(self._updates) == 1:
            self.delivered = not self._replies
        return self._updates.popleft() if self._updates else {}


class Actor:
    def __init__(self, replay: Replay, live: Model, root: str) -> None:
        self.name, self.context_tokens = live.name, live.context_tokens
        self._replay, self._live, self._root = replay, live, root

    def reply(
        self, request: Request, on_delta: OnDelta | None = None, stop: Event | None = None
    ) -> Reply:
        return self._replay.next_reply(self._root) or self._live.reply(request, on_delta, stop)


class Reviewer:
    name, context_tokens = "replay", 128_000

    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    def reply(
        self, request: Request, on_delta: OnDelta | None = None, stop: Event | None = None
    ) -> Reply:
        return _saying(answer(self._replay.next_update()))


def _saying(text: str) -> Reply:
    return Reply(({"type": "text", "text": text},), "end_turn")
