"""The `openai` provider: the Responses API where a server needs it, otherwise Chat Completions."""

import re
from threading import Event
from urllib.parse import urlsplit

from remind.models import OnDelta, Reply, Request
from remind.models.catalog import ModelSpec
from remind.models.chat_completions import ChatModel
from remind.models.endpoint import Endpoint
from remind.models.errors import ResponsesRequired
from remind.models.known_models import GPT_MODELS
from remind.models.providers import Provider
from remind.models.remote import RemoteModel
from remind.models.responses import ResponsesModel

RESPONSES_HOSTS = re.compile(r"(.+\.)?api\.openai\.com|.+\.(openai|cognitiveservices)\.azure\.com")


class CompatibleModel(ChatModel):
    """Uses Chat Completions, until the server answers that the model needs the Responses API."""

    _responses: ResponsesModel | None = None

    def reply(
        self, request: Request, on_delta: OnDelta | None = None, stop: Event | None = None
    ) -> Reply:
        if not self._responses:
            try:
                return super().reply(request, on_delta, stop)
            except ResponsesRequired:
                self._responses = ResponsesModel(self.name, self.endpoint, self.spec)
        return self._responses.reply(request, on_delta, stop)


def create_model(name: str, endpoint: Endpoint, spec: ModelSpec) -> RemoteModel:
    is_requested = endpoint.base_url.rstrip("/").endswith("/responses")
    if is_requested or RESPONSES_HOSTS.fullmatch(urlsplit(endpoint.url).hostname or ""):
        return ResponsesModel(name, endpoint, spec)
    return CompatibleModel(name, endpoint, spec)


def normalize_url(url: str) -> str:
    """Add `/v1` to a bare host, and remove the method's path from a full URL."""
    return re.sub("/(chat/completions|responses)$", "", url) if urlsplit(url).path else f"{url}/v1"


PROVIDER = Provider(
    name="openai",
    api_name="OpenAI",
    create_model=create_model,
    sdk_module="openai",
    key_variables=("OPENAI_API_KEY",),
    base_url_variable="OPENAI_BASE_URL",
    variable_prefixes=("OPENAI_",),
    default_url="https://api.openai.com/v1",
    local_url="http://localhost:11434/v1",
    normalize_url=normalize_url,
    models=GPT_MODELS,
    default_model="gpt-6.2-sol",
)
