"""Take a snapshot before and after an action, and log what the action changed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event, Lock

from remind.agent import events as e
from remind.agent.event_bus import EventBus
from remind.core.errors import RemindError
from remind.core.files import remove_temporary_files
from remind.core.paths import current_branch
from remind.sandbox.snapshots.differences import MAX_DIFF_FILES, short_diff
from remind.sandbox.snapshots.snapshots import Snapshots, Span
from remind.sandbox.snapshots.stamps import MISSING_FILE_STAMP, StatSignature, stamp_of
from remind.sandbox.snapshots.uncopied import Reason, UncopiedChange
from remind.sandbox.snapshots.worktree import ScanInterrupted


class ChangeTracker:
    def __init__(self, snapshots: Snapshots, bus: EventBus, stop: Event) -> None:
        self._snapshots, self._bus, self._stop = snapshots, bus, stop
        self._last_error = ""
        self._has_snapshot = False
        self._trial_lock = Lock()  # Parallel sub-agents have their commands judged at once.

    @contextmanager
    def tracking(self, step: int, file: Path | None) -> Iterator[None]:
        """Log the changes made during the block, to `file` or, if it is None, to any file.

        Setting `stop` ends the wait for the snapshot. The block must then change nothing.
        """
        root, path = self._snapshots.root, ""
        if file:
            file = Path(os.path.realpath(file))
            path = str(file.relative_to(root) if file.is_relative_to(root) else file)
        try:
            before = "" if os.path.isabs(path) else self._take(path, self._stop)
        except ScanInterrupted:
            yield
            return
        start = e.SnapshotTaken(step, before, path, current_branch(root))
        stamp = stamp_of(file) if file else None
        self._bus.emit(start)
        try:
            yield
        finally:
            self._finish(start, stamp, killed=False)

    def can_snapshot(self) -> bool:
        """Try a snapshot of the whole tree. Return whether undo would cover a command now."""
        try:
            with self._trial_lock:
                return bool(self._take("", self._stop))
        except ScanInterrupted:
            return True  # The command will not run, so there is nothing to ask.

    def resume(self) -> None:
        """Log the changes of an action that was running when the previous process was killed."""
        for event in reversed(self._bus.events):
            if isinstance(event, e.SnapshotTaken):
                if event.path:
                    remove_temporary_files((self._snapshots.root / event.path).parent)
                self._finish(event, stamp=None, killed=True)
            if isinstance(event, e.SnapshotTaken | e.FilesChanged | e.ActionFinished):
                return

    def _take(self, path: str, stop: Event | None = None) -> str:
        """Return the id of a new snapshot, or "" after an error."""
        if not (path or self._has_snapshot):  # The first of the whole tree is the slow one.
            self._bus.emit(e.WaitBegan("snapshot"))
        try:
            snapshot = self._snapshots.take(path, stop)
        except RemindError as error:
            snapshot = ""
            if self._last_error != str(error):
                self._last_error = str(error)
                self._bus.emit(e.Warned(f"/undo will not cover this. {error}"))
        self._has_snapshot |= not path
        return snapshot

    def _finish(self, start: e.SnapshotTaken, stamp: StatSignature | None, *, killed: bool) -> None:
        """Log what changed since `start`. `stamp` is that of the edited file at the start."""
        path = start.path
        if stamp == stamp_of(self._snapshots.root / path):
            return
        changed = e.FilesChanged(start.step, "", "", path, start.branch, killed=killed)
        reason: Reason | None = "outside" if os.path.isabs(path) else "no_snapshot"
        if start.snapshot and (after := self._take(path)):
            with suppress(RemindError):  # The first snapshot may have expired or been deleted.
                changed = self._compare(changed, Span(start.snapshot, after, path))
                reason = self._snapshots.why_uncopied(after, path) if path else None
        if reason:
            is_new = stamp == MISSING_FILE_STAMP
            uncopied = UncopiedChange(path, "created" if is_new else "changed", reason)
            changed = replace(changed, uncopied=(uncopied,))
        if changed.after or changed.uncopied:
            self._bus.emit(changed)

    def _compare(self, event: e.FilesChanged, span: Span) -> e.FilesChanged:
        """Return `event` with what changed in `span`. Its snapshots are empty if nothing did."""
        paths, _, uncopied = self._snapshots.compare(span)
        if not (paths or uncopied):
            return event
        # An edit's outcome already has its diff.
        shown = [] if span.path else self._snapshots.differences(span, MAX_DIFF_FILES)
        diff = short_diff(shown, len(paths)) if shown else ""
        return replace(event, before=span.before, after=span.after, uncopied=uncopied, diff=diff)
