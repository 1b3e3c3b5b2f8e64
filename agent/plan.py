"""Plan mode: the agent only reads until the user accepts its plan, whose steps become to-dos.

The plan is the model's final message, so the mode needs no tool and leaves the cached prompt as
it is.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from remind.agent import events as e
from remind.agent.event_bus import EventBus
from remind.agent.questions import Ask, Option, OptionQuestion, TextInput
from remind.memory.host_session import HostSession
from remind.memory.note import NoteStatus
from remind.memory.todos import format_todos
from remind.sandbox.approval.policy import Policy

PLANNING = (
    "Plan mode is on: change nothing. Only reads and commands that are known to be read-only will "
    "run. Investigate, and then end your turn with a plan for the user to accept. Write its steps "
    "as one numbered list, each starting with a short sentence, and number nothing else. If the "
    "user only asked a question, answer it."
)
NOT_PLANNING = "Plan mode is off."
REFUSAL = "plan mode allows only reads, until the user accepts a plan"
ACCEPTED = "The user accepted your plan."
EDITED = "The user edited your plan, and accepted this version:\n\n{}\n"
PROCEED = "Carry it out now. Its steps are on your to-do list; keep that list up to date:"
# Begins a step outside a numbered list: `1.` in a heading or in bold, `Step 1:`, or a check box.
STEP_LABEL = re.compile(r"(?:\d+[.)]|(?:step|phase) \d+ ?[.:–—-]|\[ \]) +", re.IGNORECASE)


@dataclass
class PlanMode:
    bus: EventBus
    memory: HostSession
    policy: Policy
    ask: Ask
    active: bool

    @property
    def mode(self) -> e.Mode:
        return "plan" if self.active else self.policy.mode

    def set_mode(self, mode: e.Mode) -> None:
        """Plan mode keeps the approval mode, which still applies to reads and resumes after it."""
        if mode != "plan":
            self.policy.mode = mode
        self.active = mode == "plan"
        self.bus.emit(e.ModeChanged(mode))

    def why_read_only(self) -> str:
        return REFUSAL if self.active else ""

    def send_state(self) -> None:
        """Tell the model if plan mode was turned on or off since its last request."""
        text = PLANNING if self.active else NOT_PLANNING
        if text != self.bus.context.preamble.get("plan", NOT_PLANNING):
            self.bus.emit(e.PreambleSent("plan", text))

    def offer(self, message: str) -> bool:
        """Ask the user to accept the plan in `message`, if it has one. Return whether they did."""
        if not plan_steps(message):
            return False
        # Shift+Tab passes through `ask` on its way to plan mode, so `auto` is offered too.
        auto = [Option("a", "auto", "start, in auto mode")] if self.policy.mode == "ask" else []
        options = (
            Option("y", "yes", f"start, in {self.policy.mode} mode"),
            *auto,
            Option("e", "edit", "then start", TextInput(initial=message.strip())),
            Option("n", "no", "keep planning"),
        )
        answer = self.ask(OptionQuestion("Accept this plan?", message, options, markdown=True))
        if answer.key in ("", "n"):
            return False
        plan = answer.text or message.strip()
        # The original counts too, so that a step which the user removed leaves no to-do.
        self.memory.supersede_todos(f"{message}\n{plan}")
        self._start(e.PlanAccepted(plan, edited=plan != message.strip()))
        self.set_mode("auto" if answer.key == "a" else self.policy.mode)
        return True

    def _start(self, accepted: e.PlanAccepted) -> None:
        """Add the plan's steps to the to-dos, and tell the model to carry it out."""
        unfinished = {todo.text: todo.status for todo in self.memory.todos() if todo.is_open}
        steps: dict[str, NoteStatus] = dict.fromkeys(plan_steps(accepted.plan), "open")
        self.memory.set_todos(list((steps | unfinished).items()))
        decision = EDITED.format(accepted.plan) if accepted.edited else ACCEPTED
        self.bus.emit(accepted)
        self.bus.emit(e.Informed(f"{decision}\n{PROCEED}\n{format_todos(self.memory.todos())}"))


def was_planning(history: Iterable[e.Event]) -> bool:
    """Return whether a resumed session was last in plan mode."""
    planning = False
    for event in history:
        match event:
            case e.ModeChanged(mode):
                planning = mode == "plan"
            case e.PreambleSent("plan", text):
                planning = text != NOT_PLANNING
    return planning


def plan_steps(markdown: str) -> list[str]:
    """Return the first paragraph of each item in the text's outermost numbered lists.

    Without such a list, return the headings and paragraphs that are labelled as steps.
    """
    from markdown_it import MarkdownIt  # Imported on use, to keep it out of start-up.
    from markdown_it.tree import SyntaxTreeNode

    def paragraphs(node: SyntaxTreeNode) -> list[str]:
        texts = (each.content for each in node.walk() if each.type == "inline")
        return [" ".join(text.replace("**", "").split()) for text in texts]

    tree = SyntaxTreeNode(MarkdownIt().parse(markdown))
    lists = [block for block in tree.children if block.type == "ordered_list"]
    steps = [text for block in lists for item in block.children for text in paragraphs(item)[:1]]
    labels = filter(None, map(STEP_LABEL.match, paragraphs(tree)))
    return list(filter(None, steps)) or [label.string[label.end() :] for label in labels]
