"""The `subagent` tool: hand a task to a nested agent that has a context of its own."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.core.text import one_line
from remind.sandbox.approval.policy import Verdict


@dataclass(frozen=True)
class SubagentInput:
    prompt: Annotated[
        str, Meta(min_length=1, description="The whole task. Its first line is shown as the title")
    ]
    kind: Annotated[str, Meta(description="One of the listed kinds, if any were listed")] = ""
    read_only: Annotated[
        bool, Meta(description="Allow only reading and searching, which excludes running tests")
    ] = False


class Subagent(Tool[SubagentInput]):
    name = "subagent"
    description = (
        "Give a self-contained task to an agent that has your tools but none of this "
        "conversation, and get its report. Use it for work whose details would fill your context. "
        "Read-only calls in one reply run in parallel."
    )
    input_type = SubagentInput
    # The call itself changes nothing. Each of the sub-agent's actions is judged, checked by the
    # gate and tracked for undo separately.
    kind = "read"
    for_subagents = False

    def summarise(self, input: SubagentInput) -> str:
        title = one_line(input.prompt.strip().partition("\n")[0], 100)
        return f"subagent {input.kind}: {title}" if input.kind else f"subagent {title}"

    def judge(self, input: SubagentInput, context: ToolContext) -> Verdict:
        return Verdict(read_only=True)

    def is_parallel(self, input: SubagentInput) -> bool:
        return input.read_only

    def run(self, input: SubagentInput, context: ToolContext) -> Outcome:
        return context.run_subagent(context.call, input.prompt, input.kind, input.read_only)


TOOL = Subagent()
