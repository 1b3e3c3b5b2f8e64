"""Commands that change what is in force."""

from remind.config.save import save_setting
from remind.core.errors import RemindError, UsageError
from remind.models.catalog import MODELS
from remind.tui.chat import Chat
from remind.tui.dialogs import Dialog, DialogOption
from remind.tui.theme import THEMES

MODES = {
    "ask": "Only commands that read run unasked.",
    "auto": "Edits in the repository, and confined commands, run unasked.",
    "all": "Everything runs unasked.",
}
NETWORK = (
    DialogOption("on", "Allow for this session"),
    DialogOption("always", "Allow for this repository", "now and in later sessions"),
    DialogOption("off", "Turn it off"),
)


def cycle_mode(chat: Chat) -> None:
    """From `auto` it goes to `ask`, so that the way to more care does not lead through `all`."""
    policy = chat.session.policy
    policy.mode = "ask" if policy.mode == "auto" else "all" if policy.mode == "ask" else "auto"
    chat.screen.status.show(chat.session)
    chat.screen.app.clear_notifications()
    chat.screen.notify(MODES[policy.mode], title=f"Approval: {policy.mode}", timeout=3)


async def model(chat: Chat, name: str) -> None:
    current = chat.session.model.name
    if not name and current not in MODELS:
        chat.screen.show_notice(f"The model is {current}. /model ID changes it.")
        return
    picks = [
        DialogOption(
            each, each, f"${spec.price.input:g} in, ${spec.price.output:g} out a million tokens"
        )
        for each, spec in sorted(MODELS.items(), key=lambda item: item[0] != current)
        if spec.price
    ]
    dialog = Dialog(f"Model (now {current})", (), picks)
    chosen = name or await chat.screen.app.push_screen_wait(dialog)
    if chosen and chosen != current:
        chat.session.set_model(chosen)


async def network(chat: Chat, how: str) -> None:
    session = chat.session
    if not session.shell.confined:
        raise RemindError("The shell is not confined, so nothing keeps it from the network.")
    dialog = Dialog(f"Network (now {'on' if session.shell.network else 'off'})", (), NETWORK)
    if not (chosen := how or await chat.screen.app.push_screen_wait(dialog)):
        return
    if chosen not in (pick.value for pick in NETWORK):
        raise UsageError("Usage: /network [on|always|off]")
    session.shell.set_network(chosen != "off")
    chat.screen.status.show(session)
    if chosen == "always" or (chosen == "off" and chat.screen.load_settings().sandbox.network):
        save_setting("sandbox.network", chosen == "always", root=session.root)
    state = {"on": "on for this session", "always": "on for this repository", "off": "off"}
    chat.screen.show_notice(f"The network is {state[chosen]}, from the next command.")


def theme(chat: Chat, name: str) -> None:
    app = chat.screen.app
    name = name or ("light" if app.current_theme.dark else "dark")
    if name not in THEMES:
        raise UsageError(f"The themes are {' and '.join(THEMES)}.")
    app.theme = THEMES[name].name
    save_setting("app.theme", name)
