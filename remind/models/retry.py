"""Retry a request after transient errors, with waits that the user can see and interrupt."""

import random
from collections.abc import Callable
from itertools import count
from threading import Event

from remind.models import Interrupted, Model, ModelError, OnDelta, Reply, Request, TransientError

OnRetry = Callable[[str, int, float], None]

MAX_BACKOFF_SECONDS = 30.0
MAX_WAIT_SECONDS = 600.0


def reply_with_retries(
    model: Model,
    request: Request,
    *,
    on_delta: OnDelta | None = None,
    on_retry: OnRetry | None = None,
    stop: Event | None = None,
) -> Reply:
    """Call `model.reply`, and retry after a `TransientError`.

    `on_retry(reason, attempt, wait)` is called before each wait. Discard earlier deltas then.
    """
    attempts = count(1)
    while True:
        try:
            return model.reply(request, on_delta, stop)
        except TransientError as error:
            attempt = next(attempts)
            wait = backoff(attempt) if error.retry_after is None else error.retry_after
            if attempt >= error.attempts:
                raise ModelError(f"{error} Gave up after {attempt} attempts.") from error
            if wait > MAX_WAIT_SECONDS:
                raise ModelError(f"{error} Try again in {wait / 60:,.0f} minutes.") from error
            if on_retry:
                on_retry(str(error), attempt, wait)
        if (stop or Event()).wait(wait):
            raise Interrupted


def backoff(attempt: int) -> float:
    """Return an exponential wait, with jitter so that clients do not all retry at once."""
    return min(0.25 * 2.0**attempt, MAX_BACKOFF_SECONDS) * random.uniform(0.75, 1)
