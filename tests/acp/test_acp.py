"""The SDK's client drives the server with default settings, over a socket or as `remind acp`."""

import asyncio
import base64
import io
import json
import os
import socket
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import acp
import pytest
from acp import schema
from PIL import Image

from remind.acp.server import AcpServer
from remind.cli import main
from remind.config.load import load
from remind.testing import ErrorReply, bash, call, thinking

MCP_SERVER = Path(__file__).parents[1] / "agent/mcp_server.py"


class Editor:
    """Like a client that approves by itself, unless `choices` has an option's id."""

    def __init__(self):
        self.updates, self.requests, self.choices = [], [], []
        self.changed = asyncio.Condition()

    async def session_update(self, session_id, update, **_):
        async with self.changed:
            self.updates.append(update)
            self.changed.notify_all()

    async def request_permission(self, session_id, tool_call, options, **_):
        self.requests.append((tool_call, options))
        first = next(option.option_id for option in options if option.kind == "allow_once")
        outcome = schema.AllowedOutcome(option_id=self.choices.pop(0) if self.choices else first)
        return schema.RequestPermissionResponse(outcome=outcome)

    def seen(self, kind):
        return [update for update in self.updates if isinstance(update, kind)]

    def text(self, kind=schema.AgentMessageChunk):
        return "".join(update.content.text for update in self.seen(kind))

    async def until(self, condition):
        async with self.changed:
            await self.changed.wait_for(condition)

    async def say(self, *blocks):
        blocks = [schema.TextContentBlock(text=b) if isinstance(b, str) else b for b in blocks]
        self.updates.clear()
        response = await self.agent.prompt(session_id=self.session, prompt=blocks)
        return response.stop_reason


@asynccontextmanager
async def connect():
    """Serve in this process, which has already imported the SDKs."""
    editor, ends = Editor(), socket.socketpair()
    (reader, writer), (its_reader, its_writer) = [
        await asyncio.open_connection(sock=end) for end in ends
    ]
    serving = asyncio.create_task(AcpServer(load, lambda root: None).serve(its_writer, its_reader))
    editor.agent = acp.connect_to_agent(editor, writer, reader)
    try:
        await editor.agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
        yield editor
    finally:
        await editor.agent.close()
        writer.close()
        await serving
        its_writer.close()


@asynccontextmanager
async def launch():
    editor = Editor()
    async with acp.spawn_agent_process(editor, "remind", "acp", env=dict(os.environ), cwd="/") as (
        editor.agent,
        process,
    ):
        await editor.agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
        yield editor
        process.stdin.close()
        assert await process.wait() == 0


@asynccontextmanager
async def open_session(repo, **options):
    async with connect() as editor:
        editor.session = (await editor.agent.new_session(cwd=str(repo), **options)).session_id
        await editor.until(lambda: editor.seen(schema.AvailableCommandsUpdate))
        yield editor


async def test_a_task_is_streamed_and_then_loaded_by_another_process(repo, server):
    (repo / "a b.txt").write_text("one\ntwo\n")
    image = io.BytesIO()
    Image.new("RGB", (2, 2)).save(image, "png")
    server.script(
        [
            thinking("Plan it."),
            "Looking.",
            call("todo", items=[{"text": "Edit", "status": "doing"}]),
        ],
        call("edit_file", path="a b.txt", old="two", new="2"),
        bash(r"printf '```\033[31mout\n'; echo new > made.txt"),
        "All done.",
    )
    async with open_session(repo) as editor:
        stop_reason = await editor.say(
            "Fix",
            schema.ResourceContentBlock(name="a", uri=f"{(repo / 'a b.txt').as_uri()}#L2:2"),
            schema.ImageContentBlock(
                mime_type="image/png", data=base64.b64encode(image.getvalue()).decode()
            ),
        )
    first = server.requests[0]["messages"][0]["content"]
    assert "a b.txt:2-2" in json.dumps(first) and "image" in [block["type"] for block in first]
    assert (stop_reason, editor.text()) == ("end_turn", "Looking.All done.")
    assert editor.text(schema.AgentThoughtChunk) == "Plan it."
    plan = editor.seen(schema.AgentPlanUpdate)[-1].entries
    assert [(entry.content, entry.status) for entry in plan] == [("Edit", "in_progress")]
    assert [start.kind for start in editor.seen(schema.ToolCallStart)] == [
        "read",
        "edit",
        "execute",
    ]
    _, edit, command = [u for u in editor.seen(schema.ToolCallProgress) if u.status == "completed"]
    diff = edit.content[0]
    assert (diff.path, diff.old_text, diff.new_text) == (
        f"{repo}/a b.txt",
        "one\ntwo\n",
        "one\n2\n",
    )
    assert command.content[0].path == f"{repo}/made.txt"
    assert command.content[1].content.text == "````\n```out\n````"

    async with launch() as later:
        listed = await later.agent.list_sessions(cwd=str(repo))
        assert [session.session_id for session in listed.sessions] == [editor.session]
        later.session = editor.session
        await later.agent.load_session(cwd=str(repo), session_id=later.session, mcp_servers=[])
        assert later.text(schema.UserMessageChunk).startswith("Fix")
        assert later.text() == editor.text() and len(later.seen(schema.ToolCallStart)) == 3
        await later.say("Go on")
    assert "All done." in json.dumps(server.requests[-1])


