"""The slash commands that a client is offered, and their results as Markdown."""

from collections.abc import Iterable

from acp import schema

from remind.acp.updates import escape_markdown
from remind.agent.commands import results, table
from remind.agent.commands.custom import custom_commands
from remind.agent.commands.notes import NOTES_COMMAND
from remind.agent.markdown_export import code_block
from remind.agent.session import Session


def _help(session: Session, argument: str) -> results.TableResult:
    listed = (*COMMANDS, *custom_commands(session, COMMANDS))
    return results.TableResult("Commands", tuple((each.usage, each.summary) for each in listed))


COMMANDS: tuple[table.SessionCommand, ...] = (
    *table.COMMANDS,
    NOTES_COMMAND,
    table.SessionCommand("help", "", "List the commands", _help),
)


def available_commands(session: Session) -> schema.AvailableCommandsUpdate:
    return schema.AvailableCommandsUpdate(
        available_commands=[
            schema.AvailableCommand(
                name=command.name, description=command.summary, input=_hint(command.argument)
            )
            for command in (*COMMANDS, *custom_commands(session, COMMANDS))
        ]
    )


def to_markdown(result: results.CommandResult) -> str:
    match result:
        case None:
            return ""
        case results.TextResult(text):
            return escape_markdown(text).replace("\n", "  \n")
        case results.DraftResult(text):
            return f"Your message was:\n\n{code_block(text)}"
        case results.TableResult(title, rows):
            return _list(title, rows)
        case results.DiffResult(title, diff):
            return f"{_list(title, ())}\n{code_block(diff.rstrip(), 'diff')}"
        case results.MenuResult(title, items, text):
            # A client cannot show a menu, so each item is listed as the line that chooses it.
            choices = [(item.line, f"{item.label} {item.detail}") for item in items if item.line]
            return _list(title, choices) + (f"\n{code_block(text)}" if text else "")


def _hint(argument: str) -> schema.AvailableCommandInput | None:
    hint = schema.UnstructuredCommandInput(hint=argument)
    return schema.AvailableCommandInput(hint) if argument else None


def _list(title: str, rows: Iterable[tuple[str, str]]) -> str:
    items = (escape_markdown(" ".join(f"{label}: {value}".split())) for label, value in rows)
    return f"**{escape_markdown(title)}**\n\n" + "".join(f"- {item}\n" for item in items)
