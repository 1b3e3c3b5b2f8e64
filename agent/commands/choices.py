"""Commands that change a setting. Without an argument, each returns a menu of its values."""

from remind.agent.commands.results import CommandResult, MenuItem, MenuResult, TextResult
from remind.agent.session import Session
from remind.config.load import load
from remind.core.errors import RemindError, UsageError
from remind.models import ModelError
from remind.models.choice import describe_price, offered_models
from remind.models.connect import acting_model
from remind.models.providers import providers

NETWORK_MENU = (
    MenuItem("/network on", "Allow all of it for this session"),
    MenuItem("/network always", "Allow all of it for this repository", "now and in later sessions"),
    MenuItem("/network off", "Ask for each host"),
)


def model(session: Session, choice: str) -> CommandResult:
    current = session.model.name
    if choice:
        if choice != current:
            session.set_model(choice)
        return None
    server = acting_model(session.settings)
    try:
        names = offered_models(server)
    except ModelError as error:
        known = providers()[server.endpoint.provider].models
        if current not in known:
            return TextResult(f"The model is {current}. /model ID changes it. {error}")
        names = list(known)
    items = tuple(
        MenuItem(f"/model {name}", name, describe_price(session.settings, name))
        for name in dict.fromkeys([current, *names])
    )
    return MenuResult(f"Model (now {current})", items)


def network(session: Session, choice: str) -> CommandResult:
    if not session.shell.confined:
        raise RemindError("The shell is not confined, so it already has network access.")
    match choice:
        case "":
            state = "on" if session.shell.network else "asks for each host"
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
