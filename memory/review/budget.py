"""Limit the memory agent's spending to a fixed allowance plus a share of the acting agent's."""

from remind.config.settings import MemorySettings
from remind.memory.activity import SessionRow
from remind.memory.events import BudgetState

ALLOWANCE_DOLLARS = 0.10
ALLOWANCE_TOKENS = 150_000
# Both are fractions of the limit.
BACK_OFF_AT = 0.75
RESUME_MARGIN = 0.1


def budget_state(session: SessionRow, settings: MemorySettings) -> BudgetState:
    """Return whether the session's reviews should run in full, be reduced, or stop."""
    used = _fraction_used(session, settings)
    # A restriction is lifted only well below its threshold, or it would toggle at every step.
    stop_margin = RESUME_MARGIN if session.budget == "stopped" else 0.0
    back_off_margin = RESUME_MARGIN if session.budget != "full" else 0.0
    if used + stop_margin >= 1:
        return "stopped"
    if used + back_off_margin >= BACK_OFF_AT:
        return "backed_off"
    return "full"


def _fraction_used(session: SessionRow, settings: MemorySettings) -> float:
    """Return the spending as a fraction of the tighter limit. A limit of zero is disabled."""
    share = settings.budget_share
    if not share:
        used = 0.0
    elif session.memory_cost is None or session.agent_cost is None:  # A model's price is unknown.
        used = session.memory_tokens / (ALLOWANCE_TOKENS + share * session.agent_tokens)
    else:
        used = session.memory_cost / (ALLOWANCE_DOLLARS + share * session.agent_cost)
    if settings.max_cost and session.memory_cost:
        used = max(used, session.memory_cost / settings.max_cost)
    return used
