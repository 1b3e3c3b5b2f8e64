"""Convert a session's events to Harbor's Agent Trajectory Interchange Format (ATIF).

Results and remind's messages appear as the model received them. The memory agent is a subagent.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from remind import __version__
from remind.agent import events as e
from remind.agent.context import Context
from remind.agent.stats import SessionStats
from remind.core.actions import Outcome
from remind.core.text import encodable
from remind.memory.events import ReminderSettled, Reviewed, memory_error
from remind.models import Block, Reply, ToolSchema, Usage

ATIF_SCHEMA_VERSION = "ATIF-v1.8"
Json = dict[str, Any]
Timeline = Sequence[tuple[float, e.Event]]


def trajectory(timeline: Timeline) -> Json:
    acting, stats = ActingTrajectory(), SessionStats()
    for at, event in timeline:
        acting.apply(at, event)
        stats.apply(event)
    document = _document("remind", acting.session, acting.steps, stats.agent)
    document["agent"] |= acting.agent
    # The format counts a subagent's cost in the total, but not its tokens.
    document["final_metrics"]["total_cost_usd"] = (stats.agent + stats.memory).cost
    document["extra"] = {
        "ending": acting.ending,
        "agent": vars(stats.agent),
        "memory": vars(stats.memory),
        "steps": stats.steps,
        "advisories": stats.advisories,
        "reminders": stats.reminders,
        "reviews": stats.reviews,
        "memory_faults": sum(bool(memory_error(event)) for _, event in timeline),
    }
    if reviews := _reviews(timeline):
        memory = _document("remind-memory", acting.session, reviews, stats.memory)
        document["subagent_trajectories"] = [memory]
        link = {"subagent_trajectory_ref": [{"trajectory_id": memory["trajectory_id"]}]}
        document["steps"][0]["observation"] = {"results": [link]}
    return document


class ActingTrajectory:
    """The acting agent's steps, accumulated from events."""

    def __init__(self) -> None:
        self.session = self.ending = ""
        self.agent: Json = {}
        self.steps: list[Json] = []
        self._context = Context()
        self._results: list[Json] = []  # The results of the last reply's tool calls.

    def apply(self, at: float, event: e.Event) -> None:
        closes_call = isinstance(event, e.ActionFinished) and event.call in self._context.open_calls
        self._context.apply(event)
        match event:
            case e.SessionStarted(session, _, model, system, tools):
                self.session = session
                self.agent = {"model_name": model, "tool_definitions": [*map(_function, tools)]}
                self.steps.append(_step(at, "system", system))
            case e.ActionFinished(call, _, outcome) if closes_call:
                self._add_result(call, outcome)
            case e.TurnEnded(ending):
                self.ending = ending
            case _:
                self._add_message(at, event)

    def _add_result(self, call: str, outcome: Outcome) -> None:
        content = next(b["content"] for b in self._pending_blocks() if b.get("tool_use_id") == call)
        text = content if isinstance(content, str) else content[0]["text"]
        extra = {"exit_code": outcome.exit_code, "ending": outcome.ending}
        self._results.append({"source_call_id": call, "content": text, "extra": extra})

    def _add_message(self, at: float, event: e.Event) -> None:
        add = self.steps.append
        match event:
            case e.MessageSent(text, attachments):
                self.ending = ""
                files = {"attachments": [file.path for file in attachments]}
                add(_step(at, "user", text, extra=files if attachments else None))
            case e.Reminded(_, call) if call:
                pass  # It is part of that call's result.
            case e.PreambleSent() | e.Recalled() | e.Reminded() | e.Informed():
                add(_step(at, "system", self._pending_blocks()[-1]["text"]))
            case e.UserRan() | e.Undone() | e.Redone() | e.Rewound() | e.Recovered():
                add(_step(at, "user", self._pending_blocks()[-1]["text"]))
            case e.ModelReplied(_, reply):
                self._results = []
                add(_reply(at, reply, self._results))
            case e.ReplyDiscarded(reason, usage):
                add(
                    _step(
                        at,
                        "agent",
                        message="",
                        metrics=_metrics(usage),
                        extra={"discarded": reason},
                    )
                )
            case e.Compacted(summary, _, _, usage):
                add(_step(at, "agent", summary, metrics=_metrics(usage), extra={"summary": True}))

    def _pending_blocks(self) -> list[Block]:
        """Return the blocks of the message that the model will receive next."""
        return list(self._context.messages[-1]["content"])


def _reviews(timeline: Timeline) -> list[Json]:
    """Return two steps for each review: its request, which has no history, and its reply."""
    statuses = {it.review: it.fate for _, it in timeline if isinstance(it, ReminderSettled)}
    steps = []
    for at, event in timeline:
        if isinstance(event, Reviewed):
            call = _call(f"review-{event.review}", "update_notes", event.output)
            extra = {"step": event.step, "fate": statuses.get(event.review), "fault": event.error}
            steps += [
                _step(at - event.seconds, "user", event.input),
                _step(
                    at,
                    "agent",
                    event.reminder,
                    model_name=event.model,
                    tool_calls=event.output and [call],
                    metrics=_metrics(event.usage),
                    extra=extra,
                ),
            ]
    return steps


def _document(name: str, session: str, steps: list[Json], usage: Usage) -> Json:
    steps = steps or [
        _step(at=0, source="system", message="")
    ]  # The format has no empty trajectory.
    totals = {f"total_{figure}": value for figure, value in _metrics(usage).items()}
    return {
        "schema_version": ATIF_SCHEMA_VERSION,
        "session_id": session,
        "trajectory_id": f"{name}-{session}",
        "agent": {"name": name, "version": __version__},
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": {**totals, "total_steps": len(steps)},
    }


def _step(at: float, source: str, message: str, **fields: object) -> Json:
    """Return a step, without those `fields` that are empty."""
    timestamp = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
    given = {name: value for name, value in fields.items() if value}
    return {"timestamp": timestamp, "source": source, "message": encodable(message), **given}


def _reply(at: float, reply: Reply, results: list[Json]) -> Json:
    return _step(
        at,
        "agent",
        reply.text,
        model_name=reply.model,
        reasoning_content="".join(block.get("thinking", "") for block in reply.content),
        tool_calls=[_call(call["id"], call["name"], call["input"]) for call in reply.calls],
        observation=reply.calls and {"results": results},
        metrics=_metrics(reply.usage),
    )


def _call(id: str, name: str, arguments: Json) -> Json:
    return {"tool_call_id": id, "function_name": name, "arguments": arguments}


def _function(tool: ToolSchema) -> Json:
    named = {"name": tool["name"], "description": tool.get("description", "")}
    return {"type": "function", "function": {**named, "parameters": tool["input_schema"]}}


def _metrics(usage: Usage) -> Json:
    return {
        "prompt_tokens": usage.tokens - usage.output,
        "completion_tokens": usage.output,
        "cached_tokens": usage.cache_read,
        "cost_usd": usage.cost,
    }
