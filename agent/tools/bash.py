"""The `bash` tool: run a command in the shell, as a background job, or outside the sandbox."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.sandbox.approval.policy import Verdict
from remind.sandbox.shell.shell import Shell

JOB_GRACE = 0.25  # Seconds to wait for a new job, in case it fails immediately.
MAX_TIMEOUT = 24 * 3_600


@dataclass(frozen=True)
class BashInput:
    command: str
    timeout: Annotated[float, Meta(description="Seconds, for a command that takes minutes")] = 0
    background: Annotated[
        bool, Meta(description="Only for what never ends, such as a server: start it as a job")
    ] = False
    outside: Annotated[
        bool,
        Meta(
            description="Ask to run the command in a fresh shell outside the sandbox. "
            "Use only after the sandbox has blocked this command"
        ),
    ] = False


class BashTool(Tool[BashInput]):
    name = "bash"
    description = (
        "Run a command in a persistent bash: directory, variables and functions last between "
        "calls. Nobody can type into it. Long output keeps its head and tail."
    )
    input_type = BashInput
    kind = "shell"

    def judge(self, input: BashInput, context: ToolContext) -> Verdict:
        return context.policy.judge_command(input.command, input.outside)

    def run(self, input: BashInput, context: ToolContext) -> Outcome:
        if input.background and not input.outside:
            return _start_job(context.shell, input.command)
        run = context.shell.run_outside if input.outside else context.shell.run
        timeout = min(input.timeout, MAX_TIMEOUT) if input.timeout > 0 else context.settings.timeout
        command = f"(\n{input.command}\n)" if context.in_subshell else input.command
        return run(command, timeout=timeout, on_output=context.on_output, stop=context.stop)


def _start_job(shell: Shell, command: str) -> Outcome:
    """Start a job. An immediate failure is returned, so that the model and the gate see it."""
    started = shell.start_job(command)
    if started.ending == "background":
        job = shell.jobs()[-1]
        job.wait(JOB_GRACE)
        if job.exit_code:
            return Outcome(job.report(), job.exit_code, cwd=started.cwd)
    return started


TOOL = BashTool()
