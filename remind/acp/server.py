"""Answer an ACP client's requests: open, list and load sessions, and pass prompts to them."""

import asyncio
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast

import acp
from acp import schema

from remind import __version__
from remind.acp import modes
from remind.acp.client_session import ClientSession
from remind.agent import session_log
from remind.config.settings import McpServer, Settings
from remind.core.errors import RemindError, UsageError
from remind.core.paths import find_root
from remind.models.connect import is_configured

AUTH_REQUIRED, INVALID_PARAMS, INTERNAL_ERROR = -32000, -32602, -32603
NO_MODEL = "remind has no API key or model server. Run `remind` once in a terminal to set one up."


class AcpServer:
    """The SDK calls the public coroutines, one for each method of the protocol.

    Both arguments take a repository's root. `session_to_resume` returns the id that the command
    line chose for the first session, or None.
    """

    def __init__(
        self,
        load_settings: Callable[[Path], Settings],
        session_to_resume: Callable[[Path], str | None],
    ) -> None:
        self._load_settings, self._session_to_resume = load_settings, session_to_resume
        self._sessions: dict[str, ClientSession] = {}

    async def serve(
        self, writer: asyncio.StreamWriter | None = None, reader: asyncio.StreamReader | None = None
    ) -> None:
        """Serve until the input ends or a signal arrives, then end the sessions' commands.

        The streams default to stdout and stdin.
        """
        # The SDK's `Agent` also lists the optional methods, and answers for those that are absent.
        serving = asyncio.create_task(acp.run_agent(cast(acp.Agent, self), writer, reader))
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
        try:
            with suppress(asyncio.CancelledError):
                await serving
        finally:
            await asyncio.gather(*(session.close() for session in self._sessions.values()))

    def on_connect(self, conn: acp.Client) -> None:
        self._client = conn

    async def initialize(self, **_: Any) -> schema.InitializeResponse:
        return schema.InitializeResponse(
            protocol_version=acp.PROTOCOL_VERSION,
            agent_info=schema.Implementation(name="remind", version=__version__),
            agent_capabilities=schema.AgentCapabilities(
                load_session=True,
                prompt_capabilities=schema.PromptCapabilities(image=True, embedded_context=True),
                mcp_capabilities=schema.McpCapabilities(http=True, sse=True),
                session_capabilities=schema.SessionCapabilities(
                    list=schema.SessionListCapabilities()
                ),
            ),
        )

    async def new_session(
        self, cwd: str, mcp_servers: Sequence[object] | None = None, **_: Any
    ) -> schema.NewSessionResponse:
        with _protocol_errors():
            resume = None if self._sessions else self._session_to_resume(_root_of(cwd))
            session = self._open(cwd, mcp_servers or (), resume)
        return schema.NewSessionResponse(
            session_id=session.id,
            modes=modes.mode_state(session.mode),
            config_options=[modes.mode_option(session.mode)],
        )

    async def load_session(
        self, cwd: str, session_id: str, mcp_servers: Sequence[object] | None = None, **_: Any
    ) -> schema.LoadSessionResponse:
        if already_open := self._sessions.pop(session_id, None):
            await already_open.close()
        with _protocol_errors():
            session = self._open(cwd, mcp_servers or (), session_id)
        await session.replay()
        return schema.LoadSessionResponse(
            modes=modes.mode_state(session.mode), config_options=[modes.mode_option(session.mode)]
        )

    async def list_sessions(self, cwd: str | None = None, **_: Any) -> schema.ListSessionsResponse:
        folder = cwd or str(Path.cwd())
        with _protocol_errors():
            summaries = await asyncio.to_thread(session_log.sessions, _root_of(folder))
        return schema.ListSessionsResponse(
            sessions=[
                schema.SessionInfo(
                    session_id=summary.id,
                    cwd=folder,
                    title=summary.title,
                    updated_at=datetime.fromtimestamp(summary.updated, UTC).isoformat(),
                )
                for summary in summaries
            ]
        )

    async def prompt(
        self, session_id: str, prompt: Sequence[object], **_: Any
    ) -> schema.PromptResponse:
        with _protocol_errors():
            return schema.PromptResponse(stop_reason=await self._get(session_id).prompt(prompt))

    async def cancel(self, session_id: str, **_: Any) -> None:
        if session := self._sessions.get(session_id):
            session.cancel()

    async def set_session_mode(
        self, session_id: str, mode_id: str, **_: Any
    ) -> schema.SetSessionModeResponse:
        with _protocol_errors():
            self._get(session_id).set_mode(modes.parse_mode(mode_id))
        return schema.SetSessionModeResponse()

    async def set_config_option(
        self, session_id: str, config_id: str, value: str | bool, **_: Any
    ) -> schema.SetSessionConfigOptionResponse:
        if config_id != modes.OPTION_ID:
            raise acp.RequestError(INVALID_PARAMS, f"There is no option {config_id!r}.")
        await self.set_session_mode(session_id, str(value))
        option = modes.mode_option(self._get(session_id).mode)
        return schema.SetSessionConfigOptionResponse(config_options=[option])

    def _open(self, cwd: str, mcp_servers: Sequence[object], resume: str | None) -> ClientSession:
        root = _root_of(cwd)
        settings = self._load_settings(root)
        if not is_configured(settings):
            raise acp.RequestError(AUTH_REQUIRED, NO_MODEL)
        settings = replace(settings, mcp=settings.mcp | dict(_mcp_settings(mcp_servers)))
        session = ClientSession(self._client, root, Path(cwd), settings, resume)
        self._sessions[session.id] = session
        return session

    def _get(self, session_id: str) -> ClientSession:
        if session_id not in self._sessions:
            raise UsageError(f"Session {session_id!r} is not open. Load it, or start a new one.")
        return self._sessions[session_id]


def _root_of(cwd: str) -> Path:
    if not (Path(cwd).is_absolute() and Path(cwd).is_dir()):
        raise UsageError(f"{cwd!r} is not the absolute path of a folder.")
    return find_root(Path(cwd))


def _mcp_settings(servers: Sequence[object]) -> Iterator[tuple[str, McpServer]]:
    """Yield the client's MCP servers by name. The user set them up, so they need no trust."""
    for server in servers:
        match server:
            case schema.McpServerStdio():
                env = {variable.name: variable.value for variable in server.env}
                yield server.name, McpServer(server.command, tuple(server.args), env)
            case schema.HttpMcpServer() | schema.SseMcpServer():
                headers = {header.name: header.value for header in server.headers}
                sse = isinstance(server, schema.SseMcpServer)
                yield server.name, McpServer(url=server.url, headers=headers, sse=sse)


@contextmanager
def _protocol_errors() -> Iterator[None]:
    """Give the client an error's own message, which the SDK would replace by "Internal error"."""
    try:
        yield
    except (RemindError, OSError) as error:
        code = INVALID_PARAMS if isinstance(error, UsageError) else INTERNAL_ERROR
        raise acp.RequestError(code, str(error)) from error
