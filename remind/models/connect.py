"""From settings to models. Building one is instant: its SDK is imported at first use."""

import threading
from contextlib import suppress
from dataclasses import replace

from remind.config.keys import find_key
from remind.config.load import environment_url
from remind.config.settings import Provider, Settings
from remind.core.errors import MissingExtra
from remind.models.anthropic import AnthropicModel
from remind.models.catalog import MEMORY_MODEL
from remind.models.endpoint import Endpoint
from remind.models.openai import OpenAIModel
from remind.models.remote import RemoteModel

PROVIDERS: dict[Provider, type[RemoteModel]] = {"anthropic": AnthropicModel, "openai": OpenAIModel}


def acting_model(settings: Settings) -> RemoteModel:
    agent = settings.agent
    endpoint = Endpoint(agent.provider, agent.base_url)
    return PROVIDERS[agent.provider](agent.model, endpoint, agent.context_tokens)


def memory_model(settings: Settings) -> RemoteModel | None:
    """By default the current Haiku on Anthropic's own endpoint, and elsewhere the acting model."""
    agent, memory = settings.agent, settings.memory
    if not memory.agent:
        return None
    provider = memory.provider or agent.provider
    inherited = agent.base_url if provider == agent.provider else environment_url(provider)
    endpoint = Endpoint(provider, memory.base_url or inherited)
    if acting_model(settings).endpoint.official and provider == agent.provider:
        endpoint = replace(endpoint, keyless=not endpoint.official)
    default = MEMORY_MODEL if provider == "anthropic" and endpoint.official else agent.model
    name = memory.model or default
    return PROVIDERS[provider](name, endpoint, agent.context_tokens if name == agent.model else 0)


def is_configured(settings: Settings) -> bool:
    """Whether a key or a server is known."""
    endpoint = acting_model(settings).endpoint
    return not endpoint.official or bool(find_key(endpoint.provider)[0])


def preload(settings: Settings) -> None:
    """Import the SDK in the background, while the user is still typing."""

    def load() -> None:
        with suppress(MissingExtra):  # The first request reports it.
            acting_model(settings).sdk()

    threading.Thread(target=load, name="preload", daemon=True).start()
