"""Put a session's questions to the client as permission requests.

A response carries only the chosen option, so answers that need typed text are not offered.
"""

import json
import secrets
from pathlib import Path
from typing import Literal, NamedTuple

import acp
from acp import schema

from remind.acp import tool_calls
from remind.acp.tool_calls import diff_content, markdown_content, plain_content
from remind.agent.questions import Answer, AnyQuestion, OptionQuestion, Question, unattended
from remind.agent.session import Session
from remind.core.text import one_line
from remind.memory.advice import Advisory
from remind.sandbox.grants import SCOPE_LABELS

OptionKind = Literal["allow_once", "allow_always", "reject_once"]
# By an option's label. Any other option allows once.
OPTION_KINDS: dict[str, OptionKind] = {
    **dict.fromkeys(("no", "cancel", "skip"), "reject_once"),
    **{
        f"allow {label}": "allow_always" for scope, label in SCOPE_LABELS.items() if scope != "once"
    },
}
MAX_LABEL_CHARACTERS = 120


class Offer(NamedTuple):
    """An answer that the client can choose."""

    answer: Answer
    label: str
    kind: OptionKind = "allow_once"

    @property
    def id(self) -> str:
        return self.answer.key or self.answer.choice


async def ask(client: acp.Client, session: Session, question: AnyQuestion) -> Answer | None:
    """Return the client's answer, or None if the client cancelled the prompt."""
    if isinstance(question, Question):
        call, offers = _describe_action(question, session.root), _action_offers(question)
    else:
        call, offers = _describe_choice(question, session.root), _choice_offers(question)
        # No tool call of the model's starts or ends this one.
        start = schema.ToolCallStart(
            tool_call_id=call.tool_call_id, title=call.title or "", kind="other", status="pending"
        )
        await client.session_update(session.id, start)
    options = [
        schema.PermissionOption(
            option_id=offer.id, name=one_line(offer.label, MAX_LABEL_CHARACTERS), kind=offer.kind
        )
        for offer in offers
    ]
    try:
        response = await client.request_permission(session.id, call, options)
    finally:
        if isinstance(question, OptionQuestion):
            done = schema.ToolCallProgress(tool_call_id=call.tool_call_id, status="completed")
            await client.session_update(session.id, done)
    if not isinstance(response.outcome, schema.AllowedOutcome):
        return None
    chosen = response.outcome.option_id
    return next((offer.answer for offer in offers if offer.id == chosen), unattended(question))


def _action_offers(question: Question) -> list[Offer]:
    """Return the answers to an advisory or an approval.

    A client that approves by itself takes the first option that allows. For an advisory, what that
    option allows is the advice, so such a client never overrides it. A client that denies by itself
    needs an option that rejects.
    """
    if advisory := question.advisory:
        fix = [Offer(Answer("fix"), f"Run what worked: {advisory.fix}")] if advisory.fix else []
        return [
            Offer(Answer("accept"), "Take the advice: don't run it"),
            *fix,
            Offer(Answer("override"), "Run it anyway"),
            Offer(Answer("accept", key="no"), "Don't run it", "reject_once"),
        ]
    always = Offer(Answer("always"), f"Always allow {', '.join(question.prefixes)}", "allow_always")
    return [
        Offer(Answer("once"), "Allow once"),
        *([always] if question.prefixes else []),
        Offer(Answer("no"), "Don't run it", "reject_once"),
    ]


def _choice_offers(question: OptionQuestion) -> list[Offer]:
    return [
        Offer(
            Answer("option", key=option.key),
            f"{option.label}: {option.effect}" if option.effect else option.label,
            OPTION_KINDS.get(option.label.lower(), "allow_once"),
        )
        for option in question.options
        if not (option.text_input and option.text_input.required)
    ]


def _describe_action(question: Question, root: Path) -> schema.ToolCallUpdate:
    """Show all of the action, since the title is shortened, and why the user is asked."""
    action, advisory = question.action, question.advisory
    arguments = "" if question.diff else json.dumps(action.input, indent=2, ensure_ascii=False)
    reasons = [
        _explain(advisory) if advisory else "",
        question.approval and f"Needs approval: {question.approval}",
    ]
    return schema.ToolCallUpdate(
        tool_call_id=question.call,
        title=tool_calls.call_title(action),
        kind=tool_calls.KINDS[action.kind],
        raw_input=action.input,
        content=[
            *plain_content("\n\n".join(filter(None, [action.command or arguments, *reasons]))),
            *diff_content(question.diff, root),
        ],
    )


def _explain(advisory: Advisory) -> str:
    """Explain an advisory to the user. Its own `text` addresses the model."""
    first = f"This failed before ({advisory.when}):" if advisory.earlier else "A note applies:"
    parts = (first, advisory.earlier, advisory.error or advisory.text, advisory.why)
    return "\n".join(filter(None, parts))


def _describe_choice(question: OptionQuestion, root: Path) -> schema.ToolCallUpdate:
    detail = (markdown_content if question.markdown else plain_content)(question.detail)
    return schema.ToolCallUpdate(
        tool_call_id=f"question-{secrets.token_hex(4)}",
        title=one_line(question.title, tool_calls.MAX_TITLE_CHARACTERS),
        kind="other",
        content=[*detail, *diff_content(question.diff, root)],
    )
