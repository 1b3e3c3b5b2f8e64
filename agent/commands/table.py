"""The table of slash commands that act on a session."""

from collections.abc import Callable
from dataclasses import dataclass

from remind.agent.commands import choices, reports, undoing
from remind.agent.commands.context import context
from remind.agent.commands.parsing import CommandSpec
from remind.agent.commands.permissions import permissions
from remind.agent.commands.results import CommandResult, TextResult
from remind.agent.session import Session
from remind.core.errors import RemindError


@dataclass(frozen=True)
class SessionCommand(CommandSpec):
    """A slash command. `run(session, argument)` blocks, and may raise RemindError."""

    run: Callable[[Session, str], CommandResult]
    # What to display while it runs. A command with an activity needs an idle session, as a turn
    # does. A command without one may run at any time, from any thread.
    activity: str = ""


def _compact(session: Session, focus: str) -> None:
    session.compact(focus)


def _wrong(session: Session, reason: str) -> CommandResult:
    if not (note := session.memory.mark_mistake(reason)):
        raise RemindError("The agent has made no edit that could be marked as wrong.")
    return TextResult(f"Remembered: {note.text}\nThe edit is still in place; /undo reverts it.")


def _remember(session: Session, text: str) -> CommandResult:
    return TextResult(f"Remembered: {session.memory.remember(text).text}")


COMMANDS = (
    SessionCommand(
        "compact", "[FOCUS]", "Summarise the conversation to free context", _compact, "Compacting"
    ),
    SessionCommand("diff", "", "Show what the agent has changed", reports.diff, "Comparing"),
    SessionCommand(
        "undo", "[WHY]", "Revert the last change; WHY is remembered", undoing.undo, "Undoing"
    ),
    SessionCommand("redo", "", "Restore what was undone", undoing.redo, "Redoing"),
    SessionCommand(
        "rewind", "[N]", "Go back to before one of your messages", undoing.rewind, "Rewinding"
    ),
    SessionCommand(
        "recover", "[N] [PATH]", "Bring back what an undo replaced", undoing.recover, "Recovering"
    ),
    SessionCommand("wrong", "WHY", "Remember the last edit as a mistake", _wrong),
    SessionCommand("remember", "TEXT", "Add a note for this repository", _remember),
    SessionCommand("model", "[[PROVIDER] ID]", "Change the acting model", choices.model),
    SessionCommand("context", "", "Show what is loaded, and its cost", context, "Loading"),
    SessionCommand("cost", "", "Show tokens and spend", reports.cost),
    SessionCommand("stats", "", "Count advisories, reminders and their outcomes", reports.stats),
    SessionCommand("jobs", "[stop] [ID]", "List, read or stop background commands", reports.jobs),
    SessionCommand(
        "network", "[on|always|off]", "Give the shell the whole network", choices.network
    ),
    SessionCommand(
        "permissions", "[withdraw X]", "List or withdraw what you have allowed", permissions
    ),
)
