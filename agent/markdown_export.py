"""A session told in Markdown, for a person to read or a model to summarise."""

import re
from collections.abc import Iterable

from remind.agent import events as e
from remind.core.actions import Action, Outcome
from remind.core.text import clip


def narrate(events: Iterable[e.Event], limit: int = 1_000_000) -> str:
    """Each command and each output is clipped to `limit` characters."""
    return "\n\n".join(filter(None, (_tell(event, limit) for event in events))) + "\n"


def status(outcome: Outcome) -> str:
    return f"exit {outcome.exit_code}" if outcome.ending == "exited" else outcome.ending


def _tell(event: e.Event, limit: int) -> str:
    match event:
        case e.MessageSent(text):
            return f"## User\n\n{text}"
        case e.UserRan(action, outcome):
            return f"## User\n\n{_action(action, outcome, limit)}"
        case e.ModelReplied(step, reply):
            return f"### Step {step}\n\n{reply.text}".strip()
        case e.ActionFinished(_, action, outcome):
            return _action(action, outcome, limit)
        case e.Answered(_, question, answer):
            kind = "Advisory" if question.advisory else "Approval"
            text = question.advisory.text if question.advisory else question.approval
            return _aside(kind, f"{text}\nAnswer: {answer.choice} {answer.text}")
        case e.Recalled(text):
            return _aside("Recall", text)
        case e.Reminded(text):
            return _aside("Reminder", text)
        case e.Informed(text):
            return _aside("Notice", text)
        case e.Undone(step, paths, reason):
            return _aside("Undone", f"The user took back step {step}: {', '.join(paths)}. {reason}")
        case e.Redone(step, _):
            return _aside("Redone", f"The user put step {step} back.")
        case e.Compacted(summary):
            return f"## Summary so far\n\n{summary}"
        case e.TurnEnded(ending, message) if ending != "done":
            return _aside(ending.capitalize(), message)
    return ""


def _action(action: Action, outcome: Outcome, limit: int) -> str:
    body = f"{clip(action.summary, limit)}\n{clip(outcome.diff or outcome.output, limit)}".rstrip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{'diff' if outcome.diff else 'console'}\n{body}\n[{status(outcome)}]\n{fence}"


def _aside(label: str, text: str) -> str:
    return f"> **{label}.** " + text.strip().replace("\n", "\n> ")
