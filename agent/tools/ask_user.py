"""The `ask_user` tool: put a question to the user, and wait for the answer."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from remind.agent.questions import Option, OptionQuestion, TextInput
from remind.agent.tool import Tool, ToolContext
from remind.core.actions import Outcome
from remind.sandbox.approval.policy import Verdict

# The limits keep a question and all of its options visible in a terminal of 80 by 24.
Label = Annotated[str, Meta(min_length=1, max_length=140)]
Labels = Annotated[tuple[Label, ...], Meta(max_length=6)]

TYPED_ANSWER = Option("t", "type an answer", text_input=TextInput("Your answer"))
SKIP = Option("s", "skip", "the agent decides")
NO_ANSWER = "The user gave no answer. Decide yourself, and say what you assumed when you finish."


@dataclass(frozen=True)
class AskUserInput:
    question: Annotated[str, Meta(min_length=1)]
    options: Labels = ()


class AskUser(Tool[AskUserInput]):
    name = "ask_user"
    description = (
        "Ask the user one question and wait. Only for a choice that is theirs and that you cannot "
        "look up. They can always type an answer of their own."
    )
    input_type = AskUserInput
    kind = "read"
    for_subagents = False

    def summarise(self, input: AskUserInput) -> str:
        return f"ask {input.question}"

    def judge(self, input: AskUserInput, context: ToolContext) -> Verdict:
        return Verdict(read_only=True)

    def run(self, input: AskUserInput, context: ToolContext) -> Outcome:
        labels = {str(number): label for number, label in enumerate(input.options, 1)}
        options = (*(Option(key, label) for key, label in labels.items()), TYPED_ANSWER, SKIP)
        answer = context.ask(OptionQuestion("The agent asks", input.question, options))
        if context.stop.is_set():
            return Outcome("The user interrupted without answering.", ending="interrupted")
        text = labels.get(answer.key, answer.text)
        return Outcome(f"The user answered: {text}" if text else NO_ANSWER, exit_code=0)


TOOL = AskUser()
