"""The models that a user can choose from, and the settings that a choice leads to."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches

from remind.config.load import environment_url
from remind.config.settings import Settings
from remind.config.validate import validate
from remind.core.errors import UsageError
from remind.models.connect import acting_model, configured_spec, memory_model
from remind.models.known_models import base_name
from remind.models.providers import providers
from remind.models.remote import RemoteModel

# OpenAI and Google list these next to their chat models.
NOT_FOR_CHAT = re.compile(
    r"embed|tts|whisper|dall-e|moderation|transcribe|realtime|audio|image|sora|veo-|babbage|davinci"
)


@dataclass(frozen=True)
class ModelChoice:
    provider: str
    model: str
    base_url: str = ""


def offered_models(model: RemoteModel) -> list[str]:
    """Return the chat models of `model`'s server, the known ones first. Raises a `ModelError`."""
    listed = dict.fromkeys(name for name in model.list_models() if not NOT_FOR_CHAT.search(name))
    known = [name for name in providers()[model.endpoint.provider].models if name in listed]
    return list(dict.fromkeys([*known, *listed]))


def describe_price(settings: Settings, name: str) -> str:
    """Return a model's price for a menu, or "" if it is unknown."""
    if not (price := configured_spec(settings, name).price):
        return ""
    return f"${price.input_per_mtok:g} in, ${price.output_per_mtok:g} out a million tokens"


def likely_intended(settings: Settings) -> str:
    """Return the known model that the acting model's unknown name resembles, or ""."""
    name = settings.agent.model
    known = [*settings.models, *(each for it in providers().values() for each in it.models)]
    if name in known or {base_name(name), base_name(name).replace(".", "-")} & set(known):
        return ""
    return "".join(get_close_matches(name, known, n=1, cutoff=0.7))


def parse_choice(text: str, current: Settings, configured: Settings) -> ModelChoice:
    """Read `[PROVIDER] MODEL [URL]`. `configured` holds the settings from before any choice.

    On a provider's own service, another provider's known model implies that provider.
    """
    words = text.split()
    url = words.pop() if len(words) > 1 and "://" in words[-1] else ""
    if len(words) == 1 and words[0] in providers():
        words.append(providers()[words[0]].default_model)
    if len(words) not in (1, 2):
        raise UsageError("Usage: /model [PROVIDER] ID [URL]")
    model = words[-1]
    provider = words[0] if len(words) == 2 else _implied_provider(model, current, bool(url))
    validate([("agent.provider", provider), ("agent.base_url", url)], "/model")
    same = [each.agent for each in (current, configured) if each.agent.provider == provider]
    return ModelChoice(
        provider, model, url or (same[0].base_url if same else environment_url(provider))
    )


def _implied_provider(model: str, current: Settings, has_url: bool) -> str:
    provider = current.agent.provider
    if has_url or model in providers()[provider].models:
        return provider
    if not acting_model(current).endpoint.official:
        return provider
    return next((name for name, each in providers().items() if model in each.models), provider)


def with_choice(settings: Settings, choice: ModelChoice) -> Settings:
    """Return `settings` with another acting model.

    A memory model that the user configured stays on its server. The default one follows.
    """
    agent, memory = settings.agent, settings.memory
    if (choice.provider, choice.base_url) != (agent.provider, agent.base_url):
        agent = replace(agent, provider=choice.provider, base_url=choice.base_url, context_tokens=0)
        if (memory.model or memory.base_url) and (reviewer := memory_model(settings)):
            server = reviewer.endpoint
            url = server.base_url or server.url
            memory = replace(memory, model=reviewer.name, provider=server.provider, base_url=url)
    return replace(settings, agent=replace(agent, model=choice.model), memory=memory)
