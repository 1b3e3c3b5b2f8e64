"""The server that a model's requests go to, and the API key that is sent with them."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from remind.config.keys import find_key
from remind.models import ModelError
from remind.models.providers import providers


class MissingKeyError(ModelError):
    """The provider's own service needs an API key, and none is configured."""

    exit_status = 2


@dataclass(frozen=True)
class Endpoint:
    provider: str
    base_url: str = ""
    withhold_key: bool = False  # The configured key is meant for a different server.

    @property
    def url(self) -> str:
        """The base URL in the form that the provider's SDK expects."""
        provider = providers()[self.provider]
        return provider.normalize_url((self.base_url or provider.default_url).rstrip("/"))

    @property
    def host(self) -> str:
        """The host and port for use in messages, without any password in the URL."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def official(self) -> bool:
        """Whether this is the provider's own service."""
        return self.url == providers()[self.provider].default_url

    @property
    def local(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def key_variable(self) -> str:
        """The preferred variable for the API key, or "" if the provider does not use a key."""
        return next(iter(providers()[self.provider].key_variables), "")

    @property
    def missing_key(self) -> bool:
        """Whether a key is known to be required, and none is configured."""
        return self.official and bool(self.key_variable) and not find_key(self.provider)[0]

    def key(self) -> str:
        """Return the key to send. Without one, a placeholder stops the SDK from searching."""
        if self.missing_key:
            raise MissingKeyError(
                f"No API key. Set {self.key_variable}, or choose another server with --base-url, "
                "or try `remind demo`."
            )
        key = "" if self.withhold_key else find_key(self.provider)[0]
        return key or "no-key"
