"""Run one command in the persistent bash, and build the outcome that the model reads."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from remind.core.actions import Outcome
from remind.core.text import encodable
from remind.sandbox.shell.environment import NO_EDITOR
from remind.sandbox.shell.output import BoundedOutput, CreateLog, LiveOutput, append_notices

if TYPE_CHECKING:
    from remind.sandbox.shell.bash import Bash

MAX_COMMAND = 1_000_000
STOP_NOTICES = {
    "timeout": "Timed out after {timeout:g} s and was stopped. Give it a longer timeout, "
    "or run it in the background.",
    "input": "Stopped: the command was waiting for keyboard input. Provide the input "
    "with a flag, a pipe or a file.",
    "interrupted": "Interrupted by the user.",
}

OutputCallback = Callable[[str], None]


def reject_command(command: str) -> Outcome | None:
    """Return an error outcome if bash cannot accept `command`, or else None."""
    if len(command) > MAX_COMMAND:
        return Outcome(f"[Not run: a command may have at most {MAX_COMMAND:,} characters.]", 2)
    if "\0" in command:
        return Outcome("[Not run: a command cannot contain a NUL character.]", 2)
    return None


def execute(
    bash: "Bash",
    command: str,
    timeout: float,
    on_output: OutputCallback | None,
    should_stop: Callable[[], bool],
    create_log: CreateLog | None = None,
) -> Outcome:
    """Run `command`, streaming its output. If it is stopped early, a final line says why."""
    capture, live = BoundedOutput(create_log), LiveOutput(on_output or (lambda _: None))

    def sink(data: bytes) -> None:
        capture.write(data)
        live.write(data)

    result = bash.run(encodable(command), sink, timeout, should_stop)
    live.flush()
    output, ending = capture.finish(), result.ending
    if ending == "exited" and result.exit_code and NO_EDITOR in output:
        ending = "input"
    output = append_notices(output, STOP_NOTICES.get(ending, "").format(timeout=timeout))
    return Outcome(output, result.exit_code, ending, pipe_status=result.pipe_status)
