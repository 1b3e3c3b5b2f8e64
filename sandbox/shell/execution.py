"""One command in a running bash, told as the outcome that the model reads."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from remind.core.actions import Outcome
from remind.core.text import encodable
from remind.sandbox.shell.environment import NO_EDITOR
from remind.sandbox.shell.output import Capture, Live, remark

if TYPE_CHECKING:
    from remind.sandbox.shell.bash import Bash

MAX_COMMAND = 1_000_000
WHY_STOPPED = {
    "timeout": "Timed out after {timeout:g} s and was stopped. Give it a longer timeout, "
    "or run it in the background.",
    "input": "Stopped: the command wanted input, and nobody is at the keyboard. Give it the input "
    "by a flag, a pipe or a file.",
    "interrupted": "Interrupted by the user.",
}

Show = Callable[[str], None]


def reject_command(command: str) -> Outcome | None:
    """The outcome of a command that cannot be handed to bash, if this is one."""
    if len(command) > MAX_COMMAND:
        return Outcome(f"[Not run: a command may have at most {MAX_COMMAND:,} characters.]", 2)
    if "\0" in command:
        return Outcome("[Not run: a command cannot hold a NUL character.]", 2)
    return None


def execute(
    bash: "Bash", command: str, timeout: float, show: Show | None, stopped: Callable[[], bool]
) -> Outcome:
    """Run `command`, showing its output as it comes. If it is ended early, a last line says why."""
    capture, live = Capture(), Live(show or (lambda _: None))

    def sink(data: bytes) -> None:
        capture.write(data)
        live.write(data)

    result = bash.run(encodable(command), sink, timeout, stopped)
    live.flush()
    output, ending = capture.text(), result.ending
    if ending == "exited" and result.exit_code and NO_EDITOR in output:
        ending = "input"
    output = remark(output, WHY_STOPPED.get(ending, "").format(timeout=timeout))
    return Outcome(output, result.exit_code, ending, pipe_status=result.pipe_status)
