"""The setup screen shown when no model is configured: enter a key or a server, or see the demo."""

from typing import Literal

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Input, Label, OptionList, Static
from textual.widgets.option_list import Option

from remind.config.settings import AgentSettings, Settings
from remind.config.validate import is_url
from remind.core.errors import RemindError, UsageError
from remind.core.text import one_line
from remind.models import ModelError
from remind.models.choice import describe_price
from remind.models.errors import AuthenticationError, WorkspaceRequired
from remind.models.providers import Provider, providers
from remind.models.setup import Setup
from remind.tui.dialogs import Dialog, DialogOption
from remind.tui.notes.fields import wait_for_messages
from remind.tui.threads import run_in_thread
from remind.tui.transcript.rows import MUTED
from remind.tui.transcript.welcome import LOGO

SETUP_METHODS = {
    "key": ("Use an API key", "Claude from Anthropic, or GPT from OpenAI"),
    "server": (
        "Use a local or other server",
        "Ollama, llama.cpp, vLLM, Gemini, DeepSeek, a gateway",
    ),
    "demo": ("Watch the demo", "A scripted model in a scratch repository; needs no key"),
}
KEY_HINT = "The key is stored in a file that only you can read."


def server_providers() -> list[Provider]:
    """Return the providers that need only a key or a URL, with the default provider first."""
    offered = [provider for provider in providers().values() if provider.local_url]
    return sorted(offered, key=lambda provider: provider.name != AgentSettings.provider)


class ApiChoice(Static, can_focus=True):
    """A one-line selector of the API that the server provides."""

    BINDINGS = [Binding("left,right,space", "switch", "switch", key_display="←→", priority=True)]

    def __init__(self, provider: str) -> None:
        super().__init__()
        names = [each.name for each in server_providers()]
        self.selected = names.index(provider) if provider in names else 0

    @property
    def provider(self) -> Provider:
        return server_providers()[self.selected]

    def action_switch(self) -> None:
        self.selected = (self.selected + 1) % len(server_providers())
        self.screen.query_one("#url", Input).placeholder = self.provider.local_url
        self.refresh()

    def on_click(self) -> None:
        self.action_switch()

    def render(self) -> Content:
        return Content("   ").join(
            Content.styled(f"● {provider.api_name}", "bold $text-primary")
            if provider == self.provider
            else Content.styled(f"○ {provider.api_name}", MUTED)
            for provider in server_providers()
        )


def form_input(name: str, hint: str) -> Input:
    secret = name == "key"
    return Input(id=name, placeholder=hint, password=secret, compact=True, select_on_focus=False)


