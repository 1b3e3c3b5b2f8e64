"""The way of one action: the gate, then approval, then the tool, then memory again."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from threading import Event
from typing import Literal

from remind.agent import events as e
from remind.agent.event_bus import EventBus
from remind.agent.questions import Ask, Choice, Question
from remind.agent.schemas import fault
from remind.agent.tools import Tools
from remind.agent.undo import Undo
from remind.config.save import extend_setting
from remind.core.actions import Action, Outcome
from remind.core.errors import RemindError
from remind.memory.host_session import HostSession
from remind.models import Block
from remind.sandbox.approval.policy import Policy
from remind.sandbox.shell.execution import reject_command

HELD = Outcome("Not run.", ending="held")
REFUSED = Outcome("Not run: the user said no.", ending="refused")
UNATTENDED = "Not run: it needs approval ({}), and nobody is here to give it."
SKIPPED = Outcome("Not run: an earlier call of this reply was stopped.", ending="skipped")
INTERRUPTED = Outcome("Not run: the user interrupted.", ending="skipped")
AGAINST_ADVICE: dict[Choice, Literal["accepted", "overridden", "forgotten"]] = {
    "override": "overridden",
    "once": "overridden",
    "always": "overridden",
    "forget": "forgotten",
}


class Stuck(Exception):
    """The model keeps insisting on a failure."""


@dataclass(frozen=True)
class ActionExecutor:
    bus: EventBus
    memory: HostSession
    policy: Policy
    tools: Tools
    undo: Undo
    ask: Ask
    stop: Event

    def perform(self, calls: list[Block]) -> None:
        """Give each call its result, in order, whatever happens. May raise `Stuck`."""
        waiting = [(call["id"], Action(call["name"], call["input"])) for call in calls]
        try:
            while waiting and not self.stop.is_set():
                action, outcome = self._attempt(*waiting[0])
                self.bus.emit(e.ActionFinished(waiting.pop(0)[0], action, outcome))
                self.memory.record(action, outcome, step=self.bus.stats.steps)
                if not outcome.ran:
                    break
        finally:
            for call, action in waiting:
                unrun = INTERRUPTED if self.stop.is_set() else SKIPPED
                self.bus.emit(e.ActionFinished(call, action, unrun))

    def run(self, call: str, action: Action) -> Outcome:
        """Run an action that needs no more deciding, with its output shown live."""
        if not self.tools.root.is_dir():
            raise RemindError(f"{self.tools.root} no longer exists. Put it back, or quit.")
        self.bus.emit(e.ActionStarted(call, action))
        return self.tools.run(
            action, lambda text: self.bus.emit(e.OutputStreamed(call, text)), self.stop
        )

    def _attempt(self, call: str, action: Action) -> tuple[Action, Outcome]:
        """The action as it was in the end, since the user may change it, and its outcome."""
        if malformed := fault(action, self.bus.context.tools):
            return action, Outcome(malformed, exit_code=1)
        if refused := reject_command(action.command):
            return action, refused

        verdict = self.policy.judge(action)
        advice = self.memory.propose(action, step=self.bus.stats.steps, read_only=verdict.read_only)
        if advice.stuck:
            raise Stuck(advice.stuck)
        if advice.reminder:
            self.bus.emit(e.Reminded(advice.reminder, call))
            return action, HELD

        if advice.advisory or verdict.ask:
            diff, miss = self._preview(action)
            if miss and not advice.advisory:
                return action, Outcome(miss, exit_code=1)
            question = Question(action, advice.advisory, verdict.ask, verdict.prefixes, diff, call)
            match self._settle(call, question):
                case Outcome() as unrun:
                    return action, unrun
                case Action() as chosen:
                    verdict = self.policy.judge(action := chosen)

        path = self.tools.locate(action.path) if action.is_edit else None
        step = self.bus.stats.steps
        with nullcontext() if verdict.read_only else self.undo.watching(step, path):
            return action, INTERRUPTED if self.stop.is_set() else self.run(call, action)

    def _preview(self, action: Action) -> tuple[str, str]:
        """An edit's diff, or else why it cannot apply, which spares the user a question."""
        if not action.is_edit:
            return "", ""
        try:
            return self.tools.plan(action).diff, ""
        except (RemindError, OSError) as miss:
            # A miss quotes the file, so it must not stand in for a read that would have to ask.
            private = self.policy.judge(Action("read_file", {"path": action.path})).ask
            return "", "" if private else str(miss)

    def _settle(self, call: str, question: Question) -> Action | Outcome:
        """Ask, and return the action to run or the outcome of not running any."""
        action, advisory = question.action, question.advisory
        answer = self.ask(question)
        if self.stop.is_set():
            return INTERRUPTED
        if question.approval and not answer.by_user and answer.choice != "accept":
            answer = replace(answer, choice="no", text="")  # Only a person can approve.
        if advisory and answer.choice == "fix":
            answer = replace(answer, text=advisory.fix)
        self.bus.emit(e.Answered(call, question, answer))
        if advisory and not answer.unattended:  # With nobody to ask again, a repeat runs.
            how = AGAINST_ADVICE.get(answer.choice, "accepted")
            self.memory.answer(advisory, how, by_user=answer.by_user)

        match answer.choice:
            case "accept":
                return HELD
            case "no" if not answer.by_user:
                return Outcome(UNATTENDED.format(question.approval), ending="refused")
            case "no":
                self.memory.refuse(action, answer.text)
                return REFUSED
            case "edit" | "fix":
                kept = action.input if action.tool == "bash" else {}
                return Action("bash", {**kept, "command": answer.text})
            case "always":
                self._allow(question.prefixes)
                return action
            case "once" | "override" | "forget":
                return action

    def _allow(self, prefixes: tuple[str, ...]) -> None:
        self.policy.allow(prefixes)
        try:
            extend_setting("sandbox.allow", prefixes)
        except RemindError as error:
            self.bus.emit(e.Warned(f"Allowed for this session only. {error}"))
