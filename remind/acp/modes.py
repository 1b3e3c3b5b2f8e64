"""Describe the session's modes to a client. Some clients read modes, and others config options."""

from acp import schema

from remind.agent.events import Mode
from remind.agent.session import MODE_DESCRIPTIONS
from remind.core.errors import UsageError

OPTION_ID = "mode"


def parse_mode(name: str) -> Mode:
    for mode in MODE_DESCRIPTIONS:
        if mode == name:
            return mode
    raise UsageError(f"There is no mode {name!r}. The modes are: {', '.join(MODE_DESCRIPTIONS)}.")


def mode_state(current: Mode) -> schema.SessionModeState:
    available = [
        schema.SessionMode(id=mode, name=mode.capitalize(), description=description)
        for mode, description in MODE_DESCRIPTIONS.items()
    ]
    return schema.SessionModeState(current_mode_id=current, available_modes=available)


def mode_option(current: Mode) -> schema.SessionConfigOptionSelect:
    options = [
        schema.SessionConfigSelectOption(
            value=mode.id, name=mode.name, description=mode.description
        )
        for mode in mode_state(current).available_modes
    ]
    return schema.SessionConfigOptionSelect(
        id=OPTION_ID, name="Mode", category="mode", current_value=current, options=options
    )
