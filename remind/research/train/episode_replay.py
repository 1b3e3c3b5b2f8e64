"""Restore an episode to one of its reviews, by replaying its log through the real agent loop.

Both models repeat their logged replies and every action runs again, which rebuilds the files, the
history, the shell and the notes.
"""

import json
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from threading import Event

from remind.agent import events as e
from remind.agent.session import Session
from remind.memory.events import Reviewed
from remind.memory.review.answer import NotesUpdate
from remind.models import Model, ModelError, OnDelta, Reply, Request
from remind.research.train.review_format import answer

DIVERGED_MESSAGE = "The episode no longer runs as it was logged."


class EpisodeReplay:
    """Replays `events` up to review number `review`, and answers that review with `update`.

    The live acting model then continues. The memory agent stays silent, so that the outcome is
    attributable to that one review.
    """

    def __init__(self, events: Sequence[e.Event], review: int, update: NotesUpdate) -> None:
        self._replies: deque[Reply] = deque()
        self._updates: deque[NotesUpdate] = deque()
        for event in events:
            match event:
                case e.SessionStarted():
                    self._old_root = event.root
                case e.ModelReplied():
                    self._replies.append(event.reply)
                case e.Compacted():
                    self._replies.append(_text_reply(event.summary))
                case Reviewed() if event.review == review:
                    self._updates.append(update)
                    break
                case Reviewed():
                    self._updates.append(event.output)
        self.delivered = False

    def attach(self, session: Session) -> None:
        """Replace both of the session's models with replaying ones."""
        session.model = ReplayedActingModel(self, session.model, str(session.root))
        session.memory.set_model(ReplayedMemoryModel(self))

    def next_reply(self, root: str) -> Reply | None:
        """Return the next logged reply, with paths moved to `root`, or None at the end."""
        if self.delivered:
            return None
        if not self._replies:
            raise ModelError(DIVERGED_MESSAGE)
        reply = self._replies.popleft()
        # Signed thinking is bound to the history before it, in which paths and times now differ.
        blocks = json.dumps([block for block in reply.content if "thinking" not in block["type"]])
        old, new = (json.dumps(path)[1:-1] for path in (self._old_root, root))
        return replace(reply, content=tuple(json.loads(blocks.replace(old, new))))

    def next_update(self) -> NotesUpdate:
        if len(self._updates) == 1:
            self.delivered = not self._replies
        return self._updates.popleft() if self._updates else {}


class ReplayedActingModel:
    """Returns the acting model's logged replies, and then the live model's."""

    def __init__(self, replay: EpisodeReplay, live: Model, root: str) -> None:
        self.name, self.context_tokens = live.name, live.context_tokens
        self._replay, self._live, self._root = replay, live, root

    def reply(
        self, request: Request, on_delta: OnDelta | None = None, stop: Event | None = None
    ) -> Reply:
        return self._replay.next_reply(self._root) or self._live.reply(request, on_delta, stop)


class ReplayedMemoryModel:
    """Returns the memory agent's logged reviews, then the sampled review, then silence."""

    name, context_tokens = "replay", 128_000

    def __init__(self, replay: EpisodeReplay) -> None:
        self._replay = replay

    def reply(
        self, request: Request, on_delta: OnDelta | None = None, stop: Event | None = None
    ) -> Reply:
        return _text_reply(answer(self._replay.next_update()))


def _text_reply(text: str) -> Reply:
    return Reply(({"type": "text", "text": text},), "end_turn")
