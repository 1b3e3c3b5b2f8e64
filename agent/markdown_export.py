"""Render a session as Markdown, for a person to read or a model to summarise."""

import re
from collections.abc import Iterable

from remind.agent import events as e
from remind.agent.undo.notices import notice_for_user
from remind.core.actions import Action, Outcome
from remind.core.text import clip


def to_markdown(events: Iterable[e.Event], limit: int = 1_000_000) -> str:
    """Render the events. Each command and each output is truncated to `limit` characters."""
    return "\n\n".join(filter(None, (_render_event(event, limit) for event in events))) + "\n"


def status(outcome: Outcome) -> str:
    return f"exit {outcome.exit_code}" if outcome.ending == "exited" else outcome.ending


def _render_event(event: e.Event, limit: int) -> str:
    match event:
        case e.MessageSent(text, _, expansion):
            return f"## User\n\n{text}" + (f"\n\n{expansion}" if expansion else "")
        case e.UserRan(action, outcome):
            return f"## User\n\n{_render_action(action, outcome, limit)}"
        case e.ModelReplied(step, reply):
            return f"### Step {step}\n\n{reply.text}".strip()
        case e.ActionFinished(_, action, outcome):
            return _render_action(action, outcome, limit)
        case e.Compacted(summary):
            return f"## Summary so far\n\n{summary}"
    return _render_annotation(event)


def _render_annotation(event: e.Event) -> str:
    """Render an event that is shown as a block quote. Return "" for an event that is omitted."""
    match event:
        case e.Answered(_, question, answer):
            kind = "Advisory" if question.advisory else "Approval"
            text = question.advisory.text if question.advisory else question.approval
            return _quote(kind, f"{text}\nAnswer: {answer.choice} {answer.text}")
        case e.Recalled(text):
            return _quote("Recall", text)
        case e.Reminded(text):
            return _quote("Reminder", text)
        case e.Informed(text):
            return _quote("Notice", text)
        case e.Undone() | e.Redone() | e.Rewound() | e.Recovered():
            return _quote(type(event).__name__, notice_for_user(event))
        case e.TurnEnded(ending, message) if ending != "done":
            return _quote(ending.capitalize(), message)
    return ""


def _render_action(action: Action, outcome: Outcome, limit: int) -> str:
    body = f"{clip(action.summary, limit)}\n{clip(outcome.diff or outcome.output, limit)}".rstrip()
    return code_block(f"{body}\n[{status(outcome)}]", "diff" if outcome.diff else "console")


def code_block(text: str, language: str = "") -> str:
    """Return `text` in a fence that is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _quote(label: str, text: str) -> str:
    return f"> **{label}.** " + text.strip().replace("\n", "\n> ")
