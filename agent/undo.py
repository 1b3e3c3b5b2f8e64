"""Track the agent's changes to the working tree, and undo or redo them one step at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from remind.agent.event_bus import EventBus
from remind.agent.events import FilesChanged, Redone, Undone, WaitBegan, Warned
from remind.core.errors import RemindError
from remind.sandbox.snapshots.snapshots import Snapshots
from remind.sandbox.snapshots.stamps import stamp_of


class Undo:
    def __init__(self, snapshots: Snapshots, bus: EventBus) -> None:
        self._snapshots = snapshots
        self._bus = bus
        self._last_error = ""
        self._has_snapshot = False
        self._untracked_edit: Path | None = None  # The last edited file, if no snapshot has it.

    @contextmanager
    def tracking(self, step: int, path: Path | None) -> Iterator[None]:
        """Record the changes made during the block, to `path` or, if it is None, to any file."""
        paths = [path] if path else None
        before = self._take_snapshot(paths)
        stamp = path and stamp_of(str(path))
        yield
        if (
            before
            and (after := self._take_snapshot(paths))
            and self._snapshots.changed(before, after)
        ):
            self._untracked_edit = None
            self._bus.emit(FilesChanged(step, before, after))
        elif path and stamp != stamp_of(str(path)):
            self._untracked_edit = path

    def diff(self) -> str:
        """Return the agent's changes that are not undone, without the user's own changes."""
        spans: list[tuple[str, str]] = []
        for change in (change for step in self._stacks()[0] for change in step):
            joins = spans and spans[-1][1] == change.before
            spans.append((spans.pop()[0] if joins else change.before, change.after))
        return "".join(self._snapshots.diff(*span) for span in spans)

    def undo(self, reason: str) -> Undone:
        if path := self._untracked_edit:
            self._untracked_edit = None
            raise RemindError(
                f"The last edit cannot be undone: {path} is ignored by git, very large or outside "
                "the repository. Undo again to revert the change before it."
            )
        if not (applied := self._stacks()[0]):
            raise RemindError("There is nothing to undo.")
        step = applied[-1]
        paths = self._revert([(change.before, change.after) for change in reversed(step)])
        self._bus.emit(event := Undone(step[0].step, paths, reason))
        return event

    def redo(self) -> Redone:
        if not (undone := self._stacks()[1]):
            raise RemindError("There is nothing to redo.")
        step = undone[-1]
        paths = self._revert([(change.after, change.before) for change in step])
        self._bus.emit(event := Redone(step[0].step, paths))
        return event

    def close(self) -> None:
        self._snapshots.close()

    def _take_snapshot(self, paths: list[Path] | None) -> str | None:
        if not self._has_snapshot:  # The first snapshot copies the whole tree.
            self._has_snapshot = True
            self._bus.emit(WaitBegan("snapshot"))
        try:
            return self._snapshots.take(paths)
        except RemindError as error:
            if self._last_error != str(error):
                self._last_error = str(error)
                self._bus.emit(Warned(f"/undo will not cover this. {error}"))
            return None

    def _stacks(self) -> tuple[list[list[FilesChanged]], list[list[FilesChanged]]]:
        """Return the steps that can be undone, and those that can be redone."""
        applied: list[list[FilesChanged]] = []
        undone: list[list[FilesChanged]] = []
        for event in self._bus.events:
            match event:
                case FilesChanged() if applied and applied[-1][0].step == event.step:
                    applied[-1].append(event)
                case FilesChanged():
                    applied.append([event])
                    undone.clear()
                case Undone() if applied:
                    undone.append(applied.pop())
                case Redone() if undone:
                    applied.append(undone.pop())
        return applied, undone

    def _revert(self, spans: list[tuple[str, str]]) -> tuple[str, ...]:
        """Revert the changes between each pair of snapshots, all or none. Return the paths."""
        paths: set[str] = set()
        for done, span in enumerate(spans):
            try:
                paths.update(self._snapshots.revert(*span))
            except RemindError:
                for before, after in reversed(spans[:done]):
                    self._snapshots.revert(after, before)
                raise
        return tuple(sorted(paths))
