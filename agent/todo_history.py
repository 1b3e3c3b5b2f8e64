"""Take the to-do list back with the conversation, when the user rewinds it."""

from collections.abc import Sequence

from remind.agent import events as e
from remind.agent.conversation import conversation
from remind.agent.plan import plan_steps
from remind.agent.tools import todo
from remind.memory.host_session import HostSession
from remind.memory.note import NoteStatus


def rewind_todos(memory: HostSession, before: Sequence[e.Event], rewound: e.Rewound) -> None:
    """Restore the list that the agent had written by the message that `rewound` goes back to.

    `before` is the log without that event. To-dos of the user and of earlier sessions are kept.
    """
    wanted = _written_list([*before, rewound])
    if wanted == _written_list(before):
        return
    for note in memory.todos():
        if note.is_user_owned:
            wanted[note.text] = note.status
        elif note.step is None:  # It was taken over from an earlier session.
            wanted.setdefault(note.text, "open")
    memory.set_todos(list(wanted.items()))


def _written_list(events: Sequence[e.Event]) -> dict[str, NoteStatus]:
    """Return the list as the `todo` calls and accepted plans in the conversation left it."""
    items: dict[str, NoteStatus] = {}
    for event in conversation(events):
        match event:
            case e.ActionFinished(_, action, outcome) if action.tool == "todo" and outcome.ok:
                items = {item.text: item.status for item in todo.TOOL.parse(action.input).items}
            case e.PlanAccepted(plan):
                steps: dict[str, NoteStatus] = dict.fromkeys(plan_steps(plan), "open")
                items = steps | {text: status for text, status in items.items() if status != "done"}
    return items
