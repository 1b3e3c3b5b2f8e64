"""Every connection here goes to a server that the test started on loopback."""

import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from urllib.request import ProxyHandler, build_opener

import pytest

from remind.config.settings import SandboxSettings
from remind.sandbox.grants import Grant, Grants
from remind.sandbox.network.addresses import restriction
from remind.sandbox.network.proxy import Request
from remind.sandbox.shell.shell import Shell

needs_namespace = pytest.mark.skipif(sys.platform != "linux", reason="needs a loopback of its own")


class Echo(BaseHTTPRequestHandler):
    """Answers with the request's target. As a proxy, it answers inside the tunnel itself."""

    def do_GET(self):
        self.server.seen.append((self.requestline, self.headers))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"got {self.path}".encode())

    def do_CONNECT(self):
        self.server.seen.append((self.requestline, self.headers))
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.handle_one_request()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def web(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def upstream(web, monkeypatch):
    """The user's own proxy, which stands in for every host, so that no name is resolved."""
    monkeypatch.setenv("all_proxy", f"http://me:p%40ss@127.0.0.1:{web.server_port}")
    return web


@pytest.fixture
def asking(repo, home):
    """Open a shell whose questions are recorded in `asked`, and answered by `answer`."""
    shells = []

    def asking(answer, **settings):
        def ask(request):
            shell.asked += [grant.value for grant in request.grants]
            return answer() if callable(answer) else answer

        settings = SandboxSettings(**settings)
        shell = Shell(repo, home / "state", settings, Grants(repo, settings, ask))
        shell.asked = []
        shells.append(shell)
        return shell

    yield asking
    for shell in shells:
        shell.close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.parametrize(
    ("address", "restricted"),
    [
        *[(each, True) for each in ("127.0.0.1", "127.9.9.9", "::1", "0.0.0.0", "::", "0.1.2.3")],
        *[(each, True) for each in ("169.254.169.254", "fe80::1%eth0", "224.0.0.1", "ff02::1")],
        *[(each, True) for each in ("100.100.100.200", "fd00:ec2::254", "192.0.2.7")],
        *[(each, True) for each in ("::ffff:127.0.0.1", "64:ff9b::a9fe:a9fe", "2002:7f00:1::")],
        *[(each, False) for each in ("192.0.2.8", "10.1.2.3", "192.168.0.9", "2001:db8::1")],
    ],
)
def test_the_filter_drops_this_machine_and_metadata_but_not_intranets(address, restricted):
    assert bool(restriction(address, own={ip_address("192.0.2.7")})) == restricted


@pytest.mark.parametrize(
    "head",
    [
        "GET / HTTP/1.1",
        "GET ftp://a.example/ HTTP/1.1",
        "CONNECT a.example:99999 HTTP/1.1",
        "CONNECT 2130706433:80 HTTP/1.1",
        "GET http://a.example/ HTTP/1.1\r\nA: b\nHost: b.example",
    ],
)
def test_a_request_that_does_not_clearly_name_a_host_is_rejected(head):
    with pytest.raises(ValueError):
        Request.parse(f"{head}\r\n\r\n")


def test_a_new_host_asks_once_and_goes_through_the_users_proxy(asking, upstream):
    shell = asking("session")
    shell.start_job("sleep 60")
    plain = "curl -s -H 'Host: other.example' 'http://packages.example/a?b'"
    outcome = shell.run(f"{plain}; curl -sp http://packages.example/c | tail -5", timeout=30)
    assert outcome.output == "got http://packages.example/a?bgot /c"
    assert shell.asked == ["packages.example"] and shell.jobs()[0].running
    (_, headers), (tunnel, _), _ = upstream.seen
    assert headers.get_all("Host") == ["packages.example"]
    assert headers["Proxy-Authorization"] == "Basic bWU6cEBzcw=="
    assert tunnel == "CONNECT packages.example:80 HTTP/1.1"
    assert "p%40ss" not in shell.run("env", timeout=30).output


def test_the_timeout_waits_for_the_answer(asking, upstream):
    def answer_late():
        threading.Event().wait(1.1)
        return "once"

    assert asking(answer_late).run("curl -s http://packages.example/", timeout=1).ok


@pytest.mark.parametrize(("answer", "says"), [("denied", "user refused"), (None, "sandbox.hosts")])
def test_a_refusal_is_reported_whatever_the_output_and_status(asking, upstream, answer, says):
    shell = asking(answer, hosts=("*.example.org",))
    quiet = "curl -s http://a.example >/dev/null; curl -sp http://b.example:8080 | tail -1"
    outcome = shell.run(f"{quiet}; curl -s http://www.example.org/", timeout=30)
    assert outcome.exit_code == 0 and outcome.output.count(says) == 2
    assert "connect to a.example" in outcome.output and "b.example:8080" in outcome.output
    assert [line for line, _ in upstream.seen] == ["GET http://www.example.org/ HTTP/1.1"]
    assert shell.run("true", timeout=30).output == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_an_address_of_this_machine_is_reached_only_if_it_is_listed(asking, web):
    with ThreadingHTTPServer(("127.0.0.2", 0), Echo) as server:
        server.seen, address = [], f"127.0.0.2:{server.server_port}"
        threading.Thread(target=server.handle_request, daemon=True).start()
        shell = asking("session")
        refused = shell.run(f"curl -sf http://{address}/", timeout=30)
        assert refused.ending == "blocked" and "address of this machine" in refused.output
        assert not shell.asked and not server.seen
        shell.grants.add([Grant("host", address)], "session")
        assert shell.run(f"curl -sf http://{address}/a", timeout=30).output == "got /a"


def test_the_users_server_is_reached_once_its_port_is_granted(asking, web):
    answers, port = ["denied", "session"], web.server_port
    shell = asking(lambda: answers.pop(0))
    refused = shell.run(f"curl -s localhost:{port}/a", timeout=30)
    assert f"server on port {port}" in refused.output and not web.seen
    shell.grants.forget_denials()
    assert shell.run(f"curl -s localhost:{port}/a", timeout=30).output == "got /a"
    assert shell.run(f"P={port}; curl -s localhost:$P", timeout=30).ok
    assert shell.asked == [str(port)] * 2
    shell.grants.withdraw(Grant("port", str(port)))
    assert not shell.run("curl -s localhost:$P", timeout=30).ok


@needs_namespace
def test_a_port_that_the_command_does_not_name_is_offered_on_the_next_try(asking, web, repo):
    (repo / "client").write_text(f"curl -s localhost:{web.server_port}/a")
    shell = asking("session")
    assert f"port {web.server_port} is outside" in shell.run("sh client", timeout=30).output
    assert shell.run("sh client", timeout=30).output == "got /a"


@needs_namespace
def test_a_jobs_server_opens_on_the_users_loopback_if_the_port_is_free(asking, web, until):
    shell, port = asking(None), free_port()
    for each in (port, web.server_port):
        shell.start_job(f"python -m http.server {each} --bind 127.0.0.1")
    free, taken = shell.jobs()
    until(lambda: shell.job_urls(free) and "Serving" in taken.report())
    assert (shell.job_urls(free), shell.job_urls(taken)) == ([f"http://localhost:{port}"], [])
    fetch = build_opener(ProxyHandler({})).open
    assert b"Directory listing" in fetch(f"http://127.0.0.1:{port}").read()
    assert fetch(f"http://127.0.0.1:{web.server_port}/mine").read() == b"got /mine"
    assert "Directory" in shell.run(f"curl -s localhost:{web.server_port}", timeout=30).output
    shell.close()
    socket.create_server(("127.0.0.1", port)).close()


def test_the_whole_network_restores_the_users_own_variables(asking, upstream):
    shell = asking(None)
    assert shell.run("echo $all_proxy", timeout=30).output.startswith("http://127.0.0.1:")
    shell.set_network(True)
    shown = shell.run("echo $all_proxy $https_proxy", timeout=30).output
    assert shown == f"http://me:p%40ss@127.0.0.1:{upstream.server_port}\n"
