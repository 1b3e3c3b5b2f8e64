"""Proxies, headers and cloud credentials."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from remind.config.load import load
from remind.core.errors import UsageError
from remind.models import ModelError, Request
from remind.models.connect import acting_model, memory_model
from remind.models.proxy import proxy_for
from remind.testing import DIALECTS

HELLO = Request("", [{"role": "user", "content": "Hello"}])


@pytest.fixture(autouse=True)
def no_inherited_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("no_proxy", "url", "is_direct"),
    [
        ("fc00::/7,[::1], <local>;*.corp", "https://api.example.com", False),
        ("fc00::/7", "http://[fd00::1]:8000", True),
        ("[fd00::1]:8000", "http://[fd00::1]:8000", True),
        ("a, 192.0.2.0/24", "http://192.0.2.7:11434", True),
        (".Example.com", "https://api.example.com", True),
        ("*.example.com:443", "https://api.example.com", True),
        ("example.com:80", "https://api.example.com", False),
        ("ample.com", "https://example.com", False),
        ("a,*", "https://example.com", True),
    ],
)
def test_no_proxy_in_every_form(monkeypatch, no_proxy, url, is_direct):
    monkeypatch.setenv("ALL_PROXY", "socks://proxy.example:1080")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert proxy_for(url) == (None if is_direct else "socks5://proxy.example:1080")


def test_a_request_goes_through_a_socks_proxy(connect, server, provider, monkeypatch):
    def accept_and_answer(listener):
        with listener.accept()[0] as client:
            client.recv(99)
            client.sendall(b"\x05\x00")
            destination = client.recv(999)
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            server.finish_request(client, ("127.0.0.1", 0))
        return destination

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        monkeypatch.setenv("ALL_PROXY", f"socks5h://127.0.0.1:{listener.getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "fc00::/7")
        proxied = pool.submit(accept_and_answer, listener)
        server.models = ["behind-the-proxy"]
        model = connect(provider=provider, base_url="http://model.invalid")
        assert model.list_models() == server.models
        assert b"model.invalid" in proxied.result()


def test_headers_go_only_to_their_own_host(server, tmp_path):
    flags = {"headers.127.0.0.1": {"X-Team": "web"}, "memory.base_url": "http://localhost:1"}
    settings = load(tmp_path, flags)
    acting_model(settings).reply(HELLO)
    assert server.last_headers["x-team"] == "web" and not memory_model(settings).endpoint.headers


def test_a_key_that_needs_a_workspace_names_the_setting(connect, server):
    server.dialect = DIALECTS["anthropic"]
    with pytest.raises(ModelError, match="Set anthropic.workspace_id"):
        connect().reply(HELLO)


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("headers.example.com", {"Token": "secret\n"}, "one line of plain ASCII"),
        ("headers.Token", "secret", r'written \[headers."example.com"\]'),
        ("anthropic.workspace_id", "é", "should be an id"),
        ("models.gpt-5", {"6": {"input_price": 1}}, r'written \[models."NAME"\]'),
        ("models.own", {"input_price": 1}, "needs both"),
        ("models.own", {"input_price": -1, "output_price": 1}, "should be from 0"),
        ("models.own", {"price": 1}, "unknown key"),
    ],
)
def test_a_bad_setting_is_explained(tmp_path, key, value, words):
    with pytest.raises(UsageError, match=words) as caught:
        load(tmp_path, {key: value})
    assert "secret" not in str(caught.value)


def test_bedrock_requests_are_signed_with_the_aws_credentials(connect, server, monkeypatch):
    with pytest.raises(ModelError, match="Set AWS_REGION"):
        connect(provider="bedrock", base_url=server.url).reply(HELLO)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    assert connect(provider="bedrock", base_url=server.url).reply(HELLO).text == "Done."
    assert server.last_headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=dummy/")
    assert connect(provider="bedrock").endpoint.host == "bedrock-mantle.eu-west-1.api.aws"


def test_a_credential_error_keeps_its_cause(connect, server, monkeypatch):
    monkeypatch.setenv("CLOUD_ML_REGION", "us-east5")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "absent.json")
    with pytest.raises(ModelError, match="absent.json was not found"):
        connect(provider="vertex", base_url=server.url).reply(HELLO)
    assert connect(provider="vertex").endpoint.host == "us-east5-aiplatform.googleapis.com"
