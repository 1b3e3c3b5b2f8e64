"""What an agent proposes, and what comes of it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from remind.core.errors import UsageError

ActionKind = Literal[
    "shell",  # Runs the shell command in the input `command`.
    "edit",  # Changes the file in the input `path`.
    "read",  # Changes nothing. The input `path`, if there is one, is the file that it reads.
    "other",  # May change anything.
]
# The tools whose names and inputs every host's actions are translated to. See docs/sidecar.md.
STANDARD_TOOLS: dict[str, ActionKind] = {
    "bash": "shell",
    "edit_file": "edit",
    "write_file": "edit",
    "read_file": "read",
}


@dataclass(frozen=True)
class Action:
    """A proposed tool call.

    Memory and the front ends go by an action's `kind`, never by the name of its tool.
    """

    tool: str
    input: dict[str, Any] = field(default_factory=dict)
    # What the tool says about this call. Hosts that know nothing about a tool leave it out.
    declared_kind: ActionKind | None = field(default=None, compare=False)

    @classmethod
    def of(cls, action: "Action | Mapping[str, Any]") -> "Action":
        """Accept the flat form too: `{"tool": "bash", "command": "ls"}`."""
        if isinstance(action, Action):
            return action
        if not isinstance(action, Mapping) or not isinstance(action.get("tool"), str):
            raise UsageError('an action is an object with a "tool" name')
        return cls(action["tool"], {key: value for key, value in action.items() if key != "tool"})

    @classmethod
    def bash(cls, command: str) -> "Action":
        return cls("bash", {"command": command})

    @property
    def kind(self) -> ActionKind:
        return self.declared_kind or STANDARD_TOOLS.get(self.tool, "other")

    @property
    def command(self) -> str:
        """The shell command, or an empty string for other kinds of action."""
        return str(self.input.get("command", "")) if self.kind == "shell" else ""

    @property
    def path(self) -> str:
        """The file that the action reads or edits, or an empty string if there is none."""
        return str(self.input.get("path", "")) if self.kind in ("read", "edit") else ""

    @property
    def is_edit(self) -> bool:
        return self.kind == "edit"

    def __str__(self) -> str:
        if self.kind == "shell":
            return f"$ {self.command}"
        if self.path:
            return f"{self.tool.removesuffix('_file')} {self.path}"
        return f"{self.tool} {json.dumps(self.input, ensure_ascii=False, default=str)}"


Ending = Literal[
    "exited",  # It ran to its end; see the exit code. Other tools than bash give 0 or 1.
    "timeout",
    "input",  # It was stopped because it waited for the keyboard.
    "blocked",  # It failed because confinement denied it something.
    "background",  # It runs on as a job.
    "interrupted",
    "held",  # It did not run: an advisory or a reminder answered it.
    "refused",  # It did not run: it was not approved.
    "skipped",  # It did not run: an earlier action of its step was stopped.
]


@dataclass(frozen=True)
class Image:
    media_type: str
    base64: str


@dataclass(frozen=True)
class Outcome:
    """What came of an action. `output` is what the model reads."""

    output: str = ""
    exit_code: int | None = None
    ending: Ending = "exited"
    cwd: str | None = None  # The shell's directory afterwards.
    pipe_status: tuple[int, ...] = ()  # Every exit code of the last pipeline, where known.
    diff: str = ""
    image: Image | None = None

    @property
    def ran(self) -> bool:
        return self.ending not in ("held", "refused", "skipped")

    @property
    def ok(self) -> bool:
        return self.ending in ("exited", "background") and not self.exit_code
