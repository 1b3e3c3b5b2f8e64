"""Run one turn without the app. The answer goes to stdout, and progress to stderr."""

import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from textwrap import indent

from remind.agent import events as e
from remind.agent.codec import encode
from remind.agent.markdown_export import status
from remind.agent.questions import unattended
from remind.agent.replies import final_text
from remind.agent.session import LAST_NOTES_WAIT, Session
from remind.agent.wiring import open_session
from remind.config.settings import Settings
from remind.core.text import one_line, plural, printable
from remind.memory.events import BudgetChanged, memory_error
from remind.models import Reply
from remind.models.connect import acting_model
from remind.sandbox.confinement.remedies import unconfined_warning

EXIT_STATUS = {"done": 0, "failed": 1, "limit": 3, "stuck": 3, "interrupted": 130}


def run(task: str, root: Path, settings: Settings, *, resume: str | None, as_json: bool) -> int:
    model = acting_model(settings)
    model.endpoint.key()  # Without a key or the SDK, stop before a session is created.
    model.sdk()
    replies: list[Reply] = []

    def emit(event: e.Event) -> None:
        if isinstance(event, e.ModelReplied):
            replies.append(event.reply)
        _print_event(event, as_json)

    with open_session(root, settings, emit=emit, ask=unattended, resume=resume) as session:
        if session.mode == "plan" and not settings.agent.plan:
            session.set_mode(settings.sandbox.approve)  # There is no other way to leave it here.
        if lacks_sandbox := settings.sandbox.confine and not session.shell.confined:
            emit(e.Warned(unconfined_warning(session.shell.why_unconfined)))
        ended = _interruptible_turn(session, task)
        if ended.ending == "done":
            if not as_json:
                print(printable(final_text(replies)), flush=True)
            session.memory.wait_for_reviews(LAST_NOTES_WAIT)
        if session.stats.steps and not as_json:
            _print_to_stderr(_describe_session(session))
    if summary := _describe_problems(ended, lacks_sandbox):
        _print_to_stderr(f"remind: {summary}")
    return EXIT_STATUS[ended.ending]


def _print_event(event: e.Event, as_json: bool) -> None:
    if as_json and not isinstance(event, e.UnloggedEvent):
        sys.stdout.write(encode(event, time.time()) + "\n")
        sys.stdout.flush()
    elif line := _progress(event):
        _print_to_stderr(line)


def _describe_session(session: Session) -> str:
    stats = session.stats
    spend = f"agent {stats.agent} · memory {stats.memory}"
    return f"session {session.id} · {plural(stats.steps, 'step')} · {spend}"


def _describe_problems(ended: e.TurnEnded, lacks_sandbox: bool) -> str:
    """Return why the task may be unfinished, or "" if the turn ended with nothing refused."""
    sentences = [] if ended.ending == "done" else [ended.message or "Interrupted."]
    if ended.refused:
        sentences.append(f"Refused {plural(ended.refused, 'action')}; the task may be unfinished.")
        if lacks_sandbox:
            sentences.append("The sandbox is unavailable: run `remind doctor`.")
    return " ".join(sentences)


def _interruptible_turn(session: Session, task: str) -> e.TurnEnded:
    """Run the turn on another thread, so that signal handlers never run while a lock is held."""
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {
        number: signal.signal(number, lambda *_: session.interrupt())
        for number in signals
        if signal.getsignal(number) != signal.SIG_IGN  # As under nohup.
    }
    try:
        with ThreadPoolExecutor(1) as worker:
            return worker.submit(session.turn, task).result()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _progress(event: e.Event) -> str:
    """Return the progress line for an event, or "" if it has none."""
    match event:
        case e.ModelReplied(_, reply) if reply.calls:
            return reply.text.strip()
        case e.ActionStarted(_, action):
            return f"● {one_line(action.summary, 200)}"
        case e.ActionFinished(_, action, outcome) if outcome.ending == "refused":
            hint = " See --approve." if "needs approval" in outcome.output else ""
            return f"✗ {one_line(action.summary, 200)}\n  {outcome.output}{hint}"
        case e.ActionFinished(_, _, outcome) if outcome.ran and not outcome.ok:
            last = outcome.output.strip().rpartition("\n")[2]
            return f"  {status(outcome)}: {one_line(last, 200)}"
        case e.Answered(_, question, _) if question.advisory:
            return f"advisory on {one_line(question.action.summary, 200)}\n{question.advisory.text}"
        case e.SubagentEvent(_, nested):
            return indent(_progress(nested), "  │ ")
        case e.Reminded(text):
            return f"reminder: {text}"
    return _diagnostic(event)


def _diagnostic(event: e.Event) -> str:
    """Return the line for a retry, a warning or a similar event, or "" for any other event."""
    if error := memory_error(event):
        return f"memory degraded: {error}"
    match event:
        case e.Retried(reason, attempt, wait):
            return f"{reason} (retry {attempt} in {wait:.0f} s)"
        case e.ReplyDiscarded(reason, _):
            return f"reply discarded: {reason}"
        case e.Compacted():
            return "history compacted"
        case e.Warned(text):
            return f"warning: {text}"
        case BudgetChanged(state):
            return f"memory agent's budget: {state.replace('_', ' ')}"
    return ""


def _print_to_stderr(line: str) -> None:
    with suppress(OSError):  # The terminal may have been closed.
        sys.stderr.write(printable(line) + "\n")
