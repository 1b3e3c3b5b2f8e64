"""Check, before a study is registered, that this machine can run it."""

from collections.abc import Iterable

from remind.config.settings import Settings
from remind.core.errors import UsageError
from remind.models.connect import acting_model, memory_model
from remind.research.study.checker import Checker
from remind.research.study.design import Design
from remind.research.study.languages import LANGUAGES, LanguageName
from remind.sandbox.confinement.backends import unavailable


def check_machine(design: Design, languages: Iterable[LanguageName]) -> list[str]:
    """Raise an error if an SDK or an interpreter is missing.

    Returns warnings about what `run` will need and can still be given: a key, or `--no-sandbox`.
    """
    settings = Settings(design.agent, design.memory)
    models = [acting_model(settings)]
    if design.uses_memory_agent:
        models += filter(None, [memory_model(settings)])
    for model in models:
        model.sdk()
    warnings = [
        f"There is no API key. Set {variable} before the run."
        for variable in sorted({m.endpoint.key_variable for m in models if m.endpoint.missing_key})
    ]
    if reason := unavailable():
        warnings.append(f"The sandbox is unavailable ({reason}), so the run needs --no-sandbox.")

    with Checker(confine=not reason) as checker:
        for name in sorted({*languages}):
            try:
                checker.require([name])
            except UsageError as error:
                others = " ".join(other for other in LANGUAGES if other != name)
                raise UsageError(
                    f"{error} Nothing was registered. Install it, or pass --language {others}."
                ) from None
    return warnings
