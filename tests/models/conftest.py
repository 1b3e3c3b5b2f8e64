import pytest

from remind.config.load import load
from remind.models.connect import acting_model


@pytest.fixture
def connect(server, tmp_path):
    """Build an acting model that talks to the scripted server; keywords are [agent] settings."""

    def connect(**settings):
        if settings.get("provider") == "responses":
            url = settings.get("base_url", server.url).removesuffix("/").removesuffix("/v1")
            settings |= {"provider": "openai", "base_url": f"{url}/v1/responses"}
        flags = {f"agent.{name}": value for name, value in settings.items()}
        return acting_model(load(tmp_path, flags))

    return connect


@pytest.fixture(params=["anthropic", "openai", "responses"])
def provider(request):
    """A wire format. `connect` turns "responses" into the settings that select it."""
    return request.param


@pytest.fixture
def model(connect, provider):
    return connect(provider=provider)
