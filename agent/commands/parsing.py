"""Parsing a line that the user typed into a message, a shell command or a slash command."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Generic, TypeVar

from remind.core.errors import UsageError
from remind.core.text import one_line

TYPO_SIMILARITY = 0.75  # How close an unknown name must be to a command's to count as a typo.


@dataclass(frozen=True)
class CommandSpec:
    """A command's name and help. A front end subclasses this for commands of its own."""

    name: str
    argument: str  # The argument as the help shows it: in brackets if optional, empty if none.
    summary: str
    aliases: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.argument}".strip()

    @property
    def needs_argument(self) -> bool:
        return self.argument[:1].isalpha()


Spec = TypeVar("Spec", bound=CommandSpec)


@dataclass(frozen=True)
class MessageLine:
    """A message for the model: pass it to `Session.turn` or `Session.queue`."""

    text: str


@dataclass(frozen=True)
class ShellLine:
    """A line that began with `!`: pass it to `Session.run_command`."""

    command: str


@dataclass(frozen=True)
class CommandLine(Generic[Spec]):
    """A slash command with its argument."""

    command: Spec
    argument: str


def parse_line(
    line: str, commands: Iterable[Spec], custom: Iterable[CommandSpec] = ()
) -> MessageLine | ShellLine | CommandLine[Spec]:
    """Classify a typed line. A leading space makes any line a message.

    One of the `custom` commands is a message too, which the session expands.
    Raises UsageError for an unknown command, or for a missing or unexpected argument.
    """
    if line.startswith("!"):
        if not (shell_command := line[1:].strip()):
            raise UsageError("Type a shell command after the !")
        return ShellLine(shell_command)
    custom_names = [command.name for command in custom]
    word, *rest = line.split(maxsplit=1) or [""]
    if word.startswith("/") and word[1:] in custom_names:
        return MessageLine(line.rstrip())  # A leading space also prevents the expansion.
    if not line.startswith("/"):
        return MessageLine(line.strip())

    name, argument = word[1:], "".join(rest).strip()
    if not name.isalpha():
        return MessageLine(line.strip())
    by_name = {each: command for command in commands for each in (command.name, *command.aliases)}
    if command := by_name.get(name):
        _validate_argument(command, argument)
        return CommandLine(command, argument)

    similar = get_close_matches(name, [*by_name, *custom_names], 1, TYPO_SIMILARITY)
    if argument and not similar:
        return MessageLine(line.strip())  # A sentence that begins with a path, such as /tmp.
    hint = f"Did you mean /{similar[0]}?" if similar else "/help lists them."
    raise UsageError(f"There is no command {one_line(word, 40)}. {hint}")


def _validate_argument(command: CommandSpec, argument: str) -> None:
    missing = command.needs_argument and not argument
    unexpected = argument and not command.argument
    if missing or unexpected:
        raise UsageError(f"Usage: {command.usage}. To send this as a message, put a space first.")
