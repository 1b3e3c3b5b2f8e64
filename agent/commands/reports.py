"""Commands that report on the session: its cost, statistics, changes and background jobs."""

from remind.agent.commands.results import (
    CommandResult,
    DiffResult,
    MenuItem,
    MenuResult,
    TableResult,
    TextResult,
)
from remind.agent.session import Session
from remind.core.errors import RemindError, UsageError
from remind.core.text import one_line
from remind.models import Usage
from remind.sandbox.shell.shell import Shell


def cost(session: Session, _: str) -> CommandResult:
    totals = session.stats
    rows = (
        ("Agent", _format_usage(totals.agent)),
        ("Memory", _format_usage(totals.memory)),
        ("Context", f"{totals.context:,} of {session.model.context_tokens:,} tokens"),
    )
    return TableResult("Cost of this session", rows)


def stats(session: Session, _: str) -> CommandResult:
    totals = session.stats
    outcomes = f"{totals.heeded:,} heeded, {totals.overridden:,} overridden, {totals.wrong:,} wrong"
    rows = (
        ("Steps", f"{totals.steps:,}"),
        ("Advisories", f"{totals.advisories:,} given: {outcomes}"),
        ("Reminders", f"{totals.reminders:,} delivered, {totals.dropped:,} dropped"),
        ("Reviews", f"{totals.reviews:,}"),
        ("Spend", f"agent {totals.agent}, memory {totals.memory}"),
    )
    return TableResult(f"Session {session.id}", rows)


def diff(session: Session, _: str) -> CommandResult:
    if not (changes := session.diff()):
        raise RemindError("The agent has changed no file in this session.")
    return DiffResult("What the agent changed", changes)


def jobs(session: Session, argument: str) -> CommandResult:
    if not argument:
        return _list_jobs(session.shell)
    number = argument.removeprefix("stop").strip()
    if not number.isdecimal():
        raise UsageError("Usage: /jobs, /jobs ID or /jobs stop ID")
    if argument.startswith("stop"):
        return TextResult(session.shell.stop_job(int(number)))
    return _show_job(session.shell, int(number))


def _list_jobs(shell: Shell) -> MenuResult:
    items = tuple(
        MenuItem(
            f"/jobs {job.id}",
            f"{job.id}  {one_line(job.command, 200)}",
            " ".join(["running", *shell.job_urls(job)]) if job.running else f"exit {job.exit_code}",
        )
        for job in shell.jobs()
    )
    if not items:
        raise RemindError("No command is running in the background.")
    return MenuResult("Background commands", items)


def _show_job(shell: Shell, job_id: int) -> MenuResult:
    output = shell.peek_job(job_id)
    running = any(job.running and job.id == job_id for job in shell.jobs())
    items = (
        MenuItem(line="", label="Leave it running"),
        MenuItem(f"/jobs stop {job_id}", "Stop it"),
    )
    return MenuResult(f"Job {job_id}", items if running else (), output)


def _format_usage(usage: Usage) -> str:
    price = "price unknown" if usage.cost is None else str(usage)
    tokens_in = usage.tokens - usage.output
    return f"{price} · {tokens_in:,} tokens in ({usage.cache_read:,} cached), {usage.output:,} out"
