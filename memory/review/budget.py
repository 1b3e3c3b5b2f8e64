"""How much the memory agent may spend, beside what the acting agent spends."""

from remind.config.settings import MemorySettings
from remind.memory.activity import SessionRow
from remind.memory.events import Budget

ALLOWANCE_DOLLARS = 0.10
ALLOWANCE_TOKENS = 150_000
BACK_OFF_AT = 0.75  # Of the limit.
SLACK = 0.1


def budget(state: SessionRow, settings: MemorySettings) -> Budget:
    """The share is counted in tokens where either price is unknown. Zero turns a limit off."""
    used = 0.0
    if share := settings.budget_share:
        if state.memory_cost is None or state.agent_cost is None:
            used = state.memory_tokens / (ALLOWANCE_TOKENS + share * state.agent_tokens)
        else:
            used = state.memory_cost / (ALLOWANCE_DOLLARS + share * state.agent_cost)
    if settings.max_cost and state.memory_cost:
        used = max(used, state.memory_cost / settings.max_cost)
    if state.budget != "full":  # Some slack first, or it would change its mind at every step.
        used += SLACK * (state.budget == "stopped" or used < BACK_OFF_AT)
    return "stopped" if used >= 1 else "backed_off" if used >= BACK_OFF_AT else "full"
