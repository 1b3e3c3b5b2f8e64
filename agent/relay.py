"""The bridge from a session's worker threads to the event loop of an asyncio front end."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock

from remind.agent.events import Event, OutputStreamed, TextStreamed
from remind.agent.questions import Answer, AnyQuestion, unattended

BATCH_SECONDS = 1 / 20  # The pause between batches.
LIVE_CHARACTERS = 20_000  # A batch keeps at most this much of the end of a command's live output.


@dataclass(frozen=True)
class Asked:
    """A question for the user. The thread that asked waits until `answer` is set."""

    question: AnyQuestion
    answer: Future[Answer]


class Relay:
    """Provides a session's `emit` and `ask`, and delivers their items to the event loop in batches.

    Create it on the event loop's thread. `emit` never waits for the front end.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._arrived = asyncio.Event()
        self._lock, self._one_question = Lock(), Lock()
        self._pending: list[Event | Asked] = []
        self._asked: Asked | None = None
        self.interrupted = False  # While set, questions are answered as if no user were present.

    def emit(self, item: Event | Asked) -> None:
        """Queue an item. Consecutive pieces of one stream are merged, to keep batches small."""
        with self._lock:
            if not self._pending:
                self._pending.append(item)
                with suppress(RuntimeError):  # The event loop has closed.
                    self._loop.call_soon_threadsafe(self._arrived.set)
            elif merged := _merge(self._pending[-1], item):
                self._pending[-1] = merged
            else:
                self._pending.append(item)

    def ask(self, question: AnyQuestion) -> Answer:
        """Queue a question as an `Asked` once no other is open, and block until it is answered."""
        with self._one_question:
            self._asked = asked = Asked(question, Future())
            if self.interrupted:
                return unattended(question)
            self.emit(asked)
            return asked.answer.result()

    def interrupt(self) -> None:
        """Answer the open question, and later ones, as if no user were present."""
        self.interrupted = True
        if self._asked and not self._asked.answer.done():
            self._asked.answer.set_result(unattended(self._asked.question))

    def take(self) -> list[Event | Asked]:
        """Remove and return the queued items."""
        self._arrived.clear()
        with self._lock:
            batch, self._pending = self._pending, []
        return batch

    async def pump(self, deliver: Callable[[list[Event | Asked]], None]) -> None:
        """Pass each batch to `deliver`, until cancelled."""
        while await self._arrived.wait():
            began = time.thread_time()
            deliver(self.take())
            await asyncio.sleep(BATCH_SECONDS)
            # After a batch that was slow to display, leave as much time again for keyboard input.
            if (spent := time.thread_time() - began) > BATCH_SECONDS / 2:
                await asyncio.sleep(spent)


def _merge(first: Event | Asked, second: Event | Asked) -> Event | None:
    """Return the two items as one if they are pieces of the same stream."""
    match first, second:
        case OutputStreamed(call, before), OutputStreamed(other_call, text) if call == other_call:
            return OutputStreamed(call, (before + text)[-LIVE_CHARACTERS:])
        case TextStreamed(kind, before), TextStreamed(other_kind, text) if kind == other_kind:
            return TextStreamed(kind, before + text)
    return None
