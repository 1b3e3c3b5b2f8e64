import re
import socket
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from remind.agent import mcp
from remind.agent.mcp import McpServers
from remind.config.settings import McpServer

PROGRAM = str(Path(__file__).with_name("mcp_server.py"))
LOCAL = McpServer(sys.executable, (PROGRAM,), {"GIVEN": "yes"})
GIF = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANTHROPIC_API_KEY", "dummy")
        servers = McpServers(tmp_path_factory.mktemp("logs"))
        assert servers.connect({"t": LOCAL}) == []
    with closing(servers):
        yield servers


def call(servers, tool, stop=None, **arguments):
    [found] = [offered for offered in servers.tools if offered.name.startswith(f"mcp__t__{tool}")]
    return found.call(arguments, stop or threading.Event())


def test_tools_are_offered_and_called(shared):
    add = shared.tools[0].schema()
    assert (add["name"], add["description"]) == ("mcp__t__add", "Add two numbers.")
    assert add["input_schema"]["required"] == ["a", "b"]
    outcome = call(shared, "add", a=2, b=3)
    assert (outcome.output, outcome.exit_code) == ("5", 0)


def test_names_are_made_valid_and_the_server_gets_only_its_own_variables(shared):
    assert all(re.fullmatch(r"[\w-]{1,64}", tool.name) for tool in shared.tools)
    assert call(shared, "env_get", name="GIVEN").output == "yes"
    assert call(shared, "env_get", name="ANTHROPIC_API_KEY").output == "unset"


def test_tools_with_a_parameter_name_that_claude_rejects_are_dropped_and_named(tmp_path):
    servers = McpServers(tmp_path)
    servers.tools = [
        mcp.McpTool("sms", f"tool{n}", "", {"properties": {name: {}}}, None)
        for n, name in enumerate(["Date<", "a.b-c_1", "x" * 65, "名前"])
    ]
    [warning] = servers.drop_tools_that_claude_rejects()
    assert [tool.name for tool in servers.tools] == ["tool1"]
    assert "MCP server sms" in warning and "tool0 ('Date<'), tool2" in warning


def test_failures_are_outcomes(shared):
    for outcome, message in [
        (call(shared, "fail"), "no such table"),
        (call(shared, "add", a="x"), "validation error"),
    ]:
        assert outcome.exit_code == 1 and message in outcome.output


def test_output_is_cleaned_and_bounded(shared):
    assert call(shared, "echo", text="a\x1b]52;c;eA==\x07b").output == "ab"
    assert len(call(shared, "echo", text="x", times=200_000).output) == mcp.MAX_OUTPUT


def test_only_a_valid_image_reaches_the_model(shared):
    assert call(shared, "picture", encoded=GIF).image.base64 == GIF
    broken = call(shared, "picture", encoded=GIF[:20])
    assert (broken.image, broken.output) == (None, "[image omitted]")


def test_a_call_can_be_interrupted_or_time_out_and_the_server_stays_usable(shared, monkeypatch):
    threading.Timer(0.1, (stop := threading.Event()).set).start()
    assert call(shared, "hang", stop).ending == "interrupted"
    with monkeypatch.context() as patch:
        patch.setattr(mcp, "CALL_SECONDS", 0.1)
        assert call(shared, "hang").ending == "timeout"
    assert call(shared, "add", a=1, b=1).output == "2"


def test_failing_servers_are_warnings_and_never_reach_the_terminal(tmp_path, capfd):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        configured = {
            "absent": McpServer("no-such-program"),
            "dies": McpServer("sh", ("-c", "echo not JSON; echo TOKEN is not set >&2")),
            "down": McpServer(url=f"http://127.0.0.1:{unused.getsockname()[1]}/mcp"),
            "t": LOCAL,
        }
        with closing(McpServers(tmp_path)) as servers:
            absent, dies, down = servers.connect(configured)
            assert "no-such-program" in absent and "TOKEN is not set" in dies and "down" in down
            assert call(servers, "add", a=1, b=2).output == "3"
            assert "out of cheese" in call(servers, "crash").output
            assert call(servers, "add", a=1, b=2).exit_code == 1
    assert "noise on stderr" in (tmp_path / "t.log").read_text()
    assert capfd.readouterr() == ("", "")


def test_a_silent_server_times_out_and_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(mcp, "CONNECT_SECONDS", 0.5)
    others = psutil.Process().children()
    with closing(McpServers(tmp_path)) as servers:
        assert servers.connect({"mute": McpServer("sleep", ("600",))}) == [
            "MCP server mute is unavailable: no answer in 0.5 s"
        ]
    assert psutil.Process().children() == others


def test_a_server_over_http(tmp_path):
    with subprocess.Popen([sys.executable, PROGRAM, "http"], stdout=subprocess.PIPE) as process:
        try:
            url = f"http://127.0.0.1:{int(process.stdout.readline())}/mcp"
            with closing(McpServers(tmp_path)) as servers:
                assert servers.connect({"t": McpServer(url=url)}) == []
                assert call(servers, "pid").output == str(process.pid)
                process.kill()
                assert call(servers, "pid").exit_code == 1
        finally:
            process.kill()
