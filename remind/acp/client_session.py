"""Connect one `Session` to an ACP client: run its prompts, and send its events in order."""

import asyncio
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

import acp
from acp import schema

from remind.acp import commands, permissions, updates
from remind.acp.prompts import prompt_text
from remind.agent import events as e
from remind.agent.commands.custom import custom_commands
from remind.agent.commands.parsing import CommandLine, MessageLine, ShellLine, parse_line
from remind.agent.commands.results import CommandResult
from remind.agent.conversation import conversation
from remind.agent.questions import Question, unattended
from remind.agent.relay import Asked, Relay
from remind.agent.wiring import open_session
from remind.config.settings import Settings
from remind.core.errors import RemindError

StopReason = Literal["end_turn", "max_turn_requests", "cancelled"]
# The list of commands must follow the response that opens the session, or JetBrains' IDEs can hang.
COMMANDS_DELAY_SECONDS = 0.1


class ClientSession:
    """Use it only on the event loop's thread. The session's own work runs on other threads."""

    def __init__(
        self, client: acp.Client, root: Path, cwd: Path, settings: Settings, resume: str | None
    ) -> None:
        self._client, self._relay = client, Relay()
        self._session = open_session(
            root, settings, emit=self._relay.emit, ask=self._relay.ask, resume=resume, start_dir=cwd
        )
        self.id = self._session.id
        self._updates = updates.UpdateBuilder(self._session)
        self._outbox: asyncio.Queue[updates.Update | Asked] = asyncio.Queue()
        self._attachments = tempfile.TemporaryDirectory(prefix="remind-")
        self._one_prompt = asyncio.Lock()
        self._cancellations = 0
        self._asking: asyncio.Task[None] | None = None
        self._tasks = [
            asyncio.create_task(work)
            for work in (self._relay.pump(self._deliver), self._send(), self._list_commands())
        ]

    @property
    def mode(self) -> e.Mode:
        return self._session.mode

    def set_mode(self, mode: e.Mode) -> None:
        self._session.set_mode(mode)

    async def replay(self) -> None:
        """Send the conversation so far."""
        for event in conversation(self._session.history):
            if isinstance(event, e.MessageSent):
                self._post([schema.UserMessageChunk(content=updates.text_block(event.text))])
            elif not isinstance(event, e.ModeChanged):  # The response has the current mode.
                self._post(self._updates.for_event(event))
        await self._flush()

    async def prompt(self, blocks: Sequence[object]) -> StopReason:
        """Handle a message or a command. Raises RemindError if the turn fails."""
        cancellations = self._cancellations
        async with self._one_prompt:
            if self._cancellations != cancellations:  # It was waiting behind the cancelled prompt.
                return "cancelled"
            self._relay.interrupted = False
            try:
                work = self._work_for(prompt_text(blocks, Path(self._attachments.name)))
                result = await asyncio.to_thread(work)
            except (RemindError, OSError) as error:
                self._relay.emit(e.Warned(str(error)))
                result = None
            self._deliver(self._relay.take())
            if not isinstance(result, e.TurnEnded | None):
                self._post([updates.agent_text(commands.to_markdown(result))])
            await self._flush()
            return self._stop_reason(result)

    def cancel(self) -> None:
        self._cancellations += 1
        self._session.interrupt()
        self._relay.interrupt()

    async def close(self) -> None:
        self.cancel()
        await asyncio.to_thread(self._session.close)
        async with self._one_prompt:  # Let a prompt in progress send its response.
            pass
        for task in (*self._tasks, *filter(None, [self._asking])):
            task.cancel()
        self._attachments.cleanup()

    def _work_for(self, line: str) -> Callable[[], e.TurnEnded | CommandResult]:
        custom = custom_commands(self._session, commands.COMMANDS)
        match parse_line(line, commands.COMMANDS, custom):
            case MessageLine(text):
                return partial(self._session.turn, text)
            case ShellLine(shell_command):
                return partial(self._session.run_command, shell_command)
            case CommandLine(command, argument):
                return partial(command.run, self._session, argument)

    def _stop_reason(self, result: e.TurnEnded | CommandResult) -> StopReason:
        if self._relay.interrupted:
            return "cancelled"
        match result:
            case e.TurnEnded("failed", message):
                raise RemindError(message)
            case e.TurnEnded("limit"):
                return "max_turn_requests"
        return "end_turn"

    def _deliver(self, batch: list[e.Event | Asked]) -> None:
        if self._relay.interrupted:
            self._session.interrupt()  # The client may have cancelled before the work started.
        for item in batch:
            if not isinstance(item, Asked):
                self._post(self._updates.for_event(item))
                continue
            if isinstance(item.question, Question):
                self._post(self._updates.announce(item.question.call, item.question.action))
            self._post([item])
        self._post(self._updates.for_changed_state())

    def _post(self, items: Iterable[updates.Update | Asked]) -> None:
        for item in items:
            self._outbox.put_nowait(item)

    async def _flush(self) -> None:
        self._deliver(self._relay.take())
        await self._outbox.join()

    async def _send(self) -> None:
        while item := await self._outbox.get():
            if isinstance(item, Asked):  # Updates continue while the user thinks.
                self._asking = asyncio.create_task(self._ask(item))
            else:
                with suppress(ConnectionError):  # The client has gone, and the server will end.
                    await self._client.session_update(self.id, item)
            self._outbox.task_done()

    async def _ask(self, asked: Asked) -> None:
        answer = unattended(asked.question)
        try:
            with suppress(acp.RequestError, ConnectionError):
                if chosen := await permissions.ask(self._client, self._session, asked.question):
                    answer = chosen
                elif not asked.answer.done():  # `session/cancel` may arrive after this response.
                    self.cancel()
        finally:
            if not asked.answer.done():
                asked.answer.set_result(answer)

    async def _list_commands(self) -> None:
        await asyncio.sleep(COMMANDS_DELAY_SECONDS)
        self._post([commands.available_commands(self._session)])
