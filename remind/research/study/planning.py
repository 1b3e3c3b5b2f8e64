"""Build a study's design from the user's settings, estimate its cost and check its servers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from remind.config.settings import MemorySettings, SandboxSettings, Settings
from remind.core.errors import UsageError
from remind.core.text import plural
from remind.models.connect import acting_model, configured_spec, memory_model
from remind.models.remote import RemoteModel
from remind.research.study.arms import ARMS
from remind.research.study.design import COMPARISONS, Design
from remind.research.study.task import BUILT_IN_TASKS, TrapTask, find_bases


def design(
    tasks: Mapping[str, Path], arms: Sequence[str] | None, seeds: int, seeded: bool, given: Settings
) -> Design:
    """Return a design that takes only the models, prices and limits from the `given` settings.

    All other settings keep their defaults, so that the `default` arm measures the product as
    shipped.
    """
    possible = [name for name, arm in ARMS.items() if given.memory.agent or not arm.reviews]
    chosen = tuple(dict.fromkeys(arms or possible))
    if invalid := [arm for arm in chosen if arm not in possible]:
        reason = "needs the memory agent" if invalid[0] in ARMS else "is not an arm"
        raise UsageError(f"{invalid[0]} {reason}. Choose from: {', '.join(possible)}")
    acting, reviewing = _models(given)
    if any(urlsplit(model.endpoint.url).password for model in (acting, reviewing)):
        raise UsageError(
            "A registration is meant to be shared, so its URLs cannot contain a password."
        )
    endpoint = reviewing.endpoint
    memory = MemorySettings(
        agent=given.memory.agent,
        model=reviewing.name,
        provider=endpoint.provider,
        base_url=endpoint.url,
    )
    return Design(
        tasks=tuple(tasks),
        arms=chosen,
        seeds=tuple(range(1, seeds + 1)),
        seeded=seeded,
        agent=replace(given.agent, model=acting.name, plan=False),
        memory=memory,
        models={
            name: own for name, own in given.models.items() if name in (acting.name, reviewing.name)
        },
        comparisons=tuple(
            comparison
            for comparison in COMPARISONS
            if {comparison.arm, comparison.against} <= {*chosen}
        ),
        sources=tuple(
            str(path)
            for path in (*tasks.values(), *find_bases(tasks.values()).values())
            if not path.is_relative_to(BUILT_IN_TASKS)
        ),
    )


def describe_omissions(design: Design, *, arms_were_named: bool) -> Iterator[str]:
    """Yield a line for each way in which the flags have made the design less than the full one."""
    if dropped := ", ".join(arm for arm in ARMS if arm not in design.arms):
        cause = "--arms" if arms_were_named else "Turning off the memory agent"
        yield f"{cause} drops these arms: {dropped}."
    if "default" in design.arms and not design.memory.agent:
        yield "The `default` arm runs without the memory agent."
    if omitted := [each for each in COMPARISONS if each not in design.comparisons]:
        primary = sum(each.family == "primary" for each in omitted)
        yield f"Comparisons left out: {len(omitted)} of {len(COMPARISONS)} ({primary} primary)."


def describe_size(design: Design, tasks: Iterable[TrapTask]) -> str:
    """Describe the maximum number of episodes and their maximum cost."""
    episodes, limits = sum(1 for _ in design.episode_ids()), design.agent
    steps = max(task.agent_settings(limits).max_steps for task in tasks)
    count = f"At most {plural(episodes, 'episode')} of at most {plural(steps, 'step')}."
    names = [limits.model, design.memory.model] if design.uses_memory_agent else [limits.model]
    prices = Settings(models=design.models)
    if unpriced := [name for name in names if not configured_spec(prices, name).price]:
        return (
            f"{count}\nNo cost ceiling: {unpriced[0]} has no known price. To get one, set a price "
            f'under [models."{unpriced[0]}"] in your config, and register again.'
        )
    if not limits.max_cost:
        return f"{count}\nNo cost ceiling: --max-cost is 0."
    ceiling = (
        f"{count}\nCost ceiling: ${episodes * limits.max_cost:,.2f}, plus the step that exceeds an "
        f"episode's limit of ${limits.max_cost:g}, and retries after infrastructure errors."
    )
    if steps > limits.max_steps:
        return f"{ceiling}\nThe long tasks raise --max-steps but not --max-cost: allow for them."
    return ceiling


def episode_settings(design: Design, user_settings: Settings, sandbox: SandboxSettings) -> Settings:
    """Return the registered settings, with the user's workspace and headers, which are private."""
    registered = Settings(design.agent, design.memory, sandbox, models=design.models)
    return replace(registered, anthropic=user_settings.anthropic, headers=user_settings.headers)


def check_servers(design: Design, user_settings: Settings) -> None:
    """Raise UsageError if the design would send the user's key to an untrusted server.

    A registration may come from someone else, so a remote server must be the provider's own or
    appear in the user's settings.
    """
    known = {model.endpoint.url for model in _models(user_settings)}
    for model in _models(Settings(design.agent, design.memory)):
        endpoint = model.endpoint
        if not (endpoint.official or endpoint.local or endpoint.url in known):
            raise UsageError(
                f"The registration names the server {endpoint.url}, and your settings do not. "
                "If you trust it with your key, pass it as --base-url, or set memory.base_url."
            )
    acting_model(Settings(design.agent)).endpoint.key()


def _models(settings: Settings) -> tuple[RemoteModel, RemoteModel]:
    """Return the acting model and the memory model, even if the memory agent is off."""
    reviewing = memory_model(replace(settings, memory=replace(settings.memory, agent=True)))
    assert reviewing
    return acting_model(settings), reviewing
