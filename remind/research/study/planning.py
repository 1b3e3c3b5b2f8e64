"""From the user's settings to a design: which models it names, and what it may cost."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from remind.config.settings import MemorySettings, Settings
from remind.core.errors import UsageError
from remind.core.text import plural
from remind.models.connect import acting_model, memory_model
from remind.models.providers import model_spec
from remind.models.remote import RemoteModel
from remind.research.study import records
from remind.research.study.arms import ARMS
from remind.research.study.design import COMPARISONS, Design
from remind.research.study.task import SHIPPED, Task


def design(
    tasks: Mapping[str, Path], arms: Sequence[str] | None, seeds: int, seeded: bool, given: Settings
) -> Design:
    """Of the user's settings only the models and caps count, so that `default` is as shipped."""
    for path in tasks.values():
        records.read(path, Task)
    possible = [name for name, arm in ARMS.items() if given.memory.agent or not arm.reviews]
    chosen = tuple(dict.fromkeys(arms or possible))
    if unfit := [arm for arm in chosen if arm not in possible]:
        why = "needs the memory agent" if unfit[0] in ARMS else "is not an arm"
        raise UsageError(f"{unfit[0]} {why}. Choose from: {', '.join(possible)}")
    acting, second = _models(given)
    if any(urlsplit(model.endpoint.url).password for model in (acting, second)):
        raise UsageError(
            "A registration is meant to be shared, so its URLs cannot hold a password."
        )
    endpoint = second.endpoint
    memory = MemorySettings(
        agent=given.memory.agent,
        model=second.name,
        provider=endpoint.provider,
        base_url=endpoint.url,
    )
    return Design(
        tasks=tuple(tasks),
        arms=chosen,
        seeds=tuple(range(1, seeds + 1)),
        seeded=seeded,
        agent=given.agent,
        memory=memory,
        comparisons=tuple(pair for pair in COMPARISONS if {pair.arm, pair.against} <= {*chosen}),
        sources=tuple(str(path) for path in tasks.values() if path.parent != SHIPPED),
    )


def size(design: Design) -> str:
    """How many episodes there may be, and the most that they may cost."""
    episodes, caps = sum(1 for _ in design.slots()), design.agent
    count = f"At most {plural(episodes, 'episode')} of at most {plural(caps.max_steps, 'step')}."
    if unpriced := [
        name for name in (caps.model, design.memory.model) if not model_spec(name).price
    ]:
        return f"{count}\nNo cost ceiling: {unpriced[0]} has no known price."
    if not caps.max_cost:
        return f"{count}\nNo cost ceiling: --max-cost is 0."
    return (
        f"{count}\nCost ceiling: ${episodes * caps.max_cost:,.2f}, plus the step that crosses an "
        f"episode's cap of ${caps.max_cost:g}, and any episode run again after a host fault."
    )


def check_servers(design: Design, own: Settings) -> None:
    """Someone else's registration must not be able to send the user's key to their server."""
    known = {model.endpoint.url for model in _models(own)}
    for model in _models(Settings(design.agent, design.memory)):
        endpoint = model.endpoint
        if not (endpoint.official or endpoint.local or endpoint.url in known):
            raise UsageError(
                f"The registration names the server {endpoint.url}, and your settings do not. "
                "If you trust it with your key, pass it as --base-url, or set memory.base_url."
            )
    acting_model(Settings(design.agent)).endpoint.key()


def _models(settings: Settings) -> tuple[RemoteModel, RemoteModel]:
    second = memory_model(replace(settings, memory=replace(settings.memory, agent=True)))
    assert second
    return acting_model(settings), second
