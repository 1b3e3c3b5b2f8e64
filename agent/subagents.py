"""Run a sub-agent: a nested loop with its own context, and everything else from its session.

Its events are logged in the session's log, each wrapped in a `SubagentEvent`.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files

from remind.agent import events as e
from remind.agent.event_bus import EventBus
from remind.agent.loop import Loop
from remind.agent.markdown_export import status
from remind.agent.questions import Answer, AnyQuestion, Ask, Question
from remind.agent.replies import ReplyFetcher, final_text
from remind.agent.toolbox import Toolbox
from remind.config.settings import Settings
from remind.core.actions import Outcome
from remind.core.errors import RemindError, UsageError
from remind.core.text import clip, one_line
from remind.memory.host_session import HostSession
from remind.memory.subagent_memory import SubagentMemory
from remind.models import Model
from remind.models.connect import acting_model

READ_ONLY_REFUSAL = "this sub-agent may only read"
READ_ONLY_SHELL_NOTICE = (
    "Only commands that are known to be read-only will run, such as ls, grep, find, cat and "
    "git log."
)
READ_ONLY_NOTICE = f"You may only read. {READ_ONLY_SHELL_NOTICE} Each starts in the same directory."
MAX_REPORT = 30_000  # Characters.
MAX_PROGRESS = 4_000


@dataclass(frozen=True)
class SubagentKind:
    """The definition of a kind of sub-agent, which the `subagent` tool selects by name."""

    name: str = ""
    description: str = ""  # Tells the main agent when to use this kind.
    prompt: str = ""  # Sent to the sub-agent before its task.
    tools: frozenset[str] | None = None  # The names of the tools that it may use; None for all.
    model: str = ""  # A model id on the session's server; empty for the session's model.
    read_only_shell: bool = False  # It may run only commands that are known to be read-only.


@dataclass(frozen=True, kw_only=True)
class SubagentLoop(Loop):
    session_bus: EventBus

    @property
    def dollars_spent(self) -> float:
        return self.session_bus.stats.dollars

    def _prepare_request(self) -> None:
        """Leave the shell's notices, such as the end of a job, for the main agent."""
        self._send_environment()

    def _send_user_message(self, text: str, *, mid_turn: bool = False) -> None:
        """Send the prompt. A model wrote it, so an `@` in it attaches no file."""
        self.bus.emit(e.MessageSent(text))
        if recall := self.memory.begin_turn(text):
            self.bus.emit(e.Recalled(recall))


