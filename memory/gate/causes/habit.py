"""An action keeps failing in the same way although the repository changes."""

from remind.bash import effects as fx
from remind.memory.gate import probes
from remind.memory.gate.cause import Cause, Repeat
from remind.memory.gate.dependencies import WHOLE_ACTION, script_of
from remind.memory.gate.fix_candidate import FixCandidate


def persists_despite_changes(repeat: Repeat) -> bool:
    """Return whether something changed between the previous failure and this one."""
    main = repeat.action.main_command
    # Within one session, a script that is rerun after each edit is being used as a test.
    runs_script = main is not None and bool(script_of(main))
    followed_an_edit = not repeat.previous.live and not runs_script
    return repeat.previous.cause == HABIT.name or repeat.in_new_session or followed_an_edit


# This is never detected directly: another cause's `on_repeat` returns it.
HABIT = Cause(
    name="habit",
    priority=1010,
    blames=WHOLE_ACTION,
    reason="It has failed this way {streak} times running, despite changes.",
    stage="fallback",
    probe=probes.named_files,
    invalidated_by=(fx.PACKAGES_INSTALLED,),
    is_fix=FixCandidate.reruns_whole_command,
    may_depend_on_how_it_started=True,
)
CAUSES = [HABIT]
