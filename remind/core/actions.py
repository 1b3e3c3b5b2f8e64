"""Actions (the tool calls that an agent proposes) and their outcomes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from remind.core.errors import UsageError

ActionKind = Literal[
    "shell",  # Runs the shell command in the input `command`.
    "edit",  # Changes the file in the input `path`.
    "read",  # Changes nothing. The input `path`, if there is one, is the file that it reads.
    "other",  # May change anything.
]
# The tools that every host agent's actions are translated to. See docs/sidecar.md.
STANDARD_TOOLS: dict[str, ActionKind] = {
    "bash": "shell",
    "edit_file": "edit",
    "write_file": "edit",
    "read_file": "read",
}


class Replacement(NamedTuple):
    """An edit that replaces the text `old` with `new`: everywhere if `all`, otherwise once."""

    old: str
    new: str
    all: bool = False


@dataclass(frozen=True)
class Action:
    """A proposed tool call.

    Memory and the front ends go by an action's `kind`, never by the name of its tool.
    """

    tool: str
    input: dict[str, Any] = field(default_factory=dict)
    # What the tool declares about this call. Host agents that do not know the tool omit both.
    declared_kind: ActionKind | None = field(default=None, compare=False)
    declared_summary: str = field(default="", compare=False)

    @classmethod
    def of(cls, action: "Action | Mapping[str, Any]") -> "Action":
        """Return an `Action`, given one or its flat form: `{"tool": "bash", "command": "ls"}`."""
        if isinstance(action, Action):
            return action
        if not isinstance(action, Mapping) or not isinstance(action.get("tool"), str):
            raise UsageError('an action is an object with a "tool" name')
        return cls(action["tool"], {key: value for key, value in action.items() if key != "tool"})

    @classmethod
    def bash(cls, command: str) -> "Action":
        return cls("bash", {"command": command})

    def with_command(self, command: str) -> "Action":
        """Return a shell action that runs `command`, with this action's options if it has any."""
        if self.kind != "shell":
            return Action.bash(command)
        return Action(self.tool, {**self.input, "command": command}, self.declared_kind)

    @property
    def summary(self) -> str:
        """The text that front ends show for the action. Its first word is a verb or `$`."""
        return self.declared_summary or str(self)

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

    @property
    def outside(self) -> bool:
        """Whether the action asks to run outside the sandbox."""
        return _is_true(self.input.get("outside"))

    @property
    def background(self) -> bool:
        """Whether the action asks to run as a background job."""
        return _is_true(self.input.get("background"))

    @property
    def timeout(self) -> float | None:
        """The time limit in seconds that the action asks for, or None for the default."""
        seconds = self.input.get("timeout")
        if isinstance(seconds, str) and seconds.replace(".", "", 1).isdecimal():
            seconds = float(seconds)
        return seconds if isinstance(seconds, int | float) and seconds > 0 else None

    @property
    def raw_limits(self) -> tuple[object, object]:
        """The inputs `timeout` and `outside` as JSON values, exactly as given; None if absent.

        Stored failure keys are digests of these values, so they must not be normalised.
        """
        given = [self.input.get("timeout"), self.input.get("outside")]
        timeout, outside = json.loads(json.dumps(given, default=str))
        return timeout, outside

    @property
    def replacement(self) -> Replacement | None:
        """The text that an edit replaces, or None if the action is not such an edit."""
        if not self.is_edit or self.content is not None:
            return None
        if "old" not in self.input and "new" not in self.input:
            return None
        old, new = str(self.input.get("old", "")), str(self.input.get("new", ""))
        return Replacement(old, new, _is_true(self.input.get("replace_all")))

    @property
    def content(self) -> str | None:
        """The whole new text of the file, or None if the action does not write a whole file."""
        if self.is_edit and "content" in self.input and "old" not in self.input:
            return str(self.input["content"])
        return None

    def __str__(self) -> str:
        if self.kind == "shell":
            return f"$ {self.command}"
        if self.path:
            return f"{self.tool.removesuffix('_file')} {self.path}"
        return f"{self.tool} {json.dumps(self.input, ensure_ascii=False, default=str)}"


Ending = Literal[
    "exited",  # It ran to completion; see the exit code. Tools other than bash give 0 or 1.
    "timeout",
    "input",  # It was stopped because it waited for the keyboard.
    "blocked",  # It failed because confinement denied it something.
    "background",  # It continues as a background job.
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
    """The result of an action. `output` is the text that the model reads."""

    output: str = ""
    exit_code: int | None = None
    ending: Ending = "exited"
    cwd: str | None = None  # The shell's directory afterwards.
    pipe_status: tuple[int, ...] = ()  # Every exit code of the last pipeline, where known.
    diff: str = ""
    image: Image | None = None
    ran_outside: bool = False  # All or part of it ran outside the sandbox.
    attached: str = ""  # Text from remind that follows the output, such as notes on a file.

    @property
    def ran(self) -> bool:
        return self.ending not in ("held", "refused", "skipped")

    @property
    def ok(self) -> bool:
        return self.ending in ("exited", "background") and not self.exit_code


def _is_true(value: object) -> bool:
    """Read a boolean input, which a small model may have sent as text."""
    return bool(value) and str(value).lower() not in ("false", "0", "null")
