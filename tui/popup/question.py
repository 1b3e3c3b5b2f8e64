"""How a question is put: its title, what must be seen before answering, and its keys."""

import json
from typing import NamedTuple

from textual.content import Content

from remind.agent.questions import Choice, Question
from remind.core.text import one_line
from remind.tui.transcript.action_entry import CodeEntry, heading, highlight_command
from remind.tui.transcript.diffs import diff_entries
from remind.tui.transcript.entries import KeyValueEntry, TextEntry
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import MUTED, escape_invisible, plain

BINDING = "A person stands behind this, so you are asked again when the agent insists."


class Option(NamedTuple):
    choice: Choice
    name: str
    effect: str  # Always says whether the action runs.


def title(question: Question) -> str:
    if not question.advisory:
        return "Allow this?"
    advice = "This failed before" if question.advisory.earlier else "A note applies to this"
    return f"{advice}, and needs approval" if question.approval else advice


def options(question: Question) -> dict[str, Option]:
    """Each key that answers the question."""
    advisory = question.advisory
    always = one_line(", ".join(question.prefixes), 200)
    for_good = f"run, and allow {always} in every repository"
    table = (
        ("a", advisory, Option("accept", "accept", "don't run")),
        ("o", advisory, Option("override", "override", "run it")),
        ("r", advisory and advisory.fix, Option("fix", "fix", "run that one")),
        ("e", advisory and question.action.command, Option("edit", "edit", "then run")),
        ("f", advisory, Option("forget", "forget", "and run it")),
        ("y", not advisory, Option("once", "yes", "run it once")),
        ("p", not advisory and always, Option("always", "always", for_good)),
        ("n", question.approval, Option("no", "no", "don't run")),
    )
    return {key: option for key, offered, option in table if offered}


def body(question: Question) -> list[PagerEntry]:
    """A diff comes last, since a long one would push the reasons out of sight."""
    entries: list[PagerEntry] = [proposal(question)]
    facts: list[tuple[str, Content]] = []
    if advisory := question.advisory:
        if advisory.earlier:
            when = plain(f"  {advisory.when}", MUTED)
            facts.append(("Earlier", plain(one_line(advisory.earlier, 200)) + when))
        error = plain(advisory.error or advisory.text, "$error" if advisory.earlier else "")
        facts.append(("Error" if advisory.earlier else "Note", error))
        if advisory.why:
            facts.append(("Why", plain(advisory.why)))
        if advisory.fix:
            facts.append(
                ("Worked", Content.styled("$ ", "$success") + highlight_command(advisory.fix))
            )
        if advisory.binding:
            facts.append(("Binding", plain(BINDING, "$warning")))
        entries.append(KeyValueEntry(facts))
    if question.approval:
        why = question.approval.rstrip(".")
        both = ". A key that runs it approves it once" if advisory else ""
        entries.append(
            TextEntry(plain(f"Needs approval: {why}{both}.", "$warning"), spaced=not facts)
        )
    return [*entries, *(diff_entries(question.diff, titled=False) if question.diff else ())]


def proposal(question: Question) -> PagerEntry:
    action = question.action
    if question.diff or action.tool in ("bash", "read_file"):
        return CodeEntry(heading(action))
    arguments = json.dumps(action.input, indent=2, ensure_ascii=False)
    return CodeEntry(
        escape_invisible(action.tool, "bold $secondary") + " " + escape_invisible(arguments)
    )
