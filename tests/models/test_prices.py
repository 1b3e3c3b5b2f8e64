import pytest

from remind.config.load import load
from remind.models import Request, Usage
from remind.models.connect import acting_model
from remind.models.providers import model_spec
from remind.testing import Turn

HELLO = Request("", [{"role": "user", "content": "Hello"}])


@pytest.mark.parametrize(
    ("name", "listed_as"),
    [
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"),
        ("claude-opus-4-5@20251101", "claude-opus-4-5"),
        ("openai/gpt-5.5-2026-04-23", "gpt-5.5"),
        ("models/gemini-3.8-flash", "gemini-3.8-flash"),
    ],
)
def test_a_model_is_recognised_behind_a_gateway_or_with_a_date(name, listed_as):
    assert model_spec(name).price and model_spec(name) is model_spec(listed_as)


def test_a_long_prompt_raises_input_and_output_prices_separately(connect, server):
    server.script(Turn("Hi", usage=Usage(500_000, 100_000)))
    usage = connect(provider="responses", model="gpt-6.2-sol").reply(HELLO).usage
    assert usage.cost == pytest.approx(0.5 * 4 + 0.1 * 15)


def test_the_config_sets_a_price_and_a_context_size(server, tmp_path):
    (tmp_path / "config.toml").write_text(
        '[models."own-1.5"]\ncontext_tokens = 9000\ninput_price = 1\noutput_price = 3'
    )
    model = acting_model(load(tmp_path, {"agent.model": "own-1.5"}, tmp_path / "config.toml"))
    server.script(Turn("Hi", usage=Usage(1_000_000, 1_000_000, cache_read=1_000_000)))
    assert (model.context_tokens, model.reply(HELLO).usage.cost) == (9000, 5)


@pytest.mark.parametrize(("name", "is_marked"), [("anthropic/claude-opus-5.6", True), ("x", False)])
def test_claude_is_cached_through_chat_completions_too(connect, server, name, is_marked):
    connect(provider="openai", model=name).reply(HELLO)
    assert ("cache_control" in server.requests[0]) == is_marked
