"""`Session`: one conversation with the agent, and the interface that front ends use."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from threading import Event, Lock
from typing import TYPE_CHECKING

from remind.agent import events as e
from remind.agent.context import UNFINISHED_CALL_OUTCOME, Context
from remind.agent.conventions.delivery import Conventions
from remind.agent.conversation import user_messages
from remind.agent.event_bus import EventBus
from remind.agent.executor import ActionExecutor
from remind.agent.loop import Loop
from remind.agent.mcp import McpServers
from remind.agent.plan import PlanMode, was_planning
from remind.agent.preamble import send_if_changed
from remind.agent.questions import Ask
from remind.agent.replies import ReplyFetcher
from remind.agent.subagents import SubagentKind, Subagents, subagent_events, with_progress
from remind.agent.todo_history import rewind_todos
from remind.agent.tool import ToolContext
from remind.agent.toolbox import Toolbox, built_in_tools
from remind.agent.undo.tracking import ChangeTracker
from remind.agent.undo.undo import Undo
from remind.config import trust
from remind.config.save import save_setting
from remind.config.settings import Settings
from remind.core.actions import Action, Outcome
from remind.core.errors import RemindError
from remind.memory.host_session import HostSession
from remind.models import Interrupted, Model
from remind.models.choice import ModelChoice, likely_intended, parse_choice, with_choice
from remind.models.connect import acting_model, memory_model
from remind.sandbox.approval.policy import Policy
from remind.sandbox.grants import Grant
from remind.sandbox.shell.shell import Shell
from remind.sandbox.snapshots.snapshots import Snapshots

if TYPE_CHECKING:
    from remind.sandbox.shell.user_command import LendTerminal

MODE_DESCRIPTIONS: dict[e.Mode, str] = {
    "plan": "Nothing changes until you accept a plan.",
    "ask": "Only read-only commands run without approval.",
    "auto": "Edits in the repository, and confined commands, run without approval.",
    "all": "Everything runs without approval.",
}
# `ask` follows the default, `auto`, so that reaching a safer mode never passes through `all`.
NEXT_MODE: dict[e.Mode, e.Mode] = {"auto": "ask", "ask": "plan", "plan": "all", "all": "auto"}
LAST_NOTES_WAIT = 3.0  # Seconds to wait for a running review after the final answer.
RESUMED_NOTICE = (
    "This session was resumed in a new shell: directory, variables and jobs were reset."
)


class Session:
    """`turn`, `run_command`, `compact`, `diff` and the methods that undo block, one at a time.

    The other methods may be called from any thread.
    """

    def __init__(
        self,
        id: str,
        root: Path,
        settings: Settings,
        *,
        bus: EventBus,
        memory: HostSession,
        shell: Shell,
        snapshots: Snapshots,
        servers: McpServers,
        conventions: Conventions,
        ask: Ask,
    ) -> None:
        self.id, self.root, self.settings = id, root, settings
        self._configured = settings  # Before any change of model.
        self.memory, self.shell, self.ask = memory, shell, ask
        self.grants, self.conventions = shell.grants, conventions
        self.history = list(bus.events)
        self.stats = bus.stats
        self._bus, self._servers = bus, servers
        self._stop, self._busy = Event(), Lock()
        self._started = self._closed = False
        self._snapshots, self._undo = snapshots, Undo(snapshots, bus, ask)
        self._changes = ChangeTracker(snapshots, bus, self._stop)
        self.policy = Policy(
            root, settings.sandbox, shell, self._changes.can_snapshot, snapshots.has_copy
        )
        self._toolbox = Toolbox()
        planning = settings.agent.plan or was_planning(self.history)
        self._plan = PlanMode(bus, memory, self.policy, ask, planning)
        context = ToolContext(
            root,
            settings.sandbox,
            shell,
            self.policy,
            self._stop,
            ask,
            memory,
            self._run_subagent,
            self._plan.why_read_only,
        )
        self._executor = ActionExecutor(
            bus, memory, self._toolbox, context, self._changes, ask, conventions
        )
        model = acting_model(settings)
        self._replies = ReplyFetcher(model, settings.agent.effort, bus, memory, self._stop)
        self._loop = Loop(
            settings.agent, bus, memory, self._replies, self._executor, self._stop, self._plan
        )
        self.subagents = Subagents(self._loop, lambda: self.settings)

    @property
    def model(self) -> Model:
        return self._replies.model

    @model.setter
    def model(self, model: Model) -> None:
        self._replies.model = model

    @property
    def tools(self) -> Toolbox:
        return self._toolbox

    def prepare_context(self) -> Context:
        """Load what the next turn would begin with, and return the model's context."""
        with self._exclusive():
            self._reload_conventions()
            self.conventions.send_at_start(self._bus)
            return self._bus.context

    def turn(self, text: str) -> e.TurnEnded:
        """Work on the user's request until the model is done or something stops it."""
        with self._exclusive():
            first = len(self._bus.events)
            try:
                self._reload_conventions()
                ended = self._loop.turn(text)
            except (RemindError, OSError) as error:
                ended = e.TurnEnded("failed", str(error))
            ended = replace(ended, refused=sum(map(_is_refusal, self._bus.events[first:])))
            self._bus.emit(ended)
            return ended

    def run_command(self, command: str, lend_terminal: "LendTerminal | None" = None) -> None:
        """Run the user's own command, with the user's rights. The model and memory see it.

        Without `lend_terminal`, a command that waits for input is stopped.
        """
        with self._exclusive():
            action = Action.bash(command)
            self._bus.emit(e.ActionStarted("", action))
            try:
                outcome = self.shell.run_as_user(
                    command,
                    lambda text: self._bus.emit(e.OutputStreamed("", text)),
                    self._stop,
                    lend_terminal,
                )
            except (RemindError, OSError) as error:
                outcome = Outcome(str(error), exit_code=1)
            self._bus.emit(e.UserRan(action, outcome))
            self.memory.record_user_command(action, outcome)

    def compact(self, focus: str = "") -> None:
        with self._exclusive(), suppress(Interrupted):
            self._replies.compact(focus)

    def undo(self, reason: str = "") -> e.Undone | None:
        """Revert the last step that changed files. With a reason, mark it as a mistake.

        This and the next three methods may ask the user, and return None if the user cancels.
        """
        with self._exclusive():
            if undone := self._undo.undo(reason):
                self.memory.record_undo(undone.step, undone.paths, reason)
            return undone

    def redo(self) -> e.Redone | None:
        with self._exclusive():
            return self._undo.redo()

    def rewind(self, message: int) -> e.Rewound | None:
        """Take the files, the conversation or both back to before one of `messages`."""
        with self._exclusive():
            before = list(self._bus.events)
            rewound = self._undo.rewind(message, self.messages()[message])
            if rewound and rewound.conversation:
                self.memory.forget_context()
                rewind_todos(self.memory, before, rewound)
            return rewound

    def recover(self, backup: e.BackedUp, path: str = "") -> e.Recovered | None:
        """Put back the files of one of `backups`: all of them, or those at or below `path`."""
        with self._exclusive():
            return self._undo.recover(backup, path)

    def messages(self) -> dict[int, str]:
        """Return the user's messages that are still in the conversation, by number."""
        return user_messages(self._bus.events)

    def backups(self) -> list[e.BackedUp]:
        return [event for event in self._bus.events if isinstance(event, e.BackedUp)]

    def diff(self) -> str:
        with self._exclusive():
            return self._undo.diff()

    def queue(self, text: str) -> None:
        """Pass a message to the turn in progress, at its next step."""
        self._loop.inbox.append(text)

    def take_queued(self) -> list[str]:
        """Remove and return the queued messages that the turn has not sent yet."""
        return self._loop.take_inbox()

    def interrupt(self) -> None:
        self._stop.set()

    def set_model(self, text: str) -> None:
        """Change the acting model, and perhaps its server. `text` is `[PROVIDER] ID [URL]`."""
        choice = parse_choice(text, self.settings, self._configured)
        settings = with_choice(self.settings, choice)
        model = acting_model(settings)
        model.endpoint.key()  # Without a key, keep the current model.
        if model.endpoint.url != acting_model(self.settings).endpoint.url:
            self._bus.emit(e.ThinkingDropped())  # Only the server that wrote it can verify it.
        self.settings, self.model = settings, model
        self.memory.set_model(memory_model(settings))
        self._bus.emit(e.ModelChanged(model.name))
        if intended := likely_intended(settings):
            self._bus.emit(e.Warned(f"{model.name} is not a known model. Did you mean {intended}?"))

    @property
    def mode(self) -> e.Mode:
        """The approval mode, or plan mode."""
        return self._plan.mode

    def set_mode(self, mode: e.Mode) -> None:
        self._plan.set_mode(mode)

    def cycle_mode(self) -> None:
        self.set_mode(NEXT_MODE[self.mode])

    def set_network(self, allowed: bool, *, save: bool = False) -> None:
        """Turn the shell's network on or off. With `save`, also for this repository from now on."""
        self.shell.set_network(allowed)
        try:
            if save:
                save_setting("sandbox.network", allowed, root=self.root)
        except RemindError as error:
            save = False
            self._bus.emit(e.Warned(f"Changed for this session only. {error}"))
        self._bus.emit(e.NetworkChanged(allowed, save))

    def allow(self, grants: list[Grant]) -> None:
        """Record the user's decision to allow `grants` in this repository."""
        self.policy.allow(grant.value for grant in grants if grant.kind == "approval")
        self.grants.add(grants, "repository")
        self._bus.emit(e.GrantDecided(tuple(grants), "repository"))

    def withdraw(self, grant: Grant) -> None:
        if grant.kind == "approval":
            self.policy.disallow(grant.value)
        self.grants.withdraw(grant)
        self._bus.emit(e.GrantDecided((grant,), "withdrawn"))

    def carry_over(self, settings: Settings) -> Settings:
        """Return `settings` with this session's model and mode, for the session that replaces it.

        Network permission is not carried over.
        """
        agent = self.settings.agent
        choice = ModelChoice(agent.provider, self.model.name, agent.base_url)
        settings = with_choice(settings, choice)
        return replace(
            settings,
            agent=replace(settings.agent, plan=self._plan.active),
            sandbox=replace(settings.sandbox, approve=self.policy.mode),
        )

    def close(self) -> None:
        """Interrupt what is running, give it a moment to log that, and release everything."""
        self._closed = True
        self.interrupt()
        if self._busy.acquire(timeout=3):
            self._busy.release()
        for part in (self.shell, self._servers, self._snapshots, self.memory, self._bus):
            part.close()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run_subagent(self, call: str, prompt: str, kind: str, read_only: bool) -> Outcome:
        return self.subagents.run(call, prompt, kind, read_only)

    def _reload_conventions(self) -> None:
        self.conventions.fit_to(self.model.context_tokens)
        self.conventions.reload()
        tools, agent = [tool.name for tool in self._toolbox], self.settings.agent
        self.subagents.define(
            SubagentKind(
                it.name,
                it.description,
                it.prompt,
                it.tools(tools),
                it.model(agent),
                it.read_only_shell,
            )
            for it in self.conventions.catalog.subagents.values()
        )
        if guidance := self._servers.guidance:
            send_if_changed(self._bus, e.PreambleSent("servers", guidance))

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        with self._busy:
            self._stop.clear()
            self.grants.forget_denials()
            if self._closed:
                raise RemindError(
                    "This session is closed. Start a new session, or resume this one."
                )
            if not self._started:
                self._start()
                self._started = True
            yield

    def _start(self) -> None:
        """Do the slow setup, which is deferred to the first request so that opening is fast."""
        emit, context = self._bus.emit, self._bus.context
        self._toolbox.add(built_in_tools())
        self._changes.resume()
        for call_id, block in list(context.open_calls.items()):
            action = self._toolbox.annotate(Action(block["name"], block["input"]))
            nested = subagent_events(self.history, call_id)
            emit(e.ActionFinished(call_id, action, with_progress(UNFINISHED_CALL_OUTCOME, nested)))
        servers = {name: server for name, (server, _) in self.conventions.catalog.servers.items()}
        warnings = [*trust.warnings(self.root), *self._servers.connect(servers)]
        if "claude-" in self.model.name:
            warnings += self._servers.drop_tools_that_claude_rejects()
        system = files("remind.agent").joinpath("system.md").read_text("utf-8")
        self._toolbox.add(self._servers.tools)
        tools = self._toolbox.schemas()
        if (system, tools) != (context.system, context.tools):
            emit(e.SessionStarted(self.id, str(self.root), self.model.name, system, tools))
        if self.history:
            emit(e.Informed(RESUMED_NOTICE))
        for warning in warnings:
            emit(e.Warned(warning))
        self.conventions.report_problems()


def _is_refusal(event: e.Event) -> bool:
    if isinstance(event, e.SubagentEvent):
        return _is_refusal(event.event)
    return isinstance(event, e.ActionFinished) and event.outcome.ending == "refused"
