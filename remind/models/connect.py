"""Create models from settings. This is fast, because an SDK is imported only at first use."""

import threading
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from remind.config.load import environment_url
from remind.config.settings import AgentSettings, Settings
from remind.core.errors import MissingExtra
from remind.models.catalog import ModelSpec, Price
from remind.models.endpoint import Endpoint
from remind.models.providers import model_spec, providers
from remind.models.remote import RemoteModel

WORKSPACE_HEADER = "anthropic-workspace-id"


def acting_model(settings: Settings) -> RemoteModel:
    """Return the model that does the user's task."""
    agent = settings.agent
    provider = providers()[agent.provider]
    endpoint = with_headers(Endpoint(provider.name, agent.base_url), settings)
    is_unset = agent.model == AgentSettings.model and endpoint.official
    name = provider.default_model if is_unset else agent.model
    return provider.create_model(name, endpoint, configured_spec(settings, name))


def memory_model(settings: Settings) -> RemoteModel | None:
    """Return the memory agent's model, or None if the memory agent is off.

    The default is the provider's small model on its own service, and otherwise the acting model.
    """
    memory = settings.memory
    if not memory.agent:
        return None
    acting = acting_model(settings)
    provider = providers()[memory.provider or acting.endpoint.provider]
    same_provider = provider.name == acting.endpoint.provider
    inherited_url = acting.endpoint.base_url if same_provider else environment_url(provider.name)
    endpoint = with_headers(Endpoint(provider.name, memory.base_url or inherited_url), settings)
    if same_provider and acting.endpoint.official:
        endpoint = replace(endpoint, withhold_key=not endpoint.official)
    provider_default = provider.memory_model if endpoint.official else ""
    name = memory.model or provider_default or acting.name
    return provider.create_model(name, endpoint, configured_spec(settings, name))


def with_headers(endpoint: Endpoint, settings: Settings) -> Endpoint:
    """Add the headers that the settings give for the endpoint's host and provider."""
    workspace = settings.anthropic.workspace_id
    headers = (
        {WORKSPACE_HEADER: workspace} if workspace and endpoint.provider == "anthropic" else {}
    )
    for host in (urlsplit(endpoint.url).hostname or "", endpoint.host):
        headers |= settings.headers.get(host, {})
    return replace(endpoint, headers=headers)


def configured_spec(settings: Settings, name: str) -> ModelSpec:
    """Return a model's limits and price, with those in the user's settings taking precedence."""
    spec, agent = model_spec(name), settings.agent
    if own := settings.models.get(name):
        spec = replace(spec, context_tokens=own.context_tokens or spec.context_tokens)
        if own.input_price is not None and own.output_price is not None:
            cache_read = own.input_price if own.cache_read_price is None else own.cache_read_price
            spec = replace(spec, price=Price(own.input_price, own.output_price, cache_read))
    if agent.context_tokens and name == agent.model:
        return replace(spec, context_tokens=agent.context_tokens)
    return spec


def is_configured(settings: Settings) -> bool:
    """Return whether the acting model has an API key, or a server that may not need one."""
    return not acting_model(settings).endpoint.missing_key


def preload(settings: Settings) -> None:
    """Import the SDK in the background, while the user is still typing."""

    def load() -> None:
        with suppress(MissingExtra):  # The first request reports the missing SDK.
            acting_model(settings).sdk()

    threading.Thread(target=load, name="preload", daemon=True).start()
