"""The server that a model's requests go to, and the API key that is sent with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from remind.config.keys import find_key
from remind.models import ModelError
from remind.models.providers import providers
from remind.models.proxy import proxy_for


def host_of(url: str) -> str:
    """Return the host and port for use in messages, without any password in the URL."""
    return urlsplit(url).netloc.rpartition("@")[2]


class MissingKeyError(ModelError):
    """The provider's own service needs an API key, and none is configured."""

    exit_status = 2


@dataclass(frozen=True)
class Endpoint:
    provider: str
    base_url: str = ""
    withhold_key: bool = False  # The configured key is meant for a different server.
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    unsaved_key: str = field(default="", repr=False)  # Used in place of the configured key.

    @property
    def url(self) -> str:
        """The base URL in the form that the provider's SDK expects."""
        provider = providers()[self.provider]
        return provider.normalize_url((self.base_url or provider.default_url).rstrip("/"))

    @property
    def host(self) -> str:
        return host_of(self.url)

    @property
    def proxy(self) -> str | None:
        """The proxy's URL, if there is one. A proxy cannot reach this machine's loopback."""
        return None if self.local else proxy_for(self.url)

    @property
    def official(self) -> bool:
        """Whether this is the provider's own service."""
        return self.url == Endpoint(self.provider).url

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
        is_required = self.official and providers()[self.provider].requires_key
        return is_required and not self.find_key()[0]

    def find_key(self) -> tuple[str, str]:
        """Return the key for this server and where it is from, or two empty strings."""
        if self.unsaved_key:
            return self.unsaved_key, "the form"
        return ("", "") if self.withhold_key else find_key(self.provider)

    def key(self) -> str:
        """Return the key to send. Without one, a placeholder stops the SDK from searching."""
        if self.missing_key:
            raise MissingKeyError(
                f"No API key. Set {self.key_variable}, or choose another server with --base-url, "
                "or try `remind demo`."
            )
        return self.find_key()[0] or "no-key"
