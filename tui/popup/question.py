"""The pop-up's content for a question: its title, its body and its answer keys."""

import json
from typing import NamedTuple

from textual.content import Content

from remind.agent.questions import AnyQuestion, Choice, OptionQuestion, Question, TextInput
from remind.core.text import one_line
from remind.tui.transcript.action_entry import CodeEntry, action_heading, highlight_command
from remind.tui.transcript.diffs import diff_entries
from remind.tui.transcript.entries import KeyValueEntry, TextEntry
from remind.tui.transcript.markdown import MarkdownEntry
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import MUTED, escape_invisible, plain

BINDING_TEXT = (
    "You or your team wrote or accepted this, so the agent cannot override it without asking you."
)


class AnswerOption(NamedTuple):
    choice: Choice
    name: str
    effect: str  # States whether the action will run.
    text_input: TextInput | None = None
    submit_hint: str = "enter sends it"


def title(question: AnyQuestion) -> str:
    if isinstance(question, OptionQuestion):
        return one_line(question.title, 200)
    if not question.advisory:
        return "Allow this?"
    advice = "This failed before" if question.advisory.earlier else "A note applies to this"
    return f"{advice}, and needs approval" if question.approval else advice


def options(question: AnyQuestion) -> dict[str, AnswerOption]:
    """Return the answers that apply to the question, by key."""
    if isinstance(question, OptionQuestion):
        return {
            option.key: AnswerOption(
                "option", one_line(option.label, 200), option.effect, option.text_input
            )
            for option in question.options
        }
    advisory, command = question.advisory, question.action.command
    edit = AnswerOption("edit", "edit", "then run", TextInput(initial=command), "enter runs it")
    reason = TextInput("Reason (optional; it is remembered)", required=False)
    always = one_line(", ".join(question.prefixes), 200)
    always_effect = f"run, and allow {always} in every repository"
    table = (
        ("a", advisory, AnswerOption("accept", "accept", "don't run")),
        ("o", advisory, AnswerOption("override", "override", "run it")),
        ("r", advisory and advisory.fix, AnswerOption("fix", "fix", "run what worked")),
        ("e", advisory and command, edit),
        ("f", advisory, AnswerOption("forget", "forget", "and run it")),
        ("s", advisory, AnswerOption("always_accept", "always accept", "")),
        ("y", not advisory, AnswerOption("once", "yes", "run it once")),
        ("p", not advisory and always, AnswerOption("always", "always", always_effect)),
        ("n", question.approval, AnswerOption("no", "no", "don't run", reason, "enter refuses")),
    )
    return {key: option for key, offered, option in table if offered}


def body(question: AnyQuestion) -> list[PagerEntry]:
    """Return the pop-up's entries. The diff is last, so that it cannot hide the explanation."""
    if isinstance(question, Question):
        explanation = _explain_action(question)
    elif question.markdown:
        explanation = [MarkdownEntry(question.detail)]
    else:
        explanation = [TextEntry(plain(question.detail))]
    # An option question's diff may cover several files, so each needs a title and little room.
    several = isinstance(question, OptionQuestion)
    return [*explanation, *diff_entries(question.diff, titled=several, compact=several)]


def _explain_action(question: Question) -> list[PagerEntry]:
    entries: list[PagerEntry] = [proposal(question)]
    if question.subagent:
        entries.append(TextEntry(plain(f"Sub-agent: {question.subagent}", MUTED), spaced=False))
    pairs: list[tuple[str, Content]] = []
    if advisory := question.advisory:
        if advisory.earlier:
            when = plain(f"  {advisory.when}", MUTED)
            pairs.append(("Earlier", plain(one_line(advisory.earlier, 200)) + when))
        error = plain(advisory.error or advisory.text, "$error" if advisory.earlier else "")
        pairs.append(("Error" if advisory.earlier else "Note", error))
        if advisory.fix:
            pairs.append(
                ("Worked", Content.styled("$ ", "$success") + highlight_command(advisory.fix))
            )
        if advisory.why:
            pairs.append(("Why", plain(advisory.why)))
        if advisory.binding:
            pairs.append(("Binding", plain(BINDING_TEXT, "$warning")))
        entries.append(KeyValueEntry(pairs))
    if question.approval:
        why = question.approval.rstrip(".")
        hint = ". Choosing to run it also approves it, this time only" if advisory else ""
        entries.append(
            TextEntry(plain(f"Needs approval: {why}{hint}.", "$warning"), spaced=not pairs)
        )
    return entries


def proposal(question: Question) -> PagerEntry:
    """Show the whole action: its summary if that or the diff is complete, or else its input."""
    action = question.action
    reads_a_file = action.kind == "read" and action.path
    if question.diff or action.kind == "shell" or reads_a_file:
        return CodeEntry(action_heading(action))
    arguments = json.dumps(action.input, indent=2, ensure_ascii=False)
    name = escape_invisible(action.tool, "bold $secondary")
    return CodeEntry(name + " " + escape_invisible(arguments))
