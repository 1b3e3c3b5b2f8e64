"""A harness's arguments for its agent, as settings. They have the same dotted names."""

from collections.abc import Mapping
from typing import Any

from remind.config.validate import validate
from remind.core.errors import UsageError
from remind.models.providers import providers


def checked(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments unchanged, so still plain JSON, or an error that names the wrong one."""
    validate(arguments.items(), "agent arguments")
    return dict(arguments)


def model_settings(name: str | None) -> dict[str, Any]:
    """Both harnesses name a model as PROVIDER/MODEL."""
    provider, _, model = (name or "").partition("/")
    if provider not in providers() or not model:
        forms = " or ".join(f"{known}/MODEL" for known in providers())
        raise UsageError(
            f"Name the model as {forms}, not {name or ''!r}. "
            "Either reaches any server that speaks its API."
        )
    return {"agent.provider": provider, "agent.model": model}
