"""The `write_file` tool: create or overwrite a file."""

from dataclasses import dataclass

from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.sandbox.approval.policy import Verdict
from remind.sandbox.files.edits import Change, plan_write


@dataclass(frozen=True)
class WriteFileInput:
    path: str
    content: str


class WriteFile(Tool[WriteFileInput]):
    name = "write_file"
    description = "Create a file and its folders, or replace one whole."
    input_type = WriteFileInput
    kind = "edit"

    def judge(self, input: WriteFileInput, context: ToolContext) -> Verdict:
        return context.policy.judge_edit(input.path, self.name)

    def preview(self, input: WriteFileInput, context: ToolContext) -> str:
        return _plan(input, context).diff

    def run(self, input: WriteFileInput, context: ToolContext) -> Outcome:
        return _plan(input, context).apply()


def _plan(input: WriteFileInput, context: ToolContext) -> Change:
    return plan_write(
        context.locate(input.path), input.content, name=context.display_name(input.path)
    )


TOOL = WriteFile()
