from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from remind.agent.questions import Answer
from remind.testing import call

HTML = {"Content-Type": "text/html"}


class Site(ThreadingHTTPServer):
    """Serves `pages`, which maps a path to a status, headers and a body. Others never answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.visited, self.closing = {}, Event(), Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visited.set()
        if self.path not in self.server.pages:
            self.server.closing.wait()
            return
        status, headers, body = self.server.pages[self.path]
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def sites():
    both = Site(), Site()
    yield both
    for each in both:
        each.closing.set()
        each.shutdown()
        each.server_close()


@pytest.fixture
def site(sites):
    return sites[0]


@pytest.fixture
def agent(drive, site):
    return drive(sandbox__approve="auto", sandbox__ports=[site.server_port])


def fetch(agent, url, **input):
    agent.turn(call("web_fetch", url=url, **input), "Done.")
    return agent.results()[0]


def test_a_page_arrives_as_markdown_in_its_own_encoding(agent, site):
    html = (
        "<meta charset=iso-8859-1><script>track()</script><nav>Menu</nav><h1>Café</h1>"
        "<p>See <a href='api'>the_api</a>.<pre>x = 1</pre>"
    )
    site.pages["/docs/"] = 200, HTML, html.encode("latin-1")
    expected = f"# Café\n\nSee [the_api]({site.url}/docs/api).\n\n```\nx = 1\n```"
    assert fetch(agent, f"{site.url}/docs/") == expected


def test_a_redirect_needs_a_grant_of_its_own(agent, sites):
    site, other = sites
    site.pages["/"] = 302, {"Location": f"{other.url}/new"}, b""
    other.pages["/new"] = 200, {"Content-Type": "application/json"}, b'{"a": 1}'
    assert "sandbox.ports" in fetch(agent, site.url)
    assert not other.visited.is_set()
    agent.answers = [Answer("option", key="y")]
    assert fetch(agent, site.url) == f'[Redirected to {other.url}/new]\n{{"a": 1}}'


@pytest.fixture
def proxy(site, monkeypatch):
    """Make the site the user's own proxy, so that it answers for every host, without DNS."""
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    site.pages["http://docs.test/"] = 200, HTML, b"<p>The manual"
    site.pages["http://docs.test/moved"] = 302, {"Location": "http://other.test/"}, b""
    return site


def test_a_host_is_contacted_only_once_the_user_has_granted_it(drive, proxy):
    agent = drive(sandbox__approve="auto")
    assert "add 'docs.test' to sandbox.hosts" in fetch(agent, "http://docs.test/")
    assert not proxy.visited.is_set()
    agent.choose("s")
    assert [fetch(agent, "http://docs.test/") for _ in range(2)] == ["The manual"] * 2


def test_a_hosts_grant_covers_no_other_host(drive, proxy):
    agent = drive(sandbox__approve="auto", sandbox__hosts=["docs.test"])
    assert (fetch(agent, "http://DOCS.test/"), agent.questions) == ("The manual", [])
    for url in ("docs.test/moved", "docs.test.other.test", "docs.test@other.test"):
        assert "refused permission" in fetch(agent, f"http://{url}")


def test_a_long_page_is_read_in_parts(agent, site):
    site.pages["/"] = 200, {"Content-Type": "text/plain"}, b"a" * 30_000 + b"the end"
    assert fetch(agent, site.url).endswith("Next offset: 30000.]")
    assert fetch(agent, site.url, offset=30_000) == "the end"


def test_errors_name_their_cause(agent, site):
    site.pages["/gone"] = 404, HTML, b"<p>No such page"
    site.pages["/logo"] = 200, {"Content-Type": "image/png"}, b"\x89PNG\0"
    site.pages["/loop"] = 302, {"Location": "/loop"}, b""
    assert f"No such page\n{site.url}/gone answered 404" in fetch(agent, f"{site.url}/gone")
    assert "is not text (image/png)" in fetch(agent, f"{site.url}/logo")
    assert "redirects more than" in fetch(agent, f"{site.url}/loop")
    assert "must begin with https://" in fetch(agent, "file:///README.md")


def test_an_interrupt_ends_the_wait_for_a_silent_server(agent, site):
    running = agent.begin_turn(call("web_fetch", url=site.url))
    assert site.visited.wait(30)
    agent.session.interrupt()
    assert running.result().ending == "interrupted"
