"""The transcript widget: a pager that follows new entries and can jump to a step."""

from remind.tui.transcript.pager import Pager, PagerEntry, RowPosition


class TranscriptView(Pager):
    MORE_LABEL = " ↓ ctrl+end "

    def __init__(self) -> None:
        super().__init__(follow=True)
        self._unfolded = False

    def add(self, entry: PagerEntry) -> None:
        entry.unfolded |= self._unfolded
        self.entries.append(entry)
        self.refresh()

    def discard(self, entry: PagerEntry) -> None:
        """Remove an entry. The search starts from the end, where streamed entries are."""
        from_end = next(n for n, each in enumerate(reversed(self.entries), 1) if each is entry)
        del self.entries[-from_end]
        self.refresh()

    def toggle_folds(self) -> None:
        self._unfolded = not self._unfolded
        for entry in self.entries:
            entry.unfolded = self._unfolded
        self.redraw()

    def go_to(self, position: RowPosition | None) -> None:
        if self.marked:
            self.marked = set()
            self.restyle()
        super().go_to(position)

    def go_to_step(self, step: int) -> bool:
        """Scroll to a step and highlight its entries. Return whether the step was found."""
        found = {index: entry for index, entry in enumerate(self.entries) if entry.step == step}
        if found:
            self.go_to(RowPosition(min(found)))
            self.marked = set(found.values())
            self.restyle()
        return bool(found)

    def go_to_next(self, kind: type[PagerEntry], direction: int) -> None:
        """Scroll to the previous (`direction` -1) or next (1) entry of the given type."""
        top = self.top
        starts = [RowPosition(n) for n, entry in enumerate(self.entries) if isinstance(entry, kind)]
        if direction > 0:
            self.go_to(min((start for start in starts if start > top), default=None))
        else:
            self.go_to(max((start for start in starts if start < top), default=RowPosition(0)))
