"""The app's slash commands: the session's commands, plus those that control the screen.

The `/` menu, the command palette and the help are all built from `COMMANDS`.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import assert_never

from remind.agent.commands.custom import custom_commands
from remind.agent.commands.parsing import (
    CommandLine,
    CommandSpec,
    MessageLine,
    ShellLine,
    parse_line,
)
from remind.agent.commands.table import COMMANDS as SESSION_COMMANDS
from remind.agent.commands.table import SessionCommand
from remind.config.save import save_setting
from remind.core.errors import RemindError, UsageError
from remind.tui import start
from remind.tui.chat import Chat
from remind.tui.commands.help import help_dialog
from remind.tui.commands.results import show_result
from remind.tui.dialogs import Dialog, DialogOption
from remind.tui.notes.reviews import ReviewsScreen
from remind.tui.prompt.menu import Completion
from remind.tui.terminal import lend_terminal
from remind.tui.theme import THEMES
from remind.tui.threads import run_in_thread


@dataclass(frozen=True)
class ScreenCommand(CommandSpec):
    """A slash command that exists only in this app. `run(chat, argument)` runs on the UI thread."""

    run: Callable[[Chat, str], Awaitable[None]]


async def _help(chat: Chat, _: str) -> None:
    chat.screen.app.push_screen(help_dialog(COMMANDS))


async def _new(chat: Chat, _: str) -> None:
    chat.require_idle()
    await start.open_chat(chat.screen, None)


async def _resume(chat: Chat, session_id: str) -> None:
    chat.require_idle()
    if chosen := session_id or await start.pick_session(chat.screen):
        await start.open_chat(chat.screen, chosen)


async def _notes(chat: Chat, _: str) -> None:
    chat.notes.edit_all()


async def _reviews(chat: Chat, _: str) -> None:
    chat.screen.app.push_screen(ReviewsScreen(chat.reviews, chat.reminder_statuses))


async def _theme(chat: Chat, name: str) -> None:
    app = chat.screen.app
    name = name or ("light" if app.current_theme.dark else "dark")
    if name not in THEMES:
        raise UsageError(f"Usage: /theme [{'|'.join(THEMES)}]")
    app.theme = THEMES[name].name
    save_setting("app.theme", name)


async def _copy(chat: Chat, _: str) -> None:
    if not chat.presenter.last_answer:
        raise RemindError("There is no answer to copy yet.")
    chat.screen.app.copy_to_clipboard(chat.presenter.last_answer)
    chat.screen.notify("Copied the last answer.", timeout=2)


async def _quit(chat: Chat, _: str) -> None:
    chat.screen.app.exit()


COMMANDS: tuple[ScreenCommand | SessionCommand, ...] = (
    ScreenCommand("help", "", "Show the keys and commands", _help),
    ScreenCommand("new", "", "Start a new session; the notes are kept", _new, aliases=("clear",)),
    ScreenCommand("resume", "[ID]", "Resume an earlier session", _resume),
    *SESSION_COMMANDS,
    ScreenCommand("notes", "", "Edit all notes in $EDITOR", _notes),
    ScreenCommand("reviews", "", "See what the memory agent read and wrote", _reviews),
    ScreenCommand("theme", "[dark|light]", "Switch the theme", _theme),
    ScreenCommand("copy", "", "Copy the last answer", _copy),
    ScreenCommand("quit", "", "Quit", _quit, aliases=("exit",)),
)


def _all_commands(chat: Chat) -> list[CommandSpec]:
    return [*COMMANDS, *custom_commands(chat.session, COMMANDS)]


def command_completions(chat: Chat, query: str) -> list[Completion]:
    """Return the commands whose names contain `query`. Names that start with it come first."""
    query = query.lower()
    found = [command for command in _all_commands(chat) if query in command.name.lower()]
    found.sort(key=lambda command: (command.name != query, not command.name.startswith(query)))
    return [
        Completion(f"/{each.name} ", each.usage, each.summary, submits=not each.needs_argument)
        for each in found
    ]


async def show_palette(chat: Chat) -> None:
    """Let the user pick a command. One that needs an argument goes into the prompt."""
    screen, by_name = chat.screen, {command.name: command for command in _all_commands(chat)}
    options = [DialogOption(each.name, each.usage, each.summary) for each in by_name.values()]
    if name := await screen.app.push_screen_wait(Dialog("Commands", (), options, search=True)):
        if by_name[name].needs_argument:
            screen.prompt.focus().put(f"/{name} {screen.prompt.draft}")
        else:
            screen.submit(f"/{name}")


async def run_line(chat: Chat, line: str) -> None:
    """Send a submitted line as a message, or run it as a shell command or a slash command."""
    match parsed := parse_line(line, COMMANDS, custom_commands(chat.session, COMMANDS)):
        case MessageLine(text):
            chat.send(text)
        case ShellLine(shell_command):
            lend = partial(lend_terminal, chat.screen.app)
            chat.start_work("Running", partial(chat.session.run_command, shell_command, lend))
        case CommandLine():
            await _run_command(chat, parsed.command, parsed.argument)
        case _:
            assert_never(parsed)


async def _run_command(chat: Chat, command: ScreenCommand | SessionCommand, argument: str) -> None:
    if isinstance(command, ScreenCommand):
        await command.run(chat, argument)
        return
    work = partial(command.run, chat.session, argument)
    if command.activity:
        chat.start_work(command.activity, work)
    else:
        await show_result(chat.screen, await run_in_thread(work))
