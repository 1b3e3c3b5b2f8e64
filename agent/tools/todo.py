"""The `todo` tool: replace the agent's part of the to-do list that the notes pane shows."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.memory.todos import format_todos
from remind.sandbox.approval.policy import Verdict


@dataclass(frozen=True)
class Item:
    text: Annotated[str, Meta(pattern=r"\S")]
    status: Literal["open", "doing", "done"]


@dataclass(frozen=True)
class TodoInput:
    items: Annotated[list[Item], Meta(description="The whole list")]


class Todo(Tool[TodoInput]):
    name = "todo"
    description = (
        "Replace your to-do list, for work of several steps. The user sees it and may edit it, "
        "and unfinished items carry over to later sessions."
    )
    input_type = TodoInput
    kind = "read"  # It changes only notes.
    for_subagents = False

    def summarise(self, input: TodoInput) -> str:
        done = sum(item.status == "done" for item in input.items)
        return f"todo {done} of {len(input.items)} done"

    def judge(self, input: TodoInput, context: ToolContext) -> Verdict:
        return Verdict(read_only=True)

    def run(self, input: TodoInput, context: ToolContext) -> Outcome:
        context.memory.set_todos([(item.text, item.status) for item in input.items])
        return Outcome(format_todos(context.memory.todos()), exit_code=0)


TOOL = Todo()
