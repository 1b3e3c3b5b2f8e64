import threading
import time
from email.utils import formatdate

import pytest

from remind.models import Interrupted, ModelError, Request
from remind.models.errors import retry_after
from remind.models.retry import backoff, reply_with_retries
from remind.testing import ErrorReply

HELLO = Request("", [{"role": "user", "content": "Hello"}])


def test_each_wait_is_announced(connect, server):
    server.script(ErrorReply(429, retry_after=0.01), ErrorReply(529, retry_after=0), "At last.")
    seen = []
    assert (
        reply_with_retries(connect(), HELLO, on_retry=lambda *retry: seen.append(retry)).text
        == "At last."
    )
    assert [retry[1:] for retry in seen] == [(1, 0.01), (2, 0)]
    assert "Rate limited" in seen[0][0]


def test_retries_are_limited(connect, server):
    server.respond = ErrorReply(500, retry_after=0)
    with pytest.raises(ModelError, match="Gave up after 8 attempts"):
        reply_with_retries(connect(), HELLO)
    assert len(server.requests) == 8


def test_a_very_long_wait_is_reported_instead(connect, server):
    server.script(ErrorReply(429, retry_after=7200))
    with pytest.raises(ModelError, match="Try again in 120 minutes"):
        reply_with_retries(connect(), HELLO)


def test_a_wait_can_be_interrupted(connect, server):
    server.script(ErrorReply(429, retry_after=500))
    stop = threading.Event()
    with pytest.raises(Interrupted):
        reply_with_retries(connect(), HELLO, on_retry=lambda *_: stop.set(), stop=stop)


def test_backoff_grows_to_a_ceiling():
    assert backoff(1) < backoff(2) < backoff(3) < backoff(20) <= 30


def test_retry_after_in_every_form():
    assert retry_after({"retry-after-ms": "1500", "retry-after": "2"}) == 1.5
    assert 900 < retry_after({"retry-after": formatdate(time.time() + 1000)}) <= 1000
    assert retry_after({"retry-after": "soon"}) is None
    assert retry_after({"retry-after": "9" * 400, "retry-after-ms": "9" * 30}) is None