class FirstRunScreen(Screen[Literal["saved", "demo"] | None]):
    DEFAULT_CSS = """
    FirstRunScreen {
        align: center middle;
        #card { width: 66; max-width: 100%; height: auto; max-height: 100%; }
        #logo { color: $text-primary; text-align: center; }
        #tagline { color: $text-muted; text-align: center; margin-bottom: 1; }
        #methods, #methods:focus, #form {
            height: auto; padding: 1 2; background: transparent; background-tint: transparent;
            border: round $border; border-title-color: $text-primary;
        }
        #methods > .option-list--option { padding: 0 1; }
        #methods > .option-list--separator { color: transparent; }
        #form { display: none; padding: 1 2 0 2; }
        #form Horizontal { height: 1; margin-bottom: 1; }
        #form Label { width: 10; color: $text-muted; }
        #form Horizontal:focus-within Label { color: $text-primary; text-style: bold; }
        #form Input, ApiChoice { width: 1fr; padding: 0 1; background: $panel; }
        #form Input:focus, ApiChoice:focus { background: $primary 20%; }
        #hint { color: $text-muted; height: auto; min-height: 2; padding: 0 3; }
    }
    """
    AUTO_FOCUS = "#methods"
    # Priority bindings run before the next key is routed, so typed-ahead text reaches the field.
    BINDINGS = [
        Binding("enter", "continue", "continue", priority=True),
        Binding("down,tab", "move(1)", "move", key_display="↑↓", priority=True),
        Binding("up,shift+tab", "move(-1)", show=False, priority=True),
        Binding("escape", "back", "back"),
    ]

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._is_checking = False

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="card", can_focus=False):
            yield Static(LOGO, id="logo")
            yield Static("A coding agent that does not make the same mistake twice", id="tagline")
            options = [
                Option(Content.assemble((title, "bold"), (f"\n{description}", MUTED)), id=method)
                for method, (title, description) in SETUP_METHODS.items()
            ]
            separated = [row for option in options for row in (None, option)][1:]
            yield OptionList(*separated, id="methods")
            with Vertical(id="form"):
                api = ApiChoice(self._settings.agent.provider)
                url = form_input("url", api.provider.local_url)
                model = form_input("model", "leave empty to choose from a list")
                workspace = form_input("workspace", "wrkspc_…")
                yield Horizontal(Label("API"), api)
                yield Horizontal(Label("URL"), url, classes="server")
                yield Horizontal(Label("Model"), model, classes="server")
                yield Horizontal(Label("Key"), form_input("key", hint=""))
                yield Horizontal(Label("Workspace"), workspace, id="workspace-row")
            yield Static(id="hint")
        yield Footer()

    def on_mount(self) -> None:
        self.query_one("#methods").border_title = "Choose a model"
        self._show_method("")

    def _show_method(self, method: str) -> None:
        """Show the form for a setup method, or the list of methods if `method` is empty."""
        self.method = method
        form, methods = self.query_one("#form"), self.query_one("#methods")
        form.display, methods.display = bool(method), not method
        form.border_title = SETUP_METHODS[method][0] if method else ""
        for row in self.query(".server"):
            row.display = method == "server"
        self.query_one("#workspace-row").display = False
        key = self.query_one("#key", Input)
        key.value = self.query_one("#workspace", Input).value = ""
        key.placeholder = "paste it here" if method == "key" else "only if the server requires one"
        self.set_focus({"": methods, "key": key, "server": self.query_one(ApiChoice)}[method])
        hint = KEY_HINT if method else "To check the setup later, run: remind doctor"
        self.query_one("#hint", Static).update(hint)

    def action_back(self) -> None:
        self.workers.cancel_node(self)
        self._is_checking = False
        self._show_method("")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "back" or self.query_one("#form").display

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self._choose(event.option_index)

    def action_move(self, by: int) -> None:
        if self.method:
            move_focus = self.focus_next if by > 0 else self.focus_previous
            move_focus()
        else:
            methods = self.query_one(OptionList)
            methods.highlighted = ((methods.highlighted or 0) + by) % len(SETUP_METHODS)

    async def action_continue(self) -> None:
        if not self.method:
            self._choose(self.query_one(OptionList).highlighted or 0)
        elif self.focused not in (self.query_one("#key"), self.query_one("#workspace")):
            self.focus_next()
        elif not self._is_checking:
            self._is_checking = True
            for field in self.query(Input):
                await wait_for_messages(field)
            self.run_worker(self._finish())

    def _choose(self, index: int) -> None:
        if (method := list(SETUP_METHODS)[index]) == "demo":
            self.dismiss("demo")
        else:
            self._show_method(method)

    async def _finish(self) -> None:
        """Check the form's values with the server, let the user choose a model, and save."""
        hint = self.query_one("#hint", Static)
        try:
            setup = self._read_form()
            hint.update("Asking the server for its models…")
            model = await self._choose_model(setup)
            hint.update(KEY_HINT)
            if model is not None:
                setup.save(model)
                self.dismiss("saved")
        except (RemindError, OSError) as error:
            hint.update(Content.styled(one_line(str(error), 300), "$text-error"))
        self._is_checking = False

    def _value(self, name: str) -> str:
        return self.query_one(f"#{name}", Input).value.strip()

    def _error_at(self, name: str, message: str) -> UsageError:
        """Focus the field that the user has to correct, and return the error to show."""
        self.set_focus(self.query_one(f"#{name}"))
        return UsageError(message)

    def _read_form(self) -> Setup:
        provider, key = self.query_one(ApiChoice).provider, self._value("key")
        if self.method == "key" and not key:
            raise self._error_at("key", "Paste your key first.")
        url = (self._value("url") or provider.local_url) if self.method == "server" else ""
        if url and not is_url(url):
            raise self._error_at(
                "url", "The URL should look like http://localhost:11434 or https://host/v1."
            )
        return Setup(provider.name, url, key, self._value("workspace"))

    async def _choose_model(self, setup: Setup) -> str | None:
        """Return a model's name, "" for the default model, or None if the user cancels."""
        if setup.base_url and (typed := self._value("model")):
            return typed
        if not (names := await self._list_models(setup)):
            return ""
        options = [DialogOption(name, name, describe_price(self._settings, name)) for name in names]
        dialog = Dialog("Choose a model", (), options, search=True)
        return await self.app.push_screen_wait(dialog) or None

    async def _list_models(self, setup: Setup) -> list[str]:
        """Return the server's models. The list may be empty only if there is a default model."""
        try:
            names = await run_in_thread(lambda: setup.list_models(self._settings))
            problem = "The server lists no model."
        except WorkspaceRequired:
            self.query_one("#workspace-row").display = True
            message = "This key needs the id of a workspace. The Claude Console lists them."
            raise self._error_at("workspace", message) from None
        except AuthenticationError:
            message = "The server rejected this key." if setup.key else "The server needs a key."
            raise self._error_at("key", message) from None
        except ModelError as error:
            names, problem = [], str(error).replace("--base-url", "the URL")
        if setup.base_url and not names:
            raise self._error_at("model", f"{problem} Enter the name of a model to go on anyway.")
        return names
