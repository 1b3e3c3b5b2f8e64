"""Commands that change a setting. Without an argument, each returns a menu of its values."""

from remind.agent.commands.results import CommandResult, MenuItem, MenuResult, TextResult
from remind.agent.session import Session
from remind.config.load import load
from remind.core.errors import RemindError, UsageError
from remind.models.providers import known_models

NETWORK_MENU = (
    MenuItem("/network on", "Allow for this session"),
    MenuItem("/network always", "Allow for this repository", "now and in later sessions"),
    MenuItem("/network off", "Turn it off"),
)


def model(session: Session, name: str) -> CommandResult:
    current = session.model.name
    if name:
        if name != current:
            session.set_model(name)
        return None
    models = known_models()
    if current not in models:
        return TextResult(f"The model is {current}. /model ID changes it.")
    current_first = sorted(models, key=lambda each: each != current)
    items = tuple(
        MenuItem(
            f"/model {each}",
            each,
            f"${price.input_per_mtok:g} in, ${price.output_per_mtok:g} out a million tokens",
        )
        for each in current_first
        if (price := models[each].price)
    )
    return MenuResult(f"Model (now {current})", items)


def network(session: Session, choice: str) -> CommandResult:
    if not session.shell.confined:
        raise RemindError("The shell is not confined, so it already has network access.")
    match choice:
        case "":
            state = "on" if session.shell.network else "off"
            return MenuResult(f"Network (now {state})", NETWORK_MENU)
        case "on":
            session.set_network(True)
        case "always":
            session.set_network(True, save=True)
        case "off":
            on_in_later_sessions = load(session.root).sandbox.network
            session.set_network(
                False, save=on_in_later_sessions or session.settings.sandbox.network
            )
        case _:
            raise UsageError("Usage: /network [on|always|off]")
    return None
