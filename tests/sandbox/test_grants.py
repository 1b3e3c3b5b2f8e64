import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from remind.config import files
from remind.config.load import load
from remind.config.settings import SandboxSettings
from remind.core.errors import UsageError
from remind.sandbox.grants import Grant, Grants

WEB = Grant.for_host("example.com", 443)


@pytest.mark.parametrize(
    ("pattern", "host", "port", "allowed"),
    [
        ("example.com", "EXAMPLE.com.", 8443, True),
        ("example.com", "www.example.com", 443, False),
        ("*.example.com", "a.b.example.com", 443, True),
        ("*.example.com", "example.com", 443, False),
        ("*.example.com", "badexample.com", 443, False),
        ("example.com:8080", "example.com", 80, False),
        ("bücher.example", "xn--bcher-kva.example", 443, True),
        ("192.0.2.10:8080", "::ffff:192.0.2.10", 8080, True),
        ("[2001:db8::1]", "2001:DB8:0::1", 443, True),
    ],
)
def test_host_patterns_match_whole_labels(repo, pattern, host, port, allowed):
    grants = Grants(repo, SandboxSettings(hosts=(pattern,)))
    assert grants.allows(Grant.for_host(host, port)) == allowed


@pytest.mark.parametrize(
    ("key", "item"),
    [
        *[("hosts", host) for host in ("https://a.example/", "*", "", "a:0", "0x7f.1", "a b")],
        *[("ports", port) for port in (0, 70_000)],
        *[("outside", prefix) for prefix in (" ", "gh 'pr")],
    ],
)
def test_a_malformed_grant_is_an_error_that_names_the_setting(repo, key, item):
    with pytest.raises(UsageError, match=f"sandbox.{key} should list"):
        load(repo, {f"sandbox.{key}": [item]})


@pytest.mark.parametrize(
    ("scope", "lasts"), [("once", 0), ("session", 1), ("repository", 2), ("everywhere", 3)]
)
def test_a_grant_lasts_as_long_as_its_scope_or_until_withdrawn(repo, tmp_path, scope, lasts):
    port = Grant("port", "5432")
    grants = Grants(repo, SandboxSettings(), lambda request: scope)

    def reach():
        later = [Grants(root, load(root).sandbox) for root in (repo, tmp_path)]
        return [each.allows(port) for each in (grants, *later)]

    assert grants.request(port, reason="psql") == "allowed" and grants.allows(port)
    grants.end_action()
    assert reach() == [level < lasts for level in range(3)]
    assert grants.scopes() == ({port: scope} if lasts else {})
    grants.withdraw(port)
    assert not any(reach())


def test_withdrawing_keeps_the_rest_of_the_file(repo):
    files.user_file().parent.mkdir(parents=True)
    files.user_file().write_text('[sandbox]\n# Mine\nhosts = ["a.example", "b.example"]\n')
    Grants(repo, load(repo).sandbox).withdraw(Grant("host", "a.example"))
    assert files.user_file().read_text() == '[sandbox]\n# Mine\nhosts = ["b.example"]\n'


@pytest.mark.parametrize(("answer", "decision"), [("once", "allowed"), ("denied", "denied")])
def test_simultaneous_requests_share_one_question_and_pause_the_clock(repo, answer, decision):
    asked, opened, answered = [], threading.Event(), threading.Event()

    def ask(request):
        asked.append(request.grants)
        opened.set()
        answered.wait(30)
        return answer

    grants = Grants(repo, SandboxSettings(), ask)
    with ThreadPoolExecutor() as pool:
        decisions = pool.map(lambda _: grants.request(WEB, reason="npm"), range(4))
        assert opened.wait(30) and grants.clock() == grants.clock()
        answered.set()
        assert set(decisions) == {decision}
    assert asked == [(Grant("host", "example.com"),)]
