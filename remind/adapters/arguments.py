"""Convert a harness's agent arguments to remind's settings, which have the same dotted names."""

from collections.abc import Mapping
from typing import Any

from remind.config.validate import validate
from remind.core.errors import UsageError
from remind.models.providers import providers


def checked(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments unchanged, or raise a UsageError that names the invalid one."""
    validate(arguments.items(), "agent arguments")
    return dict(arguments)


def model_settings(name: str | None) -> dict[str, Any]:
    """Return the settings for a model that a harness names as PROVIDER/MODEL."""
    provider, _, model = (name or "").partition("/")
    if provider not in providers() or not model:
        forms = " or ".join(
            f"{known}/MODEL" for known, each in providers().items() if each.requires_key
        )
        raise UsageError(
            f"Name the model as {forms}, not {name or ''!r}. "
            "Each works with any server that implements its API."
        )
    return {"agent.provider": provider, "agent.model": model}
