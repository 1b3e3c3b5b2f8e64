"""Send the model its environment and other background text, initially and on a change."""

from pathlib import Path

from remind.agent.environment import describe_environment, describe_workspace
from remind.agent.event_bus import EventBus
from remind.agent.events import PreambleSent
from remind.sandbox.shell.shell import Shell


def send_environment(bus: EventBus, root: Path, shell: Shell) -> None:
    send_if_changed(bus, PreambleSent("environment", describe_environment(root, shell)))


def send_workspace(bus: EventBus, root: Path, shell: Shell) -> None:
    send_if_changed(bus, PreambleSent("workspace", describe_workspace(root, shell)))


def send_if_changed(bus: EventBus, event: PreambleSent) -> None:
    sent = bus.context.instruction_files if event.source else bus.context.preamble
    if sent.get(event.source or event.topic) != event.text:
        bus.emit(event)
