"""Claude on Google Cloud's Vertex AI, with the user's application default credentials."""

import os
from threading import Event
from typing import Any

from remind.core.errors import MissingExtra
from remind.models import ModelError
from remind.models.anthropic import AnthropicModel
from remind.models.known_models import CLAUDE_MODELS
from remind.models.providers import Provider

GLOBAL_URL = "https://aiplatform.googleapis.com/v1"
SCOPE = "https://www.googleapis.com/auth/cloud-platform"


def region() -> str:
    return os.environ.get("CLOUD_ML_REGION", "")


def regional_url(url: str) -> str:
    """Replace the global address with that of the user's region."""
    if url != GLOBAL_URL or region() in ("", "global"):
        return url
    if region() in ("us", "eu"):
        return f"https://aiplatform.{region()}.rep.googleapis.com/v1"
    return f"https://{region()}-aiplatform.googleapis.com/v1"


class VertexModel(AnthropicModel):
    def create_client(self, sdk: Any, **options: Any) -> Any:
        if not region():
            raise ModelError("Set CLOUD_ML_REGION to your Vertex AI region, or to global.")
        try:
            import google.auth
        except ModuleNotFoundError:
            raise MissingExtra("vertex") from None
        credentials, default_project = google.auth.default([SCOPE])
        if not (project := os.environ.get("ANTHROPIC_VERTEX_PROJECT_ID") or default_project):
            raise ModelError("Set ANTHROPIC_VERTEX_PROJECT_ID to your Google Cloud project.")
        del options["api_key"]
        options |= {"region": region(), "project_id": project, "credentials": credentials}
        return sdk.AnthropicVertex(**options, open_telemetry=False)

    def list_models(self, stop: Event | None = None) -> list[str]:
        """Return the known models, because the SDK cannot list those of a project."""
        return list(CLAUDE_MODELS)


PROVIDER = Provider(
    name="vertex",
    api_name="Vertex AI",
    create_model=VertexModel,
    sdk_module="anthropic",
    key_variables=(),
    requires_key=False,
    base_url_variable="ANTHROPIC_VERTEX_BASE_URL",
    variable_prefixes=("ANTHROPIC_",),
    default_url=GLOBAL_URL,
    normalize_url=regional_url,
    models=CLAUDE_MODELS,
)
