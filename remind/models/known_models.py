"""The limits and prices of common models. docs/models.md names the sources."""

import re
from dataclasses import replace

from remind.models.catalog import ModelSpec, Price

# Every price below is: input, output and cache read, in dollars per million tokens.


def _claude(price: Price) -> ModelSpec:
    return ModelSpec(1_000_000, 128_000, price, adaptive_thinking=True)


def _long(price: Price, threshold: int) -> Price:
    """Add the rule of OpenAI and Google: over `threshold`, input costs 2x and output 1.5x."""
    return replace(price, long_prompt_tokens=threshold, long_prompt_multipliers=(2, 1.5))


def _gpt(price: Price) -> ModelSpec:
    return ModelSpec(922_000, 128_000, _long(price, 272_000))


def _gemini(price: Price) -> ModelSpec:
    return ModelSpec(1_048_576, 65_536, price)


CLAUDE_MODELS = {
    "claude-sonnet-5-6": _claude(Price(2, 10, 0.10)),
    "claude-opus-5-6": _claude(Price(4, 20, 0.20)),
    "claude-fable-5-2": _claude(Price(8, 40, 0.20)),
    "claude-haiku-5-5": _claude(
        Price(0.10, 0.50, 0.01, long_prompt_tokens=100_000, long_prompt_multipliers=(5, 5))
    ),
    "claude-sonnet-5-5": _claude(Price(2, 10, 0.10)),
    "claude-opus-5-5": _claude(Price(4, 20, 0.20)),
    "claude-fable-5-1": _claude(Price(10, 50, 0.25)),
    "claude-fable-5": _claude(Price(10, 50, 1)),
    "claude-mythos-5-2": _claude(Price(8, 40, 0.20)),
    "claude-mythos-5-1": _claude(Price(10, 50, 0.25)),
    "claude-mythos-5": _claude(Price(10, 50, 1)),
    "claude-sonnet-5": _claude(Price(2, 10, 0.20)),
    "claude-opus-5": _claude(Price(5, 25, 0.50)),
    "claude-opus-4-8": _claude(Price(5, 25, 0.50)),
    "claude-opus-4-7": _claude(Price(5, 25, 0.50)),
    "claude-opus-4-6": _claude(Price(5, 25, 0.50)),
    "claude-sonnet-4-6": _claude(Price(3, 15, 0.30)),
    "claude-opus-4-5": ModelSpec(200_000, 64_000, Price(5, 25, 0.50)),
    "claude-haiku-4-5": ModelSpec(200_000, 64_000, Price(1, 5, 0.10), supports_effort=False),
}
GPT_MODELS = {
    "gpt-6.2-sol": _gpt(Price(2, 10, 0.10)),
    "gpt-6.3-astra": _gpt(Price(8, 40, 0.40)),
    "gpt-6.1-terra": _gpt(Price(1, 5, 0.05)),
    "gpt-6-luna": _gpt(Price(0.10, 0.50, 0.01)),
    "gpt-6.2-astra": _gpt(Price(8, 40, 0.40)),
    "gpt-6.1-sol": _gpt(Price(2, 10, 0.10)),
    "gpt-6-astra": _gpt(Price(10, 50, 1)),
    "gpt-6-sol": _gpt(Price(2, 10, 0.20)),
    "gpt-5.6": _gpt(Price(5, 30, 0.50)),
    "gpt-5.6-sol": _gpt(Price(5, 30, 0.50)),
    "gpt-5.6-terra": _gpt(Price(2, 12, 0.20)),
    "gpt-5.6-luna": _gpt(Price(0.20, 1.20, 0.02)),
    "gpt-5.5": _gpt(Price(5, 30, 0.50)),
    "gpt-5.4": _gpt(Price(2.50, 15, 0.25)),
    "gpt-5.4-mini": ModelSpec(272_000, 128_000, Price(0.75, 4.50, 0.075)),
    "gpt-5.4-nano": ModelSpec(272_000, 128_000, Price(0.20, 1.25, 0.02)),
    "gpt-5.3-codex": ModelSpec(272_000, 128_000, Price(1.75, 14, 0.175)),
    "gpt-5.2": ModelSpec(272_000, 128_000, Price(1.75, 14, 0.175)),
    "gpt-5.1": ModelSpec(272_000, 128_000, Price(1.25, 10, 0.125)),
}
OTHER_MODELS = {
    "gemini-4-carbon": _gemini(Price(4, 20, 0.20)),
    "gemini-4-neon": _gemini(Price(3, 15, 0.15)),
    "gemini-4-hydrogen": _gemini(Price(1.50, 7.50, 0.075)),
    "gemini-3.8-flash": _gemini(Price(0.75, 3.75, 0.075)),
    "gemini-3.7-flash": _gemini(Price(0.75, 3.75, 0.075)),
    "gemini-3.6-flash": _gemini(Price(0.75, 3.75, 0.075)),
    "gemini-3.5-flash": _gemini(Price(1.50, 9, 0.15)),
    "gemini-3.5-flash-lite": _gemini(Price(0.30, 2.50, 0.03)),
    "gemini-3.1-pro-preview": _gemini(_long(Price(2, 12, 0.20), 200_000)),
    "gemini-3-flash-preview": _gemini(Price(0.50, 3, 0.05)),
    "deepseek-v4-pro": ModelSpec(1_000_000, 393_216, Price(1.32, 3.96, 0.044)),
    "deepseek-v4-flash": ModelSpec(1_000_000, 393_216, Price(0.30, 1.20, 0.006)),
    "deepseek-flash": ModelSpec(1_000_000, 393_216, Price(0.30, 1.20, 0.006)),
    "mistral-large-latest": ModelSpec(1_048_576, 128_000, Price(0.70, 2.10, 0.07)),
    "mistral-medium-latest": ModelSpec(262_144, 128_000, Price(1.50, 7.50, 0.15)),
    "mistral-small-latest": ModelSpec(262_144, 128_000, Price(0.15, 0.60, 0.015)),
}
UNLISTED_CLAUDE_MODEL = ModelSpec(context_tokens=200_000, output_tokens=64_000)

GATEWAY_PREFIX = re.compile(r"^.*(/|(?=claude-))")
SNAPSHOT_SUFFIX = re.compile(r"([-@]\d{4}-?\d\d-?\d\d)?(-v\d+:\d+)?$")


def base_name(name: str) -> str:
    """Return a model's name without a gateway's prefix or a snapshot's date."""
    return SNAPSHOT_SUFFIX.sub("", GATEWAY_PREFIX.sub("", name))


def short_name(name: str) -> str:
    """Return a name for narrow displays. A Claude model is recognisable without its family."""
    return base_name(name).removeprefix("claude-")


def find_spec(name: str) -> ModelSpec | None:
    name = base_name(name)
    if name.startswith("claude-"):
        return CLAUDE_MODELS.get(name.replace(".", "-"), UNLISTED_CLAUDE_MODEL)
    return GPT_MODELS.get(name) or OTHER_MODELS.get(name)
