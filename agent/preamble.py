"""Send the model its environment and the repository's instructions, initially and on a change."""

from pathlib import Path

from remind.agent.environment import describe_environment, describe_workspace
from remind.agent.event_bus import EventBus
from remind.agent.events import PreambleSent, Warned
from remind.core.errors import UsageError
from remind.core.files import read_text
from remind.core.text import clip
from remind.sandbox.shell.shell import Shell

INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")
MAX_INSTRUCTIONS = 40_000


def send_environment(bus: EventBus, root: Path, shell: Shell) -> None:
    _send_if_changed(bus, PreambleSent("environment", describe_environment(root, shell)))


def send_workspace(bus: EventBus, root: Path, shell: Shell) -> None:
    _send_if_changed(bus, PreambleSent("workspace", describe_workspace(root, shell)))


def send_instructions(bus: EventBus, root: Path) -> None:
    path = next((root / name for name in INSTRUCTION_FILES if (root / name).is_file()), None)
    if path is None:
        return
    try:
        if not path.resolve().is_relative_to(root):  # The target could be a private file.
            raise UsageError(
                f"{path.name} links to a file outside the repository. "
                "Replace the link with a copy of that file."
            )
        text = read_text(path).strip()
    except UsageError as error:
        bus.emit(Warned(f"Not read: {error}"))
        return
    if len(text) > MAX_INSTRUCTIONS:
        bus.emit(
            Warned(
                f"{path.name} is over {MAX_INSTRUCTIONS:,} characters, and was truncated. "
                "Shorten it so that the model reads all of it."
            )
        )
    _send_if_changed(
        bus, PreambleSent("instructions", f"From {path.name}:\n\n{clip(text, MAX_INSTRUCTIONS)}")
    )


def _send_if_changed(bus: EventBus, event: PreambleSent) -> None:
    if bus.context.preamble.get(event.topic) != event.text:
        bus.emit(event)
