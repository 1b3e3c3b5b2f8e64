"""The prompt's frame, which shows the current activity, and the status line below it."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from textual.containers import HorizontalGroup
from textual.content import Content
from textual.geometry import Size
from textual.timer import Timer
from textual.widget import Widget

from remind.core.text import one_line
from remind.models.known_models import short_name
from remind.tui.transcript.rows import EMPTY_CONTENT, FAINT, MUTED, plain

if TYPE_CHECKING:
    from remind.agent.session import Session

SPINNER_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
SPINNER_FPS = 5
CONTEXT_WARNING = 0.7  # Above this share of the context window, the figure is highlighted.
MODE_STYLES = {"ask": "$primary", "auto": "$success", "all": "bold $error", "plan": "bold $accent"}
DOT_SEPARATOR = Content.styled(" · ", FAINT)


class PromptFrame(HorizontalGroup):
    """The prompt's border. Its title shows what the agent is doing, and the elapsed time."""

    _timer: Timer | None = None
    _activity, _spin, _started_at = "", True, 0.0

    def begin(self, activity: str) -> None:
        self._started_at = time.monotonic()
        self._timer = self.set_interval(1 / SPINNER_FPS, self._draw)
        self.show_activity(activity)

    def show_activity(self, activity: str, *, spin: bool = True) -> None:
        if self._timer and (activity, spin) != (self._activity, self._spin):
            self._activity, self._spin = activity, spin
            if spin:
                self._timer.resume()
            else:
                self._timer.pause()
            self._draw()

    def end(self) -> float:
        """Clear the title, and return the seconds since `begin`."""
        if self._timer:
            self._timer.stop()
        self._timer, self._activity, self.border_title = None, "", None
        return time.monotonic() - self._started_at

    def _draw(self) -> None:
        if not self._timer:
            return
        seconds = time.monotonic() - self._started_at
        minutes, rest = divmod(int(seconds), 60)
        mark = SPINNER_FRAMES[int(seconds * SPINNER_FPS) % len(SPINNER_FRAMES)]
        clock = f"  {minutes}m {rest}s" if minutes else f"  {rest}s"
        spinning = plain(f"{mark} {self._activity}", "$primary") + plain(clock, MUTED)
        self.border_title = spinning if self._spin else plain(self._activity, "$warning")


class StatusLine(Widget):
    """Shows settings and usage. When narrow, it abbreviates and then wraps, but omits nothing."""

    ALLOW_SELECT = False
    _variants = [
        (EMPTY_CONTENT, EMPTY_CONTENT)
    ]  # The left and right halves: in full, then abbreviated.
    _markup: list[str] = []

    def show(self, session: Session) -> None:
        """Update the line from the session, and redraw it if anything has changed."""
        variants = [
            (settings_summary(session, short), usage_summary(session, short))
            for short in (False, True)
        ]
        if (markup := [part.markup for pair in variants for part in pair]) != self._markup:
            self._variants, self._markup = variants, markup
            self.refresh(layout=len(self._lines(self.size.width)) != self.size.height)

    def _lines(self, width: int) -> list[Content]:
        for left, right in self._variants:
            if (gap := width - left.cell_length - right.cell_length) >= 2:
                return [left + " " * gap + right]
        return [left, right]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))


def settings_summary(session: Session, short: bool) -> Content:
    """Format the model, approval mode, confinement and network access now in effect."""
    shell, mode, model = session.shell, session.mode, session.model.name
    network = "net" if short else "network"
    return DOT_SEPARATOR.join(
        [
            plain(one_line(short_name(model), 20) if short else one_line(model, 60)),
            plain(mode, MODE_STYLES[mode]),
            plain("confined", MUTED) if shell.confined else plain("unconfined", "$warning"),
            plain(f"{network} on", "$warning")
            if shell.network
            else plain(f"{network} asks", MUTED),
        ]
    )


def usage_summary(session: Session, short: bool) -> Content:
    """Format the share of the context in use, and the cost of each model so far."""
    stats = session.stats
    used = stats.context / session.model.context_tokens
    facts = [
        ("ctx" if short else "context", f"{used:.0%}", "$warning" if used > CONTEXT_WARNING else "")
    ]
    for label, usage in (("agent", stats.agent), ("memory", stats.memory)):
        figure = str(usage) if usage.tokens else "–"
        facts.append((label, figure.replace(" tokens", " tok") if short else figure, ""))
    return DOT_SEPARATOR.join(
        plain(f"{label} ", MUTED) + plain(*figure) for label, *figure in facts
    )
