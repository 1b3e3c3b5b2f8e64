"""A first-time setup: check a server and its key, list the server's models, and save the choice."""

from dataclasses import dataclass, field, replace

from remind.config.keys import validate_key
from remind.config.load import environment_url
from remind.config.save import save_key, save_setting
from remind.config.settings import AnthropicSettings, Settings
from remind.config.validate import validate
from remind.models.catalog import UNKNOWN_MODEL
from remind.models.choice import offered_models
from remind.models.connect import with_headers
from remind.models.endpoint import Endpoint
from remind.models.providers import providers


@dataclass(frozen=True)
class Setup:
    """Raises UsageError if the key or workspace is malformed. An empty value is not saved."""

    provider: str
    base_url: str = ""
    key: str = field(default="", repr=False)
    workspace_id: str = ""

    def __post_init__(self) -> None:
        if self.key:
            validate_key(self.key, "The key")
        validate([("anthropic.workspace_id", self.workspace_id)], "The workspace")

    def list_models(self, settings: Settings) -> list[str]:
        """Ask the server for its models, with only the entered key. Raises a `ModelError`."""
        if self.workspace_id:
            settings = replace(settings, anthropic=AnthropicSettings(self.workspace_id))
        url = self.base_url or environment_url(self.provider)
        endpoint = Endpoint(self.provider, url, withhold_key=True, unsaved_key=self.key)
        create_model = providers()[self.provider].create_model
        return offered_models(create_model("", with_headers(endpoint, settings), UNKNOWN_MODEL))

    def save(self, model: str = "") -> None:
        values = {
            "agent.provider": self.provider,
            "agent.model": model,
            "agent.base_url": self.base_url,
            "anthropic.workspace_id": self.workspace_id,
        }
        for name, value in values.items():
            if value:
                save_setting(name, value)
        # The key is saved last, so that a failure cannot leave it paired with another server.
        if self.key:
            save_key(self.provider, self.key)
