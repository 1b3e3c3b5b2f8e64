import shutil
import sys
from pathlib import Path

import pytest

from remind.agent import events as e
from remind.agent import session_log, tools
from remind.agent.export import as_markdown
from remind.agent.questions import Answer
from remind.testing import call
from remind.tui.transcript.action_entry import action_heading

HERE = Path(__file__).parent


@pytest.fixture
def toy_tool(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("tools")
    shutil.copy(HERE / "toy_tool.py", folder / "order.py")
    monkeypatch.setattr(tools, "__path__", [*tools.__path__, str(folder)])
    yield
    del sys.modules["remind.agent.tools.order"]


def test_a_tool_in_one_file_is_offered_approved_run_gated_and_summarised(
    toy_tool, drive, server, repo
):
    agent = drive(sandbox__approve="auto")
    agent.answers = [Answer("once"), Answer("once")]
    agent.turn(
        call("order", items=[{"name": "tea", "size": "huge"}]),
        call("order", items=[{"name": "tea", "size": "small"}, {"name": "milk"}]),
        call("order", items=[{"name": "mead"}]),
        call("order", items=[{"name": "mead"}]),
    )

    [offered] = [tool for tool in server.requests[0]["tools"] if tool["name"] == "order"]
    item = {
        "name": {"type": "string", "description": "What to order"},
        "size": {"enum": ["large", "small"]},
    }
    items = {"type": "object", "properties": item, "required": ["name"]}
    assert offered["input_schema"] == {
        "type": "object",
        "properties": {"items": {"type": "array", "items": items}},
        "required": ["items"],
    }

    invalid, ordered, failed, repeated = agent.seen(e.ActionFinished)
    assert 'order: items[0].size should be one of "large", "small"' in invalid.outcome.output
    assert [question.approval for question in agent.questions] == ["it spends money"] * 3
    assert (ordered.outcome.output, failed.outcome.exit_code) == ("Ordered 2.", 1)
    assert repeated.outcome.ending == "held"
    assert "no mead" in agent.questions[-1].advisory.text

    assert action_heading(ordered.action).plain == "order tea and milk"
    log = session_log.read(session_log.find(session_log.log_dir(repo), agent.session.id))
    assert "order tea and milk\nOrdered 2." in as_markdown(log)
