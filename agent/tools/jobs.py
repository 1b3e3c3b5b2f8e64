"""The `jobs` tool: list, read or stop the background jobs that `bash` started."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from remind.agent.tool import Tool, ToolContext
from remind.core.actions import ActionKind, Outcome
from remind.sandbox.approval.policy import Verdict
from remind.sandbox.shell.shell import Shell


@dataclass(frozen=True)
class JobsInput:
    id: int | None = None
    stop: Annotated[bool, Meta(description="End the job")] = False


class Jobs(Tool[JobsInput]):
    name = "jobs"
    description = "List background jobs; with id, read that job's new output."
    input_type = JobsInput
    kind = "read"

    def kind_of(self, input: JobsInput) -> ActionKind:
        return "other" if input.stop else self.kind

    def summarise(self, input: JobsInput) -> str:
        if input.id is None:
            return "list jobs"
        return f"{'stop' if input.stop else 'read'} job {input.id}"

    def judge(self, input: JobsInput, context: ToolContext) -> Verdict:
        return Verdict(read_only=not input.stop)

    def run(self, input: JobsInput, context: ToolContext) -> Outcome:
        shell = context.shell
        if input.id is None:
            return Outcome(_list_jobs(shell), exit_code=0)
        report = shell.stop_job(input.id) if input.stop else shell.read_job(input.id)
        return Outcome(report, exit_code=0)


def _list_jobs(shell: Shell) -> str:
    lines = [
        f"{job.id}: {'running' if job.running else f'exit {job.exit_code}'}: {job.command}"
        + "".join(f" ({url})" for url in shell.job_urls(job))
        for job in shell.jobs()
    ]
    return "\n".join(lines) or "There are no jobs."


TOOL = Jobs()
