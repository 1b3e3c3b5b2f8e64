"""How the notes look: grouped by kind, each with its marks, and lit for a moment on a change."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from textual.content import Content

from remind.core.text import ago, one_line
from remind.memory.note import Author, Kind, Note
from remind.tui.notes.virtual_list import VirtualList, hanging_indent
from remind.tui.transcript.rows import MUTED


class KindStyle(NamedTuple):
    heading: str
    mark: str
    colour: str


KINDS: dict[Kind, KindStyle] = {
    "requirement": KindStyle("REQUIREMENTS", "◆", "$text-primary"),
    "preference": KindStyle("PREFERENCES", "◇", "$text-primary"),
    "todo": KindStyle("TO DO", "☐", "$text-warning"),
    "environment": KindStyle("ENVIRONMENT", "▪", "$text-secondary"),
    "fact": KindStyle("FACTS", "▪", "$text-secondary"),
    "fix": KindStyle("FIXES", "✓", "$text-success"),
    "failure": KindStyle("FAILURES", "✗", "$text-error"),
}
RANK = {kind: rank for rank, kind in enumerate(KINDS)}
AUTHORS: dict[Author, str] = {"user": "you", "team": "team", "memory": "memory", "gate": "gate"}
HIGHLIGHT_SECONDS = 2.5
LONGEST = 5_000  # More characters than any pane has room for.
WELCOME: tuple[tuple[Kind, str], ...] = (
    ("requirement", "what you asked for"),
    ("todo", "what is left to do"),
    ("fact", "how this project works"),
    ("failure", "what failed, and its fix"),
)


def in_order(note: Note) -> tuple[int, bool, float]:
    """To-dos read as a plan, first to last. Elsewhere the newest leads, so that it is in view."""
    return RANK[note.kind], not note.pinned, note.created * (1 if note.kind == "todo" else -1)


def sort_notes(notes: Iterable[Note]) -> dict[str, Note]:
    return {note.id: note for note in sorted(notes, key=in_order)}


def marks(note: Note) -> list[tuple[str, str]]:
    """The words that qualify a note, each with its style."""
    table = (
        (note.pinned, "pinned", "$text-accent"),
        (note.muted, "muted", MUTED),
        (note.stale, "stale", "$text-warning"),
        (note.unverified, "unverified", "$text-warning"),
        (note.status != "open", note.status, MUTED),
        (note.scope == "task", "task", MUTED),
    )
    return [(word, style) for applies, word, style in table if applies]


def searchable(note: Note) -> str:
    """All that a filter can match: what the note says, and the words shown with it."""
    said = (note.text, note.fix, note.on_command, note.on_path, note.kind, AUTHORS[note.author])
    return " ".join((*said, *(word for word, _ in marks(note)))).casefold()


def dotted(parts: list[tuple[str, str]], width: int) -> list[Content]:
    """Indented lines of parts between dots; a part is never split across two."""
    lines: list[Content] = []
    for text, style in parts:
        if lines and lines[-1].cell_length + 3 + len(text) <= width:
            lines[-1] = Content.assemble(lines[-1], (" · ", MUTED), (text, style))
        else:
            lines.append(Content.assemble("  ", (text, style)))
    return lines


def note_lines(note: Note, width: int, most: int) -> list[Content]:
    look = KINDS[note.kind]
    quiet = note.muted or note.status != "open"
    mark = "☑" if note.status == "done" else look.mark
    style = f"{MUTED} strike" if note.status != "open" else MUTED if quiet else ""
    text = Content.styled(one_line(note.text, LONGEST), style)
    if not quiet:
        text = text.highlight_regex(r"`[^`]+`", style="$text-secondary")
    lines = hanging_indent(
        Content.styled(f"{mark} ", MUTED if quiet else look.colour), text, width, most
    )
    for label, detail, colour in (
        ("→ ", "" if note.kind == "fix" and note.fix in note.text else note.fix, "$text-success"),
        ("on $ ", note.on_command, "$text-accent"),
        ("on ", note.on_path, "$text-accent"),
    ):
        if detail:
            shown = Content.styled(one_line(detail, LONGEST), MUTED if quiet else colour)
            lines += hanging_indent(Content.styled(f"  {label}", MUTED), shown, width, most)
    record = (
        (note.warned, "warned", "$text-warning"),
        (note.heeded, "heeded", "$text-success"),
        (note.wrong, "wrong", "$text-error"),
    )
    lines += dotted([(f"{word} {count}×", style) for count, word, style in record if count], width)
    source = [
        AUTHORS[note.author],
        ago(note.created).removesuffix(" ago").removeprefix("just "),
        *([f"step {note.step}"] if note.step else []),
    ]
    words = [(word, style) for word, style in marks(note) if word != "done"]  # Its tick says so.
    return lines + dotted([(part, MUTED) for part in source] + words, width)


class NoteList(VirtualList[Note]):
    def __init__(self) -> None:
        super().__init__()
        self.wanted = ""  # The filter.
        self.highlighted: set[str] = set()
        self.known: dict[str, Note] | None = None  # By id, in order; None until first read.
        self._counts: Counter[Kind] = Counter()

    def put(self, id: str, note: Note | None) -> None:
        """Show one note as it is now, with the cursor on it. None means that it is gone."""
        notes = dict(self.known or {})
        if note:
            notes[id] = note
        else:
            notes.pop(id, None)
        self.take(sort_notes(notes.values()), {id} if note else set())
        if note:
            self.select(next((i for i, n in enumerate(self.items) if n is note), self.cursor))

    def take(self, notes: dict[str, Note], highlighted: set[str]) -> None:
        """Show these notes, which are `arranged`, and light up some of them."""
        self.known = notes
        self.apply_filter(self.wanted)
        if not highlighted:
            return
        self.highlighted |= highlighted
        self.set_timer(HIGHLIGHT_SECONDS, lambda: self._dim(highlighted))
        changed = next(
            (index for index, note in enumerate(self.items) if note.id in highlighted), None
        )
        if changed is not None and self.parent and not self.parent.has_pseudo_class("focus-within"):
            self.reveal(changed)  # Nobody is working here, so the view follows the news.

    def apply_filter(self, wanted: str) -> None:
        """Show the notes that have all these words. The cursor and the view stay on their notes."""
        self.wanted, before = wanted, self.items
        notes = list((self.known or {}).values())
        if words := wanted.casefold().split():
            notes = [note for note in notes if all(map(searchable(note).__contains__, words))]
        self.items = notes
        self._counts = Counter(note.kind for note in notes)
        places = {note.id: index for index, note in enumerate(notes)}

        def follow(index: int) -> int:
            kept = (places[note.id] for note in before[index:] if note.id in places)
            return next(kept, max(len(notes) - 1, 0) if before else 0)

        self.cursor, self.top = follow(self.cursor), follow(self.top) if self.top > 0 else 0
        self.refresh()
        self.post_message(self.Moved())

    def _dim(self, ids: set[str]) -> None:
        self.highlighted -= ids
        self.refresh()

    def background(self, index: int) -> str:
        return (
            "on $accent 20%"
            if self.items[index].id in self.highlighted
            else super().background(index)
        )

    def draw(self, index: int, width: int) -> list[Content]:
        whole = index == self.cursor and self.has_focus
        return note_lines(self.items[index], width, max(self.size.height - 6, 3) if whole else 3)

    def heading(self, index: int, width: int) -> list[Content]:
        kind = self.items[index].kind
        if index and self.items[index - 1].kind == kind:
            return []
        look, count = KINDS[kind], f" {self._counts[kind]:,}"
        rule = "─" * (width - len(look.heading) - len(count) - 1)
        title = Content.assemble(
            (look.heading, f"bold {look.colour}"), (f" {rule}", "$foreground 15%"), (count, MUTED)
        )
        return [Content(), title] if index else [title]

    def blank(self, width: int) -> list[Content]:
        if self.known is None:
            return []
        if self.known:
            return [
                Content(),
                *Content.styled("No note matches. Esc shows all.", MUTED).wrap(width),
            ]
        lines = [Content(), Content.styled("Nothing remembered yet", "bold"), Content()]
        lines += [
            *Content.styled("As the agent works, this pane keeps", MUTED).wrap(width),
            Content(),
        ]
        for kind, text in WELCOME:
            mark = Content.styled(f"{KINDS[kind].mark} ", KINDS[kind].colour)
            lines += hanging_indent(mark, Content(text), width, 3)
        key = "n" if self.has_focus else "ctrl+n, n"
        invitation = Content.assemble((key, "bold $text-accent"), (" writes your own.", MUTED))
        return [*lines, Content(), *invitation.wrap(width)]
