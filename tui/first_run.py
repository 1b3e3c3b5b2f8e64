"""The first screen for someone with no model set up: a key, a server of their own, or the demo."""

from typing import Literal

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Input, Label, OptionList, Static
from textual.widgets.option_list import Option

from remind.config.keys import checked
from remind.config.save import save_key, save_setting
from remind.config.settings import Provider
from remind.config.validate import is_url
from remind.core.errors import RemindError, UsageError
from remind.core.text import one_line
from remind.tui.notes.fields import wait_for_messages
from remind.tui.transcript.rows import MUTED
from remind.tui.transcript.welcome import LOGO

WAYS = {
    "key": ("Use an Anthropic API key", "Claude, on Anthropic's own servers"),
    "server": ("Use a local or other server", "Ollama, llama.cpp, vLLM, OpenAI, a gateway"),
    "demo": ("Watch the demo", "A scripted model in a scratch repository; needs no key"),
}
APIS: dict[Provider, tuple[str, str]] = {
    "anthropic": ("Anthropic Messages", "http://localhost:11434"),
    "openai": ("OpenAI chat", "http://localhost:11434/v1"),
}
KEPT = "The key is kept in a file that only you can read."


class ApiChoice(Static, can_focus=True):
    BINDINGS = [Binding("left,right,space", "switch", "switch", key_display="←→", priority=True)]
    provider: Provider = "anthropic"

    def action_switch(self) -> None:
        self.provider = "openai" if self.provider == "anthropic" else "anthropic"
        self.screen.query_one("#url", Input).placeholder = APIS[self.provider][1]
        self.refresh()

    def on_click(self) -> None:
        self.action_switch()

    def render(self) -> Content:
        return Content("   ").join(
            Content.styled(f"● {name}", "bold $text-primary")
            if provider == self.provider
            else Content.styled(f"○ {name}", MUTED)
            for provider, (name, _) in APIS.items()
        )


def blank(name: str, hint: str) -> Input:
    secret = name == "key"
    return Input(id=name, placeholder=hint, password=secret, compact=True, select_on_focus=False)


def checked_url(url: str) -> str:
    if is_url(url):
        return url
    raise UsageError("The URL should look like http://localhost:11434 or https://host/v1.")


class FirstRunScreen(Screen[Literal["saved", "demo"] | None]):
    DEFAULT_CSS = """
    FirstRunScreen {
        align: center middle;
        #card { width: 66; max-width: 100%; height: auto; max-height: 100%; }
        #logo { color: $text-primary; text-align: center; }
        #motto { color: $text-muted; text-align: center; margin-bottom: 1; }
        #ways, #ways:focus, #form {
            height: auto; padding: 1 2; background: transparent; background-tint: transparent;
            border: round $border; border-title-color: $text-primary;
        }
        #ways > .option-list--option { padding: 0 1; }
        #ways > .option-list--separator { color: transparent; }
        #form { display: none; padding: 1 2 0 2; }
        #form Horizontal { height: 1; margin-bottom: 1; }
        #form Label { width: 7; color: $text-muted; }
        #form Horizontal:focus-within Label { color: $text-primary; text-style: bold; }
        #form Input, ApiChoice { width: 1fr; padding: 0 1; background: $panel; }
        #form Input:focus, ApiChoice:focus { background: $primary 20%; }
        #hint { color: $text-muted; height: auto; min-height: 2; padding: 0 3; }
    }
    """
    AUTO_FOCUS = "#ways"
    # With priority, each key acts before the next is routed, so typing ahead lands in its field.
    BINDINGS = [
        Binding("enter", "go_on", "go on", priority=True),
        Binding("down,tab", "move(1)", "move", key_display="↑↓", priority=True),
        Binding("up,shift+tab", "move(-1)", show=False, priority=True),
        Binding("escape", "back", "back"),
    ]

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="card", can_focus=False):
            yield Static(LOGO, id="logo")
            yield Static("A coding agent that does not make the same mistake twice", id="motto")
            options = [
                Option(Content.assemble((title, "bold"), (f"\n{about}", MUTED)), id=way)
                for way, (title, about) in WAYS.items()
            ]
            yield OptionList(*[row for option in options for row in (None, option)][1:], id="ways")
            with Vertical(id="form"):
                yield Horizontal(Label("API"), ApiChoice(), classes="server")
                yield Horizontal(Label("URL"), blank("url", APIS["anthropic"][1]), classes="server")
                yield Horizontal(Label("Model"), blank("model", "its name there"), classes="server")
                yield Horizontal(Label("Key"), blank("key", ""))
            yield Static(id="hint")
        yield Footer()

    def on_mount(self) -> None:
        self.query_one("#ways").border_title = "Choose a model"
        self._turn_to("")

    def _turn_to(self, way: str) -> None:
        self.way = way
        form, ways = self.query_one("#form"), self.query_one("#ways")
        form.display, ways.display = bool(way), not way
        form.border_title = WAYS[way][0] if way else ""
        for row in self.query(".server"):
            row.display = way == "server"
        key = self.query_one("#key", Input)
        key.value, key.placeholder = "", "sk-ant-…" if way == "key" else "if the server wants one"
        self.set_focus({"": ways, "key": key, "server": self.query_one(ApiChoice)}[way])
        hint = KEPT if way else "remind doctor checks the set-up at any time."
        self.query_one("#hint", Static).update(hint)

    def action_back(self) -> None:
        self._turn_to("")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "back" or self.query_one("#form").display

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self._choose(event.option_index)

    def action_move(self, by: int) -> None:
        if self.way:
            (self.focus_next if by > 0 else self.focus_previous)()
        else:
            ways = self.query_one(OptionList)
            ways.highlighted = ((ways.highlighted or 0) + by) % len(WAYS)

    async def action_go_on(self) -> None:
        if not self.way:
            self._choose(self.query_one(OptionList).highlighted or 0)
        elif self.focused is not self.query_one("#key"):
            self.focus_next()
        else:
            for field in self.query(Input):
                await wait_for_messages(field)
            self._finish()

    def _choose(self, index: int) -> None:
        if (way := list(WAYS)[index]) == "demo":
            self.dismiss("demo")
        else:
            self._turn_to(way)

    def _finish(self) -> None:
        try:
            self._save()
        except (RemindError, OSError) as error:
            said = Content.styled(one_line(str(error), 300), "$text-error")
            self.query_one("#hint", Static).update(said)
        else:
            self.dismiss("saved")

    def _value(self, name: str, missing: str = "") -> str:
        """A field's text. The cursor goes there, so that it is on the one that an error names."""
        field = self.query_one(f"#{name}", Input)
        self.set_focus(field)
        if missing and not field.value.strip():
            raise UsageError(missing)
        return field.value.strip()

    def _save(self) -> None:
        if self.way == "key":
            save_key("anthropic", self._value("key", "Paste your key first."))
            return
        provider = self.query_one(ApiChoice).provider
        url = checked_url(self._value("url") or APIS[provider][1])
        model = self._value("model", "Give the model's name, as the server knows it.")
        key = self._value("key") and checked(self._value("key"), "The key")
        # The URL goes before the key, so that a key is never left pointing at another server.
        for name, value in (("provider", provider), ("model", model), ("base_url", url)):
            save_setting(f"agent.{name}", value)
        if key:
            save_key(provider, key)
