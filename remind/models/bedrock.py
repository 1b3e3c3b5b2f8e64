"""Claude on Amazon Bedrock, through its Messages API endpoint."""

import os
from importlib.util import find_spec
from threading import Event
from typing import Any

from remind.config.keys import find_key
from remind.core.errors import MissingExtra
from remind.models import ModelError, Request
from remind.models.anthropic import AnthropicModel
from remind.models.known_models import CLAUDE_MODELS
from remind.models.providers import Provider
from remind.models.remote import Body


def region() -> str:
    return os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION", "")


class BedrockModel(AnthropicModel):
    def create_client(self, sdk: Any, **options: Any) -> Any:
        if not region():
            raise ModelError("Set AWS_REGION to the region in which you use Bedrock.")
        # Without a Bedrock API key, the SDK signs requests with the AWS credentials.
        options["api_key"] = find_key("bedrock")[0] or None
        if not options["api_key"] and not find_spec("boto3"):
            raise MissingExtra("bedrock")
        return sdk.AnthropicBedrockMantle(**options, aws_region=region(), open_telemetry=False)

    def build_body(self, request: Request) -> Body:
        model = f"anthropic.{self.name}" if self.name.startswith("claude-") else self.name
        return super().build_body(request) | {"model": model}

    def list_models(self, stop: Event | None = None) -> list[str]:
        """Return the known models, because the SDK cannot list those of an account."""
        return list(CLAUDE_MODELS)


PROVIDER = Provider(
    name="bedrock",
    api_name="Amazon Bedrock",
    create_model=BedrockModel,
    sdk_module="anthropic",
    key_variables=("AWS_BEARER_TOKEN_BEDROCK",),
    requires_key=False,
    base_url_variable="ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
    variable_prefixes=("ANTHROPIC_", "AWS_BEARER_TOKEN_BEDROCK"),
    default_url="https://bedrock-mantle.REGION.api.aws/anthropic",
    normalize_url=lambda url: url.replace("REGION", region() or "REGION"),
    models=CLAUDE_MODELS,
)