class Subagents:
    """Runs the sub-agents of the session whose loop is `parent`."""

    def __init__(self, parent: Loop, settings: Callable[[], Settings]) -> None:
        self._parent, self._settings = parent, settings
        self._kinds: dict[str, SubagentKind] = {}

    def define(self, kinds: Iterable[SubagentKind]) -> None:
        """Replace the kinds of sub-agent, and list them for the model if they have changed."""
        self._kinds = {kind.name: kind for kind in kinds}
        lines = [f"- {kind.name}: {kind.description}" for kind in self._kinds.values()]
        listing = "\n".join(["Kinds for the subagent tool:", *(lines or ["(none)"])])
        bus = self._parent.bus
        if (sent := bus.context.preamble.get("subagents")) != listing and (lines or sent):
            bus.emit(e.PreambleSent("subagents", listing))

    def run(self, call: str, prompt: str, kind_name: str, read_only: bool) -> Outcome:
        """Run a sub-agent for the tool call with the id `call`, and return its report."""
        kind = self._find_kind(kind_name)
        shell = self._parent.executor.context.shell
        first_cwd = shell.cwd
        with closing(SubagentMemory(self._parent.memory, call)) as memory:
            title = one_line(prompt.strip().partition("\n")[0], 100)
            loop = self._build_loop(call, title, kind, memory, read_only)
            self._send_role(loop, kind)
            try:
                ended = loop.turn(prompt)
            except (RemindError, OSError) as error:
                ended = e.TurnEnded("failed", str(error))
            except Exception as error:  # Even after a bug, the main agent must learn what ran.
                ended = e.TurnEnded("failed", f"Internal error in remind: {error!r}")
            loop.bus.emit(ended)
        outcome = _outcome(ended, loop.bus.events)
        moved = f"\n[The shell is now in {shell.cwd}.]" if shell.cwd != first_cwd else ""
        return replace(outcome, output=outcome.output + moved)

    def _find_kind(self, name: str) -> SubagentKind:
        if name and name not in self._kinds:
            known = f"Choose one of: {', '.join(self._kinds)}." if self._kinds else "Omit kind."
            raise UsageError(f"There is no sub-agent kind {name!r}. {known}")
        return self._kinds.get(name, SubagentKind())

    def _build_loop(
        self, call: str, title: str, kind: SubagentKind, memory: HostSession, read_only: bool
    ) -> Loop:
        parent = self._parent
        bus = EventBus(None, partial(self._forward, call))
        bus.stats.steps = parent.bus.stats.steps  # The gate compares its steps with the session's.
        context = replace(parent.executor.context, memory=memory)
        if read_only:
            context = replace(context, why_read_only=lambda: READ_ONLY_REFUSAL, in_subshell=True)
        executor = replace(
            parent.executor,
            bus=bus,
            memory=memory,
            toolbox=self._toolbox(kind, read_only),
            context=context,
            ask=partial(_ask_as_subagent, parent.executor.ask, title),
            read_only_shell=kind.read_only_shell,
            parent_step=parent.bus.stats.steps,
        )
        replies = ReplyFetcher(self._model(kind), parent.replies.effort, bus, memory, parent.stop)
        return SubagentLoop(
            parent.settings, bus, memory, replies, executor, parent.stop, session_bus=parent.bus
        )

    def _toolbox(self, kind: SubagentKind, read_only: bool) -> Toolbox:
        toolbox = Toolbox()
        toolbox.add(
            tool
            for tool in self._parent.executor.toolbox
            if tool.for_subagents
            and (kind.tools is None or tool.name in kind.tools)
            and not (read_only and tool.kind == "edit")
        )
        return toolbox

    def _model(self, kind: SubagentKind) -> Model:
        if not kind.model:
            return self._parent.replies.model
        settings = self._settings()
        return acting_model(replace(settings, agent=replace(settings.agent, model=kind.model)))

    def _send_role(self, loop: Loop, kind: SubagentKind) -> None:
        """Set the system prompt and tools. Text from a definition gets no system authority."""
        parent, context = self._parent, loop.executor.context
        role = files("remind.agent").joinpath("subagent.md").read_text("utf-8")
        system = f"{parent.bus.context.system}\n{role}"
        model, tools = loop.replies.model.name, loop.executor.toolbox.schemas()
        loop.bus.emit(e.SessionStarted(parent.memory.id, str(context.root), model, system, tools))
        shell_limits = READ_ONLY_SHELL_NOTICE if kind.read_only_shell else ""
        limits = READ_ONLY_NOTICE if context.why_read_only() else shell_limits
        if text := f"{kind.prompt}\n\n{limits}".strip():
            loop.bus.emit(e.PreambleSent("role", text))

    def _forward(self, call: str, event: e.Event) -> None:
        if not isinstance(event, e.UnloggedEvent):
            self._parent.bus.emit(e.SubagentEvent(call, event))


def with_progress(outcome: Outcome, events: Sequence[e.Event]) -> Outcome:
    """Add the actions in an unfinished sub-agent's `events` to its outcome, if it began any."""
    lines: dict[str, str] = {}
    for event in events:
        if isinstance(event, e.ActionStarted):
            lines[event.call] = f"- {one_line(event.action.summary, 200)} (may have run in part)"
        elif isinstance(event, e.ActionFinished) and event.outcome.ran:
            lines[event.call] = f"- {one_line(event.action.summary, 200)} ({status(event.outcome)})"
    if not lines:
        return outcome
    actions = clip("\n".join(lines.values()), MAX_PROGRESS)
    return replace(outcome, output=f"{outcome.output}\nThe sub-agent's actions so far:\n{actions}")


def subagent_events(events: Iterable[e.Event], call: str) -> list[e.Event]:
    """Return the events of the sub-agent that the tool call with the id `call` started."""
    return [it.event for it in events if isinstance(it, e.SubagentEvent) and it.call == call]


def _outcome(ended: e.TurnEnded, events: Sequence[e.Event]) -> Outcome:
    if ended.ending == "interrupted":
        interrupted = Outcome("The user interrupted the sub-agent.", ending="interrupted")
        return with_progress(interrupted, events)
    if ended.ending != "done":
        failed = Outcome(f"The sub-agent did not finish. {ended.message}", exit_code=1)
        return with_progress(failed, events)
    replies = [event.reply for event in events if isinstance(event, e.ModelReplied)]
    if report := final_text(replies).strip():
        return Outcome(clip(report, MAX_REPORT), exit_code=0)
    return with_progress(Outcome("The sub-agent ended without a report.", exit_code=0), events)


def _ask_as_subagent(ask: Ask, title: str, question: AnyQuestion) -> Answer:
    return ask(replace(question, subagent=title) if isinstance(question, Question) else question)
