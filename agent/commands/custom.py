"""Offer the user's custom commands and skills beside a front end's built-in commands."""

from collections.abc import Iterable

from remind.agent.commands.parsing import CommandSpec
from remind.agent.conventions.delivery import CUSTOM_PREFIX
from remind.agent.session import Session
from remind.core.text import one_line

MAX_HINT = 30
MAX_SUMMARY = 200


def custom_commands(session: Session, built_in: Iterable[CommandSpec]) -> list[CommandSpec]:
    """Return the commands that `Session.turn` expands. Their argument is always optional."""
    taken = {name for command in built_in for name in (command.name, *command.aliases)}
    commands = []
    for prompt in session.conventions.commands():
        hint = one_line(prompt.document.text("argument-hint"), MAX_HINT)
        commands.append(
            CommandSpec(
                CUSTOM_PREFIX + prompt.name if prompt.name in taken else prompt.name,
                f"[{hint}]" if hint[:1].isalpha() else hint,
                one_line(prompt.description, MAX_SUMMARY),
            )
        )
    return commands