async def test_a_client_that_approves_by_itself_does_not_override_an_advisory(repo, server):
    main(["notes", "add", "Never deploy on a Friday", "--on-command", "touch deployed"])
    async with open_session(repo) as editor:
        server.script(bash("touch deployed"), bash("touch deployed"))
        await editor.say("Deploy")
        assert not (repo / "deployed").exists()
        assert "Never deploy on a Friday" in editor.requests[0][0].content[0].content.text
        assert "Never deploy on a Friday" in json.dumps(server.requests[1]["messages"][-1])

        editor.choices = ["override"]
        server.script(bash("touch deployed"))
        await editor.say("Deploy anyway")
        assert (repo / "deployed").exists()


async def test_modes_approvals_questions_and_the_clients_mcp_server(repo, server):
    mcp = schema.McpServerStdio(
        name="tools", command=sys.executable, args=[str(MCP_SERVER)], env=[]
    )
    async with open_session(repo, mcp_servers=[mcp]) as editor:
        await editor.agent.set_session_mode(session_id=editor.session, mode_id="ask")
        editor.choices = ["no", "once", "2"]
        server.script(
            bash("touch refused"),
            bash("touch allowed"),
            call("ask_user", question="Which?", options=["Red", "Blue"]),
        )
        await editor.say("Go")
        assert [(repo / name).exists() for name in ("refused", "allowed")] == [False, True]
        assert [option.name for option in editor.requests[-1][1]][:2] == ["Red", "Blue"]
        assert "The user answered: Blue" in json.dumps(server.requests[-1])
        assert any("tools" in tool["name"] for tool in server.requests[-1]["tools"])

        changed = await editor.agent.set_config_option(
            session_id=editor.session, config_id="mode", value="plan"
        )
        assert changed.config_options[0].current_value == "plan"
        with pytest.raises(acp.RequestError, match="There is no mode 'fast'"):
            await editor.agent.set_session_mode(session_id=editor.session, mode_id="fast")


async def test_commands_cancelling_and_errors_leave_the_session_usable(repo, server):
    (repo / ".claude/commands").mkdir(parents=True)
    (repo / ".claude/commands/fix-bug.md").write_text("Fix bug $ARGUMENTS.")
    async with open_session(repo) as editor:
        listed = editor.seen(schema.AvailableCommandsUpdate)[0].available_commands
        assert {"notes", "undo", "fix-bug"} <= {command.name for command in listed}
        await editor.say("/fix-bug 7")
        assert "Fix bug 7." in str(server.requests[-1]["messages"])
        await editor.say("/remember Use tabs")
        await editor.say("/notes edit n1 Use <b>*spaces*")
        await editor.say("/notes")
        assert r"n1 preference: Use \<b\>\*spaces\*" in editor.text()
        await editor.say("/notes rm n9")
        assert "n9" in editor.text()

        server.script(bash("echo started; sleep 100"))
        turn = asyncio.create_task(editor.say("Wait"))
        await editor.until(lambda: any(u.content for u in editor.seen(schema.ToolCallProgress)))
        await editor.agent.cancel(session_id=editor.session)
        assert await turn == "cancelled"

        server.script(ErrorReply(403))
        with pytest.raises(acp.RequestError, match="denied access"):
            await editor.say("Fail")
        assert (await editor.say("Again"), editor.text()) == ("end_turn", "Done.")


async def test_a_missing_key_and_a_bad_folder_are_named(repo):
    async with connect() as editor:
        with pytest.raises(acp.RequestError, match="no API key") as raised:
            await editor.agent.new_session(cwd=str(repo))
        assert raised.value.code == acp.RequestError.auth_required().code
        with pytest.raises(acp.RequestError, match="absolute path of a folder"):
            await editor.agent.new_session(cwd="nowhere")
