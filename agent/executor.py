"""Take each tool call through validation, the gate, approval and its tool, and record it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from remind.agent import events as e
from remind.agent.conventions.delivery import Conventions
from remind.agent.event_bus import EventBus
from remind.agent.questions import Answer, Ask, Choice, Question
from remind.agent.tool import ToolContext
from remind.agent.toolbox import Toolbox
from remind.agent.undo.tracking import ChangeTracker
from remind.core.actions import Action, Outcome
from remind.core.errors import RemindError, UsageError
from remind.memory.advice import Advisory, Decision
from remind.memory.host_session import HostSession
from remind.models import Block
from remind.sandbox.approval.policy import Verdict
from remind.sandbox.grants import Grant
from remind.sandbox.shell.execution import reject_command

MAX_PARALLEL_CALLS = 4
HELD_OUTCOME = Outcome(
    "Not run, so that you read this first. If it still fits, make the call again.", ending="held"
)
ADVISED_OUTCOME = Outcome(ending="held")  # The advisory itself says that the action did not run.
REFUSED_OUTCOME = Outcome("Not run: the user said no.", ending="refused")
NO_APPROVER_MESSAGE = "Not run: it needs approval ({}), and nobody is here to give it."
READ_ONLY_MESSAGE = "Not run: this is not known to be read-only, and {}."
DENIED_MESSAGE = "Not run: {} forbids it. Do not try to do the same in another way."
SKIPPED_OUTCOME = Outcome("Not run: an earlier call of this reply was stopped.", ending="skipped")
INTERRUPTED_OUTCOME = Outcome("Not run: the user interrupted.", ending="skipped")
# What each choice makes of an advisory. Any other choice accepts it.
DECISIONS: dict[Choice, Decision] = {
    "always_accept": "always accepted",
    "override": "overridden",
    "once": "overridden",
    "always": "overridden",
    "forget": "forgotten",
}
Call = tuple[str, Action]  # With the model's id for it.


class Stuck(Exception):
    """The model keeps repeating an action that fails, so the turn must end."""


@dataclass(frozen=True)
class ActionExecutor:
    bus: EventBus
    memory: HostSession
    toolbox: Toolbox
    context: ToolContext
    changes: ChangeTracker
    ask: Ask
    conventions: Conventions
    read_only_shell: bool = False  # Only commands that are known to be read-only may run.
    parent_step: int = 0  # In a sub-agent, the session's step that its actions count as part of.

    @property
    def _session_step(self) -> int:
        return self.parent_step or self.bus.stats.steps

    @property
    def _tool_context(self) -> ToolContext:
        return replace(self.context, messages=lambda: self.bus.context.messages)

    def execute(self, calls: list[Block]) -> None:
        """Process a reply's tool calls in order. May raise `Stuck`.

        After a held call, only the calls that read still run. After a refused call, none does.
        Every call gets an `ActionFinished` event, even if an exception is raised.
        """
        stop = self.context.stop
        waiting = [
            (call["id"], self.toolbox.annotate(Action(call["name"], call["input"])))
            for call in calls
        ]
        is_held = False
        try:
            while waiting and not stop.is_set():
                if is_held and not self._is_read(waiting[0][1]):
                    self.bus.emit(e.ActionFinished(*waiting.pop(0), SKIPPED_OUTCOME))
                    continue
                batch = list(takewhile(lambda call: self.toolbox.is_parallel(call[1]), waiting))
                if len(batch) > 1 and not is_held:
                    with ThreadPoolExecutor(MAX_PARALLEL_CALLS) as pool:
                        outcomes = list(pool.map(partial(self._complete, waiting), batch))
                else:
                    outcomes = [self._complete(waiting, waiting[0])]
                endings = {outcome.ending for outcome in outcomes if not outcome.ran}
                if endings - {"held"}:
                    break
                is_held = is_held or bool(endings)
        finally:
            for call_id, action in waiting:
                outcome = INTERRUPTED_OUTCOME if stop.is_set() else SKIPPED_OUTCOME
                self.bus.emit(e.ActionFinished(call_id, action, outcome))

    def run(self, call_id: str, action: Action) -> Outcome:
        """Run an action without the gate or approval. A tool's error becomes a failed outcome."""
        if not self.context.root.is_dir():
            raise RemindError(f"{self.context.root} no longer exists. Restore it, or quit.")
        self.context.shell.grants.end_action()
        self.bus.emit(e.ActionStarted(call_id, action))
        context = replace(
            self._tool_context,
            call=call_id,
            on_output=lambda text: self.bus.emit(e.OutputStreamed(call_id, text)),
        )
        try:
            tool, input = self.toolbox.resolve(action)
            # An approved edit of a protected file must not be taken for a background job's.
            files = context.shell.files
            with files.editing(context.locate(action.path)) if action.is_edit else nullcontext():
                return tool.run(input, context)
        except (RemindError, OSError) as error:
            return Outcome(str(error), exit_code=1)

    def _complete(self, waiting: list[Call], call: Call) -> Outcome:
        """Process a call, remove it from `waiting`, and record its outcome."""
        cwd = self.context.shell.cwd
        action, outcome = self._process(*call)
        outcome = self._with_notes(action, outcome)
        waiting.remove(call)
        self.bus.emit(e.ActionFinished(call[0], action, outcome))
        if outcome.ran:
            self.conventions.send_for_action(self.bus, action, cwd)
        self.memory.record(action, outcome, step=self._session_step)
        return outcome

    def _process(self, call_id: str, action: Action) -> tuple[Action, Outcome]:
        """Return the final action, which the user may have edited, and its outcome."""
        if rejection := self._validate(action):
            return action, rejection

        step, verdict = self.bus.stats.steps, self._judge(action)
        if refusal := self._refusal(action, verdict):
            return action, Outcome(refusal, ending="refused")
        advice = self.memory.propose(action, step=step, read_only=verdict.read_only)
        if advice.stuck:
            raise Stuck(advice.stuck)
        if advice.reminder:
            self.bus.emit(e.Reminded(advice.reminder, call_id))
            return action, HELD_OUTCOME

        if advice.advisory or verdict.ask:
            diff, error = self._preview(action)
            if error and not advice.advisory:
                return action, Outcome(error, exit_code=1)
            question = Question(
                action, advice.advisory, verdict.ask, verdict.prefixes, diff, call_id
            )
            decision = self._ask_user(question)
            if isinstance(decision, Outcome):
                return action, decision
            action, verdict = decision, self._judge(decision)

        only_reads = _only_reads(action, verdict)
        path = self.context.locate(action.path) if action.is_edit else None
        with nullcontext() if only_reads else self.changes.tracking(self._session_step, path):
            return action, INTERRUPTED_OUTCOME if self.context.stop.is_set() else self.run(
                call_id, action
            )

    def _with_notes(self, action: Action, outcome: Outcome) -> Outcome:
        """Attach the notes about any file that the action has read."""
        parts = (outcome.attached, self.memory.notes_for_read(action, outcome))
        return replace(outcome, attached="\n\n".join(filter(None, parts)))

    def _validate(self, action: Action) -> Outcome | None:
        """Return a failed outcome that explains why the call is invalid, or None if it is valid."""
        try:
            self.toolbox.resolve(action)
        except UsageError as error:
            return Outcome(str(error), exit_code=1)
        if "\0" in action.command + action.path:
            return Outcome("A command or a path cannot contain a NUL character.", exit_code=1)
        return reject_command(action.command)

    def _is_read(self, action: Action) -> bool:
        return not self._validate(action) and _only_reads(action, self._judge(action))

    def _judge(self, action: Action) -> Verdict:
        tool, input = self.toolbox.resolve(action)
        verdict = tool.judge(input, self.context)
        if rule := self.conventions.catalog.restriction(action, self.context.shell.cwd):
            reasons = filter(None, (verdict.ask, f"it matches {rule}"))
            return Verdict(", and ".join(reasons), read_only=verdict.read_only)
        return verdict

    def _refusal(self, action: Action, verdict: Verdict) -> str:
        """Return why the action may not run even with approval, or ""."""
        rule = self.conventions.catalog.restriction(action, self.context.shell.cwd)
        if rule and rule.effect == "deny":
            return DENIED_MESSAGE.format(rule)
        why = self.context.why_read_only()
        if self.read_only_shell and action.kind == "shell":
            why = why or "this sub-agent may use the shell only to search"
        return READ_ONLY_MESSAGE.format(why) if why and not _only_reads(action, verdict) else ""

    def _preview(self, action: Action) -> tuple[str, str]:
        """Return the action's diff, and the error that it is certain to fail with, if any."""
        tool, input = self.toolbox.resolve(action)
        try:
            return tool.preview(input, self._tool_context), ""
        except (RemindError, OSError) as error:
            # The error may quote the file, so withhold it if reading the file needs approval.
            private = action.path and self.context.policy.judge_read(action.path).ask
            return "", "" if private else str(error)

    def _ask_user(self, question: Question) -> Action | Outcome:
        """Ask the question. Return the action to run, or the outcome if nothing is to run."""
        advisory = question.advisory
        is_settled = advisory is not None and (advisory.auto_accept or self._was_accepted(advisory))
        answer = Answer("accept", by_user=False) if is_settled else self.ask(question)
        if self.context.stop.is_set():
            return INTERRUPTED_OUTCOME
        if question.approval and not answer.by_user and answer.choice != "accept":
            answer = replace(answer, choice="no", text="")  # Only a person can approve.
        if advisory and answer.choice == "fix":
            answer = replace(answer, text=advisory.fix)
        self.bus.emit(e.Answered(question.call, question, answer))
        # An unattended answer is not recorded, so that the action runs if the model repeats it.
        if advisory and not answer.unattended:
            how = DECISIONS.get(answer.choice, "accepted")
            self.memory.answer(advisory, how, by_user=answer.by_user)
        return self._apply_answer(question, answer)

    def _was_accepted(self, advisory: Advisory) -> bool:
        """Return whether the same note has already held an earlier call of this reply."""
        for event in reversed(self.bus.events):
            match event:
                case e.ModelReplied():
                    break
                case e.Answered(_, Question(advisory=Advisory(id=advisory.id)), answer):
                    return answer.choice == "accept"
        return False

    def _apply_answer(self, question: Question, answer: Answer) -> Action | Outcome:
        action = question.action
        match answer.choice:
            case "accept" | "always_accept":
                return ADVISED_OUTCOME
            case "no" if not answer.by_user:
                return Outcome(NO_APPROVER_MESSAGE.format(question.approval), ending="refused")
            case "no":
                self.memory.refuse(action, answer.text)
                return REFUSED_OUTCOME
            case "edit" | "fix":
                return self.toolbox.annotate(action.with_command(answer.text))
            case "always":
                self._allow(question.prefixes)
                return action
            case _:
                return action

    def _allow(self, prefixes: tuple[str, ...]) -> None:
        self.context.policy.allow(prefixes)
        self.context.shell.grants.add([Grant("approval", each) for each in prefixes], "everywhere")


def _only_reads(action: Action, verdict: Verdict) -> bool:
    return verdict.read_only or action.kind == "read"
