"""The `bash` tool: run a command in the shell, as a background job, or outside the sandbox."""

from contextlib import closing
from dataclasses import dataclass, replace
from typing import Annotated

from msgspec import Meta

from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.sandbox.approval.policy import Verdict
from remind.sandbox.login.forwarding import Forwarding

JOB_GRACE = 0.25  # Seconds to wait for a new job, in case it fails immediately.
SERVER_NOTICE = "If it is a server, the user can reach it at the URL that the jobs tool lists."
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
            "Use only after the sandbox has blocked this command: gh and git push do not need it"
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
        if input.background:
            return _start_job(context, input.command, input.outside)
        shell = context.shell
        timeout = min(input.timeout, MAX_TIMEOUT) if input.timeout > 0 else context.settings.timeout
        if input.outside:
            return shell.run_outside(
                input.command, timeout=timeout, on_output=context.on_output, stop=context.stop
            )
        with closing(Forwarding(shell, context.root, input.command)) as forwarding:
            command = f"(\n{forwarding.command}\n)" if context.in_subshell else forwarding.command
            return forwarding.annotate(
                shell.run(command, timeout=timeout, on_output=context.on_output, stop=context.stop)
            )


def _start_job(context: ToolContext, command: str, outside: bool) -> Outcome:
    """Start a job. An immediate failure is returned, so that the model and the gate see it."""
    shell = context.shell
    forwarding = Forwarding(shell, context.root, command)
    started = shell.start_job(
        command if outside else forwarding.command, label=command, outside=outside
    )
    if started.ending != "background":
        forwarding.close()
        return started
    job = shell.jobs()[-1]
    forwarding.close_after(job)
    job.wait(JOB_GRACE)
    if job.exit_code:
        started = replace(started, output=job.report(), exit_code=job.exit_code, ending="exited")
    elif job.running:
        started = replace(started, output=f"{started.output}\n{SERVER_NOTICE}")
    return forwarding.annotate(started)


TOOL = BashTool()
