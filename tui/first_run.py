"""The setup screen shown when no model is configured: enter a key or a server, or see the demo."""

from typing import Literal

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Input, Label, OptionList, Static
from textual.widgets.option_list import Option

from remind.config.keys import validate_key
from remind.config.save import save_key, save_setting
from remind.config.settings import AgentSettings
from remind.config.validate import is_url
from remind.core.errors import RemindError, UsageError
from remind.core.text import one_line
from remind.models.providers import Provider, providers
from remind.tui.notes.fields import wait_for_messages
from remind.tui.transcript.rows import MUTED
from remind.tui.transcript.welcome import LOGO

SETUP_METHODS = {
    "key": ("Use an Anthropic API key", "Claude, on Anthropic's own servers"),
    "server": ("Use a local or other server", "Ollama, llama.cpp, vLLM, OpenAI, a gateway"),
    "demo": ("Watch the demo", "A scripted model in a scratch repository; needs no key"),
}
KEY_HINT = "The key is stored in a file that only you can read."


def server_providers() -> list[Provider]:
    """Return the providers that a local server can use, with the default provider first."""
    offered = [provider for provider in providers().values() if provider.local_url]
    return sorted(offered, key=lambda provider: provider.name != AgentSettings.provider)


class ApiChoice(Static, can_focus=True):
    """A one-line selector of the API that the server provides."""

    BINDINGS = [Binding("left,right,space", "switch", "switch", key_display="←→", priority=True)]
    selected = 0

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


def validate_url(url: str) -> str:
    if is_url(url):
        return url
    raise UsageError("The URL should look like http://localhost:11434 or https://host/v1.")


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
        #form Label { width: 7; color: $text-muted; }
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
                yield Horizontal(Label("API"), ApiChoice(), classes="server")
                yield Horizontal(
                    Label("URL"),
                    form_input("url", server_providers()[0].local_url),
                    classes="server",
                )
                yield Horizontal(
                    Label("Model"),
                    form_input("model", "the model's name on that server"),
                    classes="server",
                )
                yield Horizontal(Label("Key"), form_input("key", hint=""))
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
        key = self.query_one("#key", Input)
        key.value = ""
        key.placeholder = "sk-ant-…" if method == "key" else "only if the server requires one"
        self.set_focus({"": methods, "key": key, "server": self.query_one(ApiChoice)}[method])
        hint = KEY_HINT if method else "To check the setup later, run: remind doctor"
        self.query_one("#hint", Static).update(hint)

    def action_back(self) -> None:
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
        elif self.focused is not self.query_one("#key"):
            self.focus_next()
        else:
            for field in self.query(Input):
                await wait_for_messages(field)
            self._finish()

    def _choose(self, index: int) -> None:
        if (method := list(SETUP_METHODS)[index]) == "demo":
            self.dismiss("demo")
        else:
            self._show_method(method)

    def _finish(self) -> None:
        try:
            self._save()
        except (RemindError, OSError) as error:
            message = Content.styled(one_line(str(error), 300), "$text-error")
            self.query_one("#hint", Static).update(message)
        else:
            self.dismiss("saved")

    def _value(self, name: str, missing: str = "") -> str:
        """Focus a field and return its text. With `missing`, an empty field raises that error."""
        field = self.query_one(f"#{name}", Input)
        self.set_focus(field)
        if missing and not field.value.strip():
            raise UsageError(missing)
        return field.value.strip()

    def _save(self) -> None:
        if self.method == "key":
            save_key(AgentSettings.provider, self._value("key", "Paste your key first."))
            return
        provider = self.query_one(ApiChoice).provider
        url = validate_url(self._value("url") or provider.local_url)
        model = self._value("model", "Enter the name that the server uses for the model.")
        key = self._value("key") and validate_key(self._value("key"), "The key")
        # Save the URL first, so that a failure cannot leave the key paired with another server.
        for name, value in (("provider", provider.name), ("model", model), ("base_url", url)):
            save_setting(f"agent.{name}", value)
        if key:
            save_key(provider.name, key)
