"""Ask the user for a grant, as a question with options, and record the answer."""

from typing import Literal

from remind.agent import events as e
from remind.agent.questions import Ask, Option, OptionQuestion
from remind.sandbox.grants import SCOPE_LABELS, GrantKind, GrantRequest, Scope, describe

ANSWERS: dict[str, Scope] = {"y": "once", "s": "session", "r": "repository", "e": "everywhere"}
TITLES: dict[GrantKind, str] = {
    "host": "Allow this host?",
    "port": "Allow this port?",
    "folder": "Allow this folder?",
    "prefix": "Allow your login?",
}
EXPOSURES: dict[GrantKind, str] = {
    "host": "Commands stay in the sandbox, and can send that host anything that they can read.",
    "port": "Commands stay in the sandbox, and can do all that your server lets them.",
    "folder": "Commands stay in the sandbox, and can change or delete anything in that folder.",
    "prefix": "That part runs with your login. The rest of the line stays in the sandbox.",
}


def ask_for_grants(
    ask: Ask, emit: e.Emit, request: GrantRequest
) -> Scope | Literal["denied"] | None:
    """Implement `AskGrant`. Only a person's answer counts."""
    options = [
        Option(key, f"Allow {SCOPE_LABELS[scope]}")
        for key, scope in ANSWERS.items()
        if scope == "once" or not request.only_once
    ]
    kind = request.grants[0].kind
    detail = (
        f"The agent wants to {describe(request.grants)}.\n{request.reason}\n\n{EXPOSURES[kind]}"
    )
    answer = ask(OptionQuestion(TITLES[kind], detail, (*options, Option("n", "No"))))
    if not answer.by_user:
        return None
    decision: Scope | Literal["denied"] = ANSWERS.get(answer.key) or "denied"
    emit(e.GrantDecided(request.grants, decision))
    return decision
