"""The interface of a tool that the acting model can call. The built-in tools are in `tools/`."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, Generic, TypeVar

from remind.agent.input_schema import input_schema, structured_fields
from remind.agent.questions import Ask
from remind.config.settings import SandboxSettings
from remind.core.actions import ActionKind, Outcome
from remind.core.formats import convert
from remind.memory.host_session import HostSession
from remind.models import Message, ToolSchema
from remind.sandbox.approval.policy import Policy, Verdict
from remind.sandbox.shell.shell import Shell

InputT = TypeVar("InputT")
# Takes a call's id, a prompt, a kind's name and whether to only read. Returns the report.
RunSubagent = Callable[[str, str, str, bool], Outcome]


@dataclass(frozen=True)
class ToolContext:
    """The parts of a session that a tool may use. `Session` builds it."""

    root: Path
    settings: SandboxSettings
    shell: Shell
    policy: Policy
    stop: Event  # Set when the user interrupts.
    ask: Ask
    memory: HostSession
    run_subagent: RunSubagent
    why_read_only: Callable[[], str] = lambda: ""  # Why no action may change anything now, if so.
    in_subshell: bool = False  # Commands must leave the shell's directory and variables alone.
    call: str = ""  # The model's id for the running call.
    messages: Callable[[], Sequence[Message]] = tuple  # The context of the model that called.
    on_output: Callable[[str], None] = lambda text: None  # Shows output while the tool runs.

    def locate(self, path: str) -> Path:
        """Return the file on this machine that `path` refers to in the shell."""
        return self.shell.path_outside_sandbox(self.shell.cwd / os.path.expanduser(path))

    def display_name(self, path: str) -> str:
        """Return `path` from the repository's top folder, or as given if it is elsewhere."""
        located = Path(os.path.normpath(self.locate(path)))
        return str(located.relative_to(self.root)) if located.is_relative_to(self.root) else path


class Tool(ABC, Generic[InputT]):
    """A tool's schema, approval rule and behaviour. Sessions share instances, so keep no state.

    `input_type` is a dataclass, from which both the JSON schema and the validation are derived.
    Describe a field to the model with `Annotated[TYPE, msgspec.Meta(description=...)]`.
    """

    name: str
    description: str
    input_type: type[InputT]
    kind: ActionKind
    for_subagents = True  # Whether sub-agents get this tool.

    def schema(self) -> ToolSchema:
        """Return the definition that is sent to the model."""
        schema = input_schema(self.input_type)
        return {"name": self.name, "description": self.description, "input_schema": schema}

    def parse(self, raw_input: dict[str, Any]) -> InputT:
        """Validate the model's input, or raise UsageError.

        An unknown field is refused, because ignoring one such as `cwd` would do something that the
        model did not mean. A null counts as an omitted field. Small models quote numbers, booleans
        and lists, so those are accepted as text too.
        """
        given = {key: value for key, value in raw_input.items() if value is not None}
        input_type: type = self.input_type  # mypy does not see that `type[InputT]` is hashable.
        for name in structured_fields(input_type):
            if isinstance(given.get(name), str):
                with suppress(ValueError, RecursionError):
                    given[name] = json.loads(given[name])
        return convert(given, self.input_type, self.name, forbid_unknown=True, strict=False)

    def kind_of(self, input: InputT) -> ActionKind:
        """Return the kind of one call. Override this if the kind depends on the input."""
        return self.kind

    def summarise(self, input: InputT) -> str:
        """Return one line for front ends that begins with a verb, or "" to use `str(action)`."""
        return ""

    def judge(self, input: InputT, context: ToolContext) -> Verdict:
        """Decide whether the call needs approval. By default it does, until the tool is allowed."""
        return context.policy.judge_external(self.name)

    def is_parallel(self, input: InputT) -> bool:
        """Return whether the call may run at the same time as neighbouring calls that also may."""
        return False

    def preview(self, input: InputT, context: ToolContext) -> str:
        """Return the diff to show when the user is asked, or "" if there is none.

        Raises RemindError or OSError if the call is certain to fail, so that nobody is asked.
        """
        return ""

    @abstractmethod
    def run(self, input: InputT, context: ToolContext) -> Outcome:
        """Run an approved call. A RemindError or OSError becomes a failed outcome."""
