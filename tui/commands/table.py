"""The commands. The `/` menu, the palette and the help are all made from this one table."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple

from remind.core.errors import RemindError, UsageError
from remind.core.text import one_line
from remind.tui import start
from remind.tui.chat import Chat
from remind.tui.commands import choices, reports
from remind.tui.dialogs import Dialog, DialogOption
from remind.tui.notes.reviews import ReviewsScreen
from remind.tui.prompt.menu import Completion
from remind.tui.threads import run_in_thread


class Command(NamedTuple):
    name: str
    argument: str  # In brackets if it may be left out.
    summary: str
    run: Callable[[Chat, str], Awaitable[None] | None]

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.argument}".strip()

    @property
    def needs_argument(self) -> bool:
        return self.argument[:1].isalpha()


async def new(chat: Chat, _: str) -> None:
    chat.require_idle()
    await start.open_chat(chat.screen, None)


async def resume(chat: Chat, session: str) -> None:
    chat.require_idle()
    if chosen := session or await start.pick_session(chat.screen):
        await start.open_chat(chat.screen, chosen)


def compact(chat: Chat, _: str) -> None:
    chat.work("Compacting", chat.session.compact)


def undo(chat: Chat, why: str) -> None:
    chat.work("Undoing", partial(chat.session.undo, why))


def redo(chat: Chat, _: str) -> None:
    chat.work("Redoing", chat.session.redo)


async def wrong(chat: Chat, why: str) -> None:
    if not (note := await run_in_thread(lambda: chat.session.memory.wrong(why))):
        raise RemindError("The agent has made no edit that could be marked as wrong.")
    chat.screen.show_notice(f"Remembered: {note.text}\nThe edit stands; /undo takes it back.")


async def remember(chat: Chat, text: str) -> None:
    note = await run_in_thread(lambda: chat.session.memory.remember(text))
    chat.screen.show_notice(f"Remembered: {note.text}")


def notes(chat: Chat, _: str) -> None:
    chat.notes.edit_all()


def reviews(chat: Chat, _: str) -> None:
    chat.screen.app.push_screen(ReviewsScreen(chat.reviews, chat.reminder_statuses))


def copy(chat: Chat, _: str) -> None:
    if not chat.presenter.last_answer:
        raise RemindError("There is no answer to copy yet.")
    chat.screen.app.copy_to_clipboard(chat.presenter.last_answer)
    chat.screen.notify("Copied the last answer.", timeout=2)


def show_help(chat: Chat, _: str) -> None:
    reports.show_help(chat, [(each.usage, each.summary) for each in COMMANDS])


COMMANDS = (
    Command("help", "", "Show the keys and commands", show_help),
    Command("new", "", "Start a new session; the notes stay", new),
    Command("resume", "[ID]", "Go on with an earlier session", resume),
    Command("compact", "", "Summarise the conversation to free context", compact),
    Command("diff", "", "Show what the agent has changed", reports.diff),
    Command("undo", "[WHY]", "Take back the last change; WHY is remembered", undo),
    Command("redo", "", "Put back what was undone", redo),
    Command("wrong", "WHY", "Remember the last edit as a mistake", wrong),
    Command("remember", "TEXT", "Add a note for this repository", remember),
    Command("notes", "", "Edit all notes in $EDITOR", notes),
    Command("reviews", "", "See what the memory agent read and wrote", reviews),
    Command("model", "[ID]", "Change the acting model", choices.model),
    Command("cost", "", "Show tokens and spend", reports.cost),
    Command("stats", "", "Count advisories, reminders and their fates", reports.stats),
    Command("jobs", "[stop] [ID]", "List, read or stop background commands", reports.jobs),
    Command("network", "[on|always|off]", "Allow the shell to use the network", choices.network),
    Command("theme", "[dark|light]", "Switch the theme", choices.theme),
    Command("copy", "", "Copy the last answer", copy),
    Command("quit", "", "Quit", lambda chat, _: chat.screen.app.exit()),
)
BY_NAME = {command.name: command for command in COMMANDS}
ALIASES = {"exit": "quit", "clear": "new"}  # What fingers type that know other agents.


def completions(start_of_name: str) -> list[Completion]:
    found = [command for command in COMMANDS if start_of_name.lower() in command.name]
    found.sort(key=lambda command: not command.name.startswith(start_of_name.lower()))
    return [
        Completion(f"/{each.name} ", each.usage, each.summary, submits=not each.needs_argument)
        for each in found
    ]


async def palette(chat: Chat) -> None:
    picks = [DialogOption(each.name, each.usage, each.summary) for each in COMMANDS]
    screen = chat.screen
    if name := await screen.app.push_screen_wait(Dialog("Commands", (), picks, search=True)):
        if BY_NAME[name].needs_argument:
            screen.prompt.focus().put(f"/{name} {screen.prompt.draft}")
        else:
            screen.submit(f"/{name}")


async def obey(chat: Chat, line: str) -> None:
    """Act on a line from the prompt: a command, a shell command or a message."""
    word, argument = (*line.split(maxsplit=1), "")[:2]
    name = ALIASES.get(word[1:], word[1:])
    if line.startswith("!"):
        if not line[1:].strip():
            raise UsageError("Type a shell command after the !")
        chat.work("Running", partial(chat.session.run_command, line[1:].strip()))
    elif not line.startswith("/") or not name.isalpha():
        chat.send(line.strip())
    elif command := BY_NAME.get(name):
        if (command.needs_argument and not argument) or (argument and not command.argument):
            raise UsageError(
                f"Usage: {command.usage}. To send this as a message, put a space first."
            )
        if pending := command.run(chat, argument.strip()):
            await pending
    elif (near := get_close_matches(name, BY_NAME, 1, 0.75)) or not argument:
        advice = f"Did you mean /{near[0]}?" if near else "/help lists them."
        raise UsageError(f"There is no command {one_line(word, 40)}. {advice}")
    else:
        chat.send(line.strip())  # It begins with a path, such as /tmp.
