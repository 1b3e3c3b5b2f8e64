"""A model's limits and price, and the cost of a request."""

from dataclasses import dataclass, replace

from remind.models import Usage

CACHE_WRITE_MULTIPLIER = 1.25  # Of the input price.


@dataclass(frozen=True)
class Price:
    """Rates in dollars per million tokens (mtok).

    For a prompt of over `long_prompt_tokens`, `long_prompt_multipliers` apply to the input and
    the output.
    """

    input_per_mtok: float
    output_per_mtok: float
    cache_read_per_mtok: float
    long_prompt_tokens: int = 0
    long_prompt_multipliers: tuple[float, float] = (1, 1)


@dataclass(frozen=True)
class ModelSpec:
    """A model's context size and output limit in tokens, and its price if that is known."""

    context_tokens: int
    output_tokens: int
    price: Price | None = None
    adaptive_thinking: bool = False
    supports_effort: bool = True  # If this is wrong, the option is dropped once it is rejected.


UNKNOWN_MODEL = ModelSpec(context_tokens=128_000, output_tokens=32_000)


def with_cost(usage: Usage, price: Price | None) -> Usage:
    """Return `usage` with its cost, which is None if the price or the token counts are unknown.

    A cost that the server reported takes precedence.
    """
    if usage.cost:
        return usage
    if price is None or not usage.tokens:
        return replace(usage, cost=None)
    is_long = usage.tokens - usage.output > price.long_prompt_tokens
    input_multiplier, output_multiplier = price.long_prompt_multipliers if is_long else (1, 1)
    input_cost = (
        usage.input + usage.cache_write * CACHE_WRITE_MULTIPLIER
    ) * price.input_per_mtok + usage.cache_read * price.cache_read_per_mtok
    output_cost = usage.output * price.output_per_mtok
    cost = input_cost * input_multiplier + output_cost * output_multiplier
    return replace(usage, cost=cost / 1e6)
