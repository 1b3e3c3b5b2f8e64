"""The transcript: a pager that keeps to its end while entries arrive."""

from remind.tui.transcript.pager import Pager, PagerEntry, RowPosition


class TranscriptView(Pager):
    BELOW = " ↓ ctrl+end "

    def __init__(self) -> None:
        super().__init__(follow=True)
        self._unfolded = False

    def add(self, entry: PagerEntry) -> None:
        entry.unfolded |= self._unfolded
        self.entries.append(entry)
        self.refresh()

    def drop(self, entry: PagerEntry) -> None:
        """Take out an entry, which is one of the last."""
        behind = next(n for n, each in enumerate(reversed(self.entries), 1) if each is entry)
        del self.entries[-behind]
        self.refresh()

    def toggle_folds(self) -> None:
        self._unfolded = not self._unfolded
        for entry in self.entries:
            entry.unfolded = self._unfolded
        self.redraw()

    def go_to(self, place: RowPosition | None) -> None:
        if self.marked:
            self.marked = set()
            self.restyle()
        super().go_to(place)

    def go_to_step(self, step: int) -> bool:
        """Bring a step into sight, and mark it; say whether there is one."""
        found = {index: entry for index, entry in enumerate(self.entries) if entry.step == step}
        if found:
            self.go_to(RowPosition(min(found)))
            self.marked = set(found.values())
            self.restyle()
        return bool(found)

    def go_to_next(self, kind: type[PagerEntry], direction: int) -> None:
        """Go to the nearest entry of that kind above the top (-1), or below it (1)."""
        top = self.top
        start = top.entry if direction < 0 and top.row else top.entry + direction
        indexes = range(start, len(self.entries) if direction > 0 else -1, direction)
        found = next((index for index in indexes if isinstance(self.entries[index], kind)), None)
        self.go_to(None if found is None and direction > 0 else RowPosition(found or 0))
