"""A transcript, whichever agent wrote it: the user's turns, and actions with their outcomes."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from remind.core.actions import Action, Outcome
from remind.importers.tools import actions


@dataclass(frozen=True)
class Step:
    at: float
    call: str  # The agent's id for the tool call, if it has one.
    action: Action
    outcome: Outcome
    cwd: str  # Where it started; empty if unknown.
    new_turn: bool  # The user spoke since the step before.


@dataclass
class Transcript:
    """Readers fill it in order. `at` and `cwd` stay as they are until a record says otherwise."""

    at: float
    cwd: str = ""
    steps: list[Step] = field(default_factory=list)
    torn: int = 0
    unknown: int = 0
    user_spoke: bool = True

    def note_time(self, stamp: Any) -> None:
        """Take an ISO or Unix time. One in the future counts as now."""
        with suppress(TypeError, ValueError, OverflowError, OSError):
            at = datetime.fromisoformat(stamp).timestamp() if isinstance(stamp, str) else stamp
            if math.isfinite(at) and at > 0:
                self.at = min(at, time.time())

    def add(self, call: Any, tool: str, input: Any, outcome: Outcome, cwd: str = "") -> None:
        """A call that never ran teaches nothing, and is left out."""
        if outcome.ran:
            for action in actions(tool, input):
                step = Step(self.at, str(call), action, outcome, cwd or self.cwd, self.user_spoke)
                self.steps.append(step)
                self.user_spoke = False
