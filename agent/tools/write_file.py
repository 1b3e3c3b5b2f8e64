"""The `write_file` tool: create or overwrite a file."""

from dataclasses import dataclass

from remind.agent.seen_text import unseen_lines
from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.core.errors import RemindError
from remind.sandbox.approval.policy import Verdict
from remind.sandbox.files.contents import decode_text, normalized_text
from remind.sandbox.files.edits import Change, plan_write

MAX_LISTED_RANGES = 5


@dataclass(frozen=True)
class WriteFileInput:
    path: str
    content: str


class WriteFile(Tool[WriteFileInput]):
    name = "write_file"
    description = "Create a file and its folders, or replace one that you have read whole."
    input_type = WriteFileInput
    kind = "edit"

    def judge(self, input: WriteFileInput, context: ToolContext) -> Verdict:
        return context.policy.judge_edit(input.path, self.name)

    def preview(self, input: WriteFileInput, context: ToolContext) -> str:
        return _plan(input, context).diff

    def run(self, input: WriteFileInput, context: ToolContext) -> Outcome:
        return _plan(input, context).apply()


def _plan(input: WriteFileInput, context: ToolContext) -> Change:
    path = context.locate(input.path)
    change = plan_write(path, input.content, name=context.display_name(input.path))
    if change.old:
        _refuse_unseen_text(change.old, input, context)
    return change


def _refuse_unseen_text(old: bytes, input: WriteFileInput, context: ToolContext) -> None:
    """Raise RemindError if the write would destroy anything that the model has not seen."""
    name = context.display_name(input.path)
    if (file := decode_text(old)) is None:
        raise RemindError(
            f"{name} was not replaced, because it is a binary file that you have not seen. "
            "If it really should go, remove it first."
        )
    text = normalized_text(file)
    if f"\n{text.strip()}\n" in f"\n{input.content.strip()}\n":
        return  # All of the old text is kept.
    if unseen := unseen_lines(text, context.locate(input.path).name, context.messages()):
        ranges = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in unseen]
        more = " and more" if len(ranges) > MAX_LISTED_RANGES else ""
        noun = "lines" if sum(map(len, unseen)) > 1 else "line"
        raise RemindError(
            f"{name} was not replaced, because you have not seen {noun} "
            f"{', '.join(ranges[:MAX_LISTED_RANGES])}{more} of the file as it is now. "
            "Read that part (with cat, if read_file clips its lines) and keep what others wrote, "
            "or use edit_file."
        )


TOOL = WriteFile()
