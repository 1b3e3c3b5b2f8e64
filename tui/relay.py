"""Carries what the session's threads emit over to the app's, in batches that stay small."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Lock

from remind.agent.events import Event, OutputStreamed, TextStreamed
from remind.agent.questions import Answer, Question, unattended
from remind.tui.transcript.action_entry import LIVE_CHARACTERS

FRAME = 1 / 20  # Seconds between batches.


@dataclass(frozen=True)
class Asked:
    question: Question
    answer: Future[Answer]


class Relay:
    """A session's `emit` and `ask`. Neither ever waits for the screen to be drawn."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._arrived = asyncio.Event()
        self._lock = Lock()
        self._waiting: list[Event | Asked] = []
        self._asked: Asked | None = None
        self.refusing = False  # While set, a question is not put to the user.

    def emit(self, item: Event | Asked) -> None:
        with self._lock:
            match self._waiting[-1:], item:
                case [OutputStreamed(text=before)], OutputStreamed(text=text):
                    self._waiting[-1] = replace(item, text=(before + text)[-LIVE_CHARACTERS:])
                case [TextStreamed(kind, before)], TextStreamed(same, text) if kind == same:
                    self._waiting[-1] = TextStreamed(kind, before + text)
                case earlier, _:
                    self._waiting.append(item)
                    if not earlier:
                        with suppress(RuntimeError):  # The app has ended.
                            self._loop.call_soon_threadsafe(self._arrived.set)

    def ask(self, question: Question) -> Answer:
        self._asked = asked = Asked(question, Future())
        if self.refusing:
            return unattended(question)
        self.emit(asked)
        return asked.answer.result()

    def refuse(self) -> None:
        """Answer the open question, and later ones, as if nobody were here."""
        self.refusing = True
        if self._asked and not self._asked.answer.done():
            self._asked.answer.set_result(unattended(self._asked.question))

    def take(self) -> list[Event | Asked]:
        self._arrived.clear()
        with self._lock:
            batch, self._waiting = self._waiting, []
        return batch

    async def pump(self, deliver: Callable[[list[Event | Asked]], None]) -> None:
        while await self._arrived.wait():
            began = time.thread_time()
            deliver(self.take())
            await asyncio.sleep(FRAME)
            # After a frame that was costly to draw, keys get as long again to themselves.
            if (spent := time.thread_time() - began) > FRAME / 2:
                await asyncio.sleep(spent)
