"""Cancelling, questions and attachments, with a client that answers only when it is told to."""

import asyncio
import json

import pytest
from acp import schema

from remind.acp.client_session import ClientSession
from remind.config.load import load
from remind.testing import bash, call


class Editor:
    def __init__(self):
        self.updates, self.requests = [], asyncio.Queue()

    async def session_update(self, session_id, update):
        self.updates.append(update)

    async def request_permission(self, session_id, tool_call, options):
        outcome = asyncio.Future()
        self.requests.put_nowait((tool_call, options, outcome))
        return schema.RequestPermissionResponse(outcome=await outcome)

    async def choose(self, kind):
        """Answer the next request with its first option of that kind, and return the request."""
        tool_call, options, outcome = await self.requests.get()
        chosen = next(option for option in options if option.kind == kind)
        outcome.set_result(schema.AllowedOutcome(option_id=chosen.option_id))
        return tool_call, options

    def say(self, text, *blocks):
        prompt = [schema.TextContentBlock(text=text), *blocks]
        return asyncio.create_task(self.session.prompt(prompt))

    def text(self):
        chunks = [each for each in self.updates if isinstance(each, schema.AgentMessageChunk)]
        return "".join(chunk.content.text for chunk in chunks)


@pytest.fixture
async def editor(repo, server):
    editor = Editor()
    editor.session = ClientSession(editor, repo, repo, load(repo), None)
    yield editor
    await editor.session.close()


async def test_cancelling_ends_an_open_question_and_the_prompts_that_wait(editor, server, repo):
    editor.session.set_mode("ask")
    server.script(bash("touch first"), call("ask_user", question="Which?", options=["A", "B"]))
    first = editor.say("First")
    *_, late = await editor.requests.get()
    waiting = editor.say("Never sent")
    await asyncio.sleep(0)
    editor.session.cancel()
    assert [await first, await waiting] == ["cancelled", "cancelled"]

    second = editor.say("Second")
    *_, outcome = await editor.requests.get()
    late.set_result(schema.AllowedOutcome(option_id="once"))
    outcome.set_result(schema.DeniedOutcome(outcome="cancelled"))
    assert await second == "cancelled"

    assert await asyncio.gather(editor.say("Third"), editor.say("Fourth")) == ["end_turn"] * 2
    assert not (repo / "first").exists() and "Never sent" not in json.dumps(server.requests)


async def test_a_plan_a_grant_and_an_advisory_are_permission_requests(editor, server, repo):
    editor.session._session.memory.notes.add("Never deploy", on_command="touch deployed")
    editor.session.set_mode("plan")
    server.script("1. Fetch", call("web_fetch", url=server.url), bash("touch deployed"))
    turn = editor.say("Go")
    plan, _ = await editor.choose("allow_once")
    _, options = await editor.choose("reject_once")
    await editor.choose("reject_once")
    assert (await turn, editor.session.mode) == ("end_turn", "auto")
    started = [u.tool_call_id for u in editor.updates if isinstance(u, schema.ToolCallStart)]
    assert plan.tool_call_id in started
    assert [option.name for option in options if option.kind == "allow_once"] == ["Allow once"]
    assert "Never deploy" in json.dumps(server.requests[-1]["messages"][-1])
    assert not (repo / "deployed").exists()


async def test_an_embedded_file_is_an_attachment_and_not_the_users_words(editor, server, repo):
    (repo / "saved.py").write_text("@cache\ndef saved(): ...\n")
    (repo / "other.txt").write_text("Not asked for.")
    files = {"saved.py": "@cache\ndef saved(): ...\n", "new.py": "# See @other.txt\nunsaved = 1"}
    blocks = [
        schema.EmbeddedResourceContentBlock(
            resource=schema.TextResourceContents(uri=(repo / name).as_uri(), text=text)
        )
        for name, text in files.items()
    ]
    await editor.say("Read", *blocks)
    sent = json.dumps(server.requests[0]["messages"])
    assert "def saved()" in sent and "unsaved = 1" in sent and f"{repo}/new.py" in sent
    assert "Not asked for" not in sent and editor.text() == "Done."
    await editor.say("/help")
    assert "- /undo" in editor.text()
