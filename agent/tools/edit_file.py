"""The `edit_file` tool: replace text in an existing file."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.sandbox.approval.policy import Verdict
from remind.sandbox.files.edits import Change, plan_edit


@dataclass(frozen=True)
class EditFileInput:
    path: str
    old: Annotated[
        str, Meta(description="The exact text, without line numbers; unique unless replace_all")
    ]
    new: str
    replace_all: bool = False


class EditFile(Tool[EditFileInput]):
    name = "edit_file"
    description = "Replace text in a file."
    input_type = EditFileInput
    kind = "edit"

    def judge(self, input: EditFileInput, context: ToolContext) -> Verdict:
        return context.policy.judge_edit(input.path, self.name)

    def preview(self, input: EditFileInput, context: ToolContext) -> str:
        return _plan(input, context).diff

    def run(self, input: EditFileInput, context: ToolContext) -> Outcome:
        return _plan(input, context).apply()


def _plan(input: EditFileInput, context: ToolContext) -> Change:
    path = context.locate(input.path)
    return plan_edit(
        path,
        input.old,
        input.new,
        replace_all=input.replace_all,
        name=context.display_name(input.path),
    )


TOOL = EditFile()
