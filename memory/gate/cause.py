"""The definition of a cause: one reason why actions fail. The causes are in `causes/`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from remind.bash import effects as fx
from remind.bash.commands import SimpleCommand
from remind.memory.gate import probes
from remind.memory.gate.dependencies import Dependency
from remind.memory.gate.fix_candidate import FixCandidate
from remind.memory.workspace import Workspace

if TYPE_CHECKING:
    from remind.memory.gate.action_result import ActionResult
    from remind.memory.gate.failures import Failure
    from remind.memory.gate.parsed_action import ParsedAction

# What a diagnosis examines, in order: how the action ended, its output, and then any failure left.
Stage = Literal["ending", "output", "fallback"]

ANY_CHANGE = (fx.MAYBE_CHANGED, fx.NEW_TURN)
# Effects that do not say what changed.
VAGUE_EFFECTS = frozenset({*ANY_CHANGE, fx.UNNAMED_FILES_WRITTEN})
# Parts of patterns: a quotation mark, and a group that captures one word.
QUOTE = "['\"`‘’]"
WORD = r"([^\s:'\"`‘’]{1,300})"


class Repeat(NamedTuple):
    """An action that has failed with the same error as last time."""

    action: "ParsedAction"
    previous: "Failure"
    in_new_session: bool

    @property
    def streak(self) -> int:
        """The number of failures in a row, including this one."""
        return self.previous.streak + 1


class Cause(NamedTuple):
    """What a cause blames, how it is recognised, how long it holds, and what fixes it."""

    # Stored with each failure, so it must never change.
    name: str
    # Lower comes first: in a diagnosis, and among the advisories for one simple command.
    priority: int
    # The kind of dependency that it blames. This is part of stored keys, so it must never change.
    blames: str
    # Tells the agent why the failure would recur. It may use `{name}` and `{streak}`.
    reason: str

    # The dependencies of one simple command, and those that belong to no simple command. Causes
    # may share a function, which is then called once.
    dependencies: "Callable[[SimpleCommand, ParsedAction], Iterable[Dependency]] | None" = None
    action_dependencies: "Callable[[ParsedAction], Iterable[Dependency]] | None" = None

    stage: Stage = "output"
    # Wordings of the error. A pattern's group must capture the dependency's name, which keeps a
    # child process's error from being blamed on the command that started it.
    patterns: tuple[str, ...] = ()
    # Whether a captured name refers to a dependency.
    is_named: Callable[[Dependency, str], bool] = Dependency.has_name
    # The names of more general causes, which are not blamed for a line that this one explains.
    supersedes: tuple[str, ...] = ()
    # Recognises the cause without patterns. Returns the error to store, or None.
    detect: "Callable[[ActionResult], str | None] | None" = None

    # With a workspace, this decides whether the cause still holds.
    probe: probes.Probe | None = None
    # Without a workspace or a probe, these effects invalidate the failure. So does writing the
    # dependency's file.
    invalidated_by: tuple[str, ...] = ()
    # Whether an installation may have fixed a failure. By default any installation may have.
    is_fixed_by_install: "Callable[[Failure, SimpleCommand], bool] | None" = None
    # Whether a command that got past the cause did the job of the command that failed.
    is_fix: Callable[[FixCandidate], bool] = FixCandidate.is_equivalent
    # Given a failure's fix, returns the text of another command with the same fix applied, or "".
    apply_fix: Callable[[str, SimpleCommand], str] | None = None

    # One failure shows how a program behaves, so it is recalled at the start of later sessions.
    is_about_program: bool = False
    # Its failures are recalled, but never hold an action.
    is_only_recalled: bool = False
    # Its failures may be due to how the program was started. See program_lessons.py.
    may_depend_on_how_it_started: bool = False
    # The user may install the dependency unobserved, and a new session's environment may lack it.
    installable: bool = False
    # A command that polls may be waiting for the dependency, so it is neither blamed nor held.
    awaitable: bool = False
    # The error may show that the latest edits were wrong.
    may_show_edits_were_wrong: bool = False
    # Returns the cause to store instead when the failure repeats, or None to keep this one.
    on_repeat: "Callable[[Repeat], Cause | None] | None" = None
    # Whether a failure can be discarded at the start of a turn.
    is_obsolete: "Callable[[Failure, Workspace], bool] | None" = None
    # For a failure imported from a history: whether a probed path that has changed since may have
    # fixed it. By default any such path may have.
    may_be_fixed_by: "Callable[[Failure, Path, Workspace], bool] | None" = None

    @property
    def is_specific(self) -> bool:
        """Whether the output names what is wrong, as opposed to the action merely failing."""
        return self.stage == "output"

    @property
    def is_transient(self) -> bool:
        """Whether any change to the repository may fix it."""
        return self.probe is probes.whole_repository

    def is_invalidated_by(self, effects: set[str], *, can_probe: bool) -> bool:
        """Whether `effects` invalidate its failures now. A probe can decide later instead."""
        if can_probe and self.probe:
            return self.is_transient and bool(effects & {fx.FILES_WRITTEN, fx.EXTERNAL_CHANGE})
        return not effects.isdisjoint(self.invalidated_by)
