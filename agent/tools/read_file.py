"""The `read_file` tool: read part of a text file, or an image."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.sandbox.approval.policy import Verdict
from remind.sandbox.files import reading


@dataclass(frozen=True)
class ReadFileInput:
    path: Annotated[str, Meta(description="Absolute, or relative to the shell's directory")]
    offset: Annotated[int, Meta(description="First line, from 1")] = 1
    limit: Annotated[int | None, Meta(description="Number of lines")] = None


class ReadFile(Tool[ReadFileInput]):
    name = "read_file"
    description = "Read a text file, with line numbers, or look at an image."
    input_type = ReadFileInput
    kind = "read"

    def judge(self, input: ReadFileInput, context: ToolContext) -> Verdict:
        return context.policy.judge_read(input.path)

    def run(self, input: ReadFileInput, context: ToolContext) -> Outcome:
        return reading.read(context.locate(input.path), input.offset or 1, input.limit)


TOOL = ReadFile()
