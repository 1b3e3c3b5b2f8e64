"""The lines around the prompt: what the agent is doing, and what is in force."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from textual.containers import HorizontalGroup
from textual.content import Content
from textual.geometry import Size
from textual.timer import Timer
from textual.widget import Widget

from remind.core.text import one_line
from remind.tui.transcript.rows import EMPTY, FAINT, MUTED, plain

if TYPE_CHECKING:
    from remind.agent.session import Session

SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
SPINS_A_SECOND = 5
MODES = {"ask": "$primary", "auto": "$success", "all": "bold $error"}
DOT = Content.styled(" · ", FAINT)


class PromptFrame(HorizontalGroup):
    """The prompt's frame. Its title says what the agent is doing, and for how long."""

    _timer: Timer | None = None
    _doing, _spin, _began = "", True, 0.0

    def begin(self, doing: str) -> None:
        self._began = time.monotonic()
        self._timer = self.set_interval(1 / SPINS_A_SECOND, self._draw)
        self.say(doing)

    def say(self, doing: str, *, spin: bool = True) -> None:
        if self._timer and (doing, spin) != (self._doing, self._spin):
            self._doing, self._spin = doing, spin
            (self._timer.resume if spin else self._timer.pause)()
            self._draw()

    def end(self) -> float:
        """Return the seconds since `begin`."""
        if self._timer:
            self._timer.stop()
        self._timer, self._doing, self.border_title = None, "", None
        return time.monotonic() - self._began

    def _draw(self) -> None:
        if not self._timer:
            return
        seconds = time.monotonic() - self._began
        minutes, rest = divmod(int(seconds), 60)
        mark = SPINNER[int(seconds * SPINS_A_SECOND) % len(SPINNER)]
        clock = f"  {minutes}m {rest}s" if minutes else f"  {rest}s"
        spinning = plain(f"{mark} {self._doing}", "$primary") + plain(clock, MUTED)
        self.border_title = spinning if self._spin else plain(self._doing, "$warning")


class StatusLine(Widget):
    """It uses shorter words where it is narrow, and then a second line; it never drops a fact."""

    ALLOW_SELECT = False
    _forms = [(EMPTY, EMPTY)]

    def show(self, session: Session) -> None:
        forms = [(in_force(session, short), spend(session, short)) for short in (False, True)]
        if [(a.markup, b.plain) for a, b in forms] != [(a.markup, b.plain) for a, b in self._forms]:
            self._forms = forms
            self.refresh(layout=len(self._lines(self.size.width)) != self.size.height)

    def _lines(self, width: int) -> list[Content]:
        for left, right in self._forms:
            if (gap := width - left.cell_length - right.cell_length) >= 2:
                return [left + " " * gap + right]
        return [left, right]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))


def in_force(session: Session, short: bool) -> Content:
    shell, mode, model = session.shell, session.policy.mode, session.model.name
    network = "net" if short else "network"
    return DOT.join(
        [
            plain(one_line(model.removeprefix("claude-"), 20) if short else one_line(model, 60)),
            plain(mode, MODES[mode]),
            plain("confined", MUTED) if shell.confined else plain("unconfined", "$warning"),
            plain(f"{network} on", "$warning") if shell.network else plain(f"{network} off", MUTED),
        ]
    )


def spend(session: Session, short: bool) -> Content:
    stats = session.stats
    used = stats.context / session.model.context_tokens
    facts = [("ctx" if short else "context", f"{used:.0%}", "$warning" if used > 0.7 else "")]
    for who, usage in (("agent", stats.agent), ("memory", stats.memory)):
        figure = str(usage) if usage.tokens else "–"
        facts.append((who, figure.replace(" tokens", " tok") if short else figure, ""))
    return DOT.join(plain(f"{label} ", MUTED) + plain(*figure) for label, *figure in facts)
