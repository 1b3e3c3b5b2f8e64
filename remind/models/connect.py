"""Create models from settings. This is fast, because an SDK is imported only at first use."""

import threading
from contextlib import suppress
from dataclasses import replace

from remind.config.load import environment_url
from remind.config.settings import Settings
from remind.core.errors import MissingExtra
from remind.models.endpoint import Endpoint
from remind.models.providers import providers
from remind.models.remote import RemoteModel


def acting_model(settings: Settings) -> RemoteModel:
    """Return the model that does the user's task."""
    agent = settings.agent
    endpoint = Endpoint(agent.provider, agent.base_url)
    return providers()[agent.provider].model_class(agent.model, endpoint, agent.context_tokens)


def memory_model(settings: Settings) -> RemoteModel | None:
    """Return the memory agent's model, or None if the memory agent is off.

    The default is the provider's small model on its own service, and otherwise the acting model.
    """
    agent, memory = settings.agent, settings.memory
    if not memory.agent:
        return None
    provider = providers()[memory.provider or agent.provider]
    same_provider = provider.name == agent.provider
    inherited_url = agent.base_url if same_provider else environment_url(provider.name)
    endpoint = Endpoint(provider.name, memory.base_url or inherited_url)
    if same_provider and acting_model(settings).endpoint.official:
        endpoint = replace(endpoint, withhold_key=not endpoint.official)
    provider_default = provider.memory_model if endpoint.official else ""
    name = memory.model or provider_default or agent.model
    return provider.model_class(name, endpoint, agent.context_tokens if name == agent.model else 0)


def is_configured(settings: Settings) -> bool:
    """Return whether the acting model has an API key, or a server that may not need one."""
    return not acting_model(settings).endpoint.missing_key


def preload(settings: Settings) -> None:
    """Import the SDK in the background, while the user is still typing."""

    def load() -> None:
        with suppress(MissingExtra):  # The first request reports the missing SDK.
            acting_model(settings).sdk()

    threading.Thread(target=load, name="preload", daemon=True).start()
