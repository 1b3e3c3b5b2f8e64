"""The list of notes: grouped by kind, with labels, and highlighted briefly after a change."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from textual.content import Content

from remind.core.text import ago, one_line
from remind.memory import moments
from remind.memory.note import Note, NoteAuthor, NoteKind
from remind.tui.notes.virtual_list import VirtualList, hanging_indent
from remind.tui.transcript.rows import MUTED


class KindStyle(NamedTuple):
    heading: str
    mark: str
    colour: str


KIND_STYLES: dict[NoteKind, KindStyle] = {
    "requirement": KindStyle("REQUIREMENTS", "◆", "$text-primary"),
    "preference": KindStyle("PREFERENCES", "◇", "$text-primary"),
    "todo": KindStyle("TO DO", "☐", "$text-warning"),
    "environment": KindStyle("ENVIRONMENT", "▪", "$text-secondary"),
    "fact": KindStyle("FACTS", "▪", "$text-secondary"),
    "fix": KindStyle("FIXES", "✓", "$text-success"),
    "failure": KindStyle("FAILURES", "✗", "$text-error"),
}
KIND_ORDER = {kind: rank for rank, kind in enumerate(KIND_STYLES)}
AUTHOR_LABELS: dict[NoteAuthor, str] = {
    "user": "you",
    "team": "team",
    "memory": "memory",
    "gate": "gate",
    "agent": "agent",
}
STATUS_MARKS = {"doing": "◐", "done": "☑"}
HIGHLIGHT_SECONDS = 2.5
MAX_CHARACTERS = 5_000  # More characters than any pane has room for.
EMPTY_LEGEND: tuple[tuple[NoteKind, str], ...] = (
    ("requirement", "what you asked for"),
    ("todo", "what is left to do"),
    ("fact", "how this project works"),
    ("failure", "what failed, and its fix"),
)


def sort_key(note: Note) -> tuple[int, bool, bool, float]:
    """Order by kind, with pinned notes first and superseded notes last.

    To-dos go oldest first, like a plan; the rest newest first.
    """
    by_time = note.created if note.kind == "todo" else -note.created
    return KIND_ORDER[note.kind], not note.pinned, note.status == "superseded", by_time


def sort_notes(notes: Iterable[Note]) -> dict[str, Note]:
    """Return the notes by id, in display order."""
    return {note.id: note for note in sorted(notes, key=sort_key)}


def labels(note: Note) -> list[tuple[str, str]]:
    """Return the labels that apply to a note, such as "pinned", each with its style."""
    table = (
        (note.pinned, "pinned", "$text-accent"),
        (note.auto_accept, "auto-accepted", MUTED),
        (note.muted, "muted", MUTED),
        (note.stale, "stale", "$text-warning"),
        (note.unverified, "unverified", "$text-warning"),
        (note.status != "open", note.status, MUTED),
        (note.scope == "task", "task", MUTED),
        (note.scope == "user", "all repos", "$text-accent"),
    )
    return [(word, style) for applies, word, style in table if applies]


def search_text(note: Note) -> str:
    """Return the text that the filter searches: the note's fields and its labels."""
    fields = (
        note.text,
        note.fix,
        note.on_command,
        note.on_path,
        note.unless_changed,
        note.unless_ran,
        note.kind,
        AUTHOR_LABELS[note.author],
    )
    return " ".join((*fields, *(word for word, _ in labels(note)))).casefold()


def join_with_dots(parts: list[tuple[str, str]], width: int) -> list[Content]:
    """Join styled parts with dots into indented lines, wrapping only between parts."""
    lines: list[Content] = []
    for text, style in parts:
        if lines and lines[-1].cell_length + 3 + len(text) <= width:
            lines[-1] = Content.assemble(lines[-1], (" · ", MUTED), (text, style))
        else:
            lines.append(Content.assemble("  ", (text, style)))
    return lines


def note_lines(note: Note, width: int, max_lines: int) -> list[Content]:
    """Render a note: its text and fix, when it speaks, its counters, its author and labels."""
    kind_style = KIND_STYLES[note.kind]
    inactive = note.muted or not note.is_open
    mark = STATUS_MARKS.get(note.status, kind_style.mark)
    style = MUTED if inactive else ""
    if not note.is_open:
        style += " strike"
    text = Content.styled(one_line(note.text, MAX_CHARACTERS), style)
    if not inactive:
        text = text.highlight_regex(r"`[^`]+`", style="$text-secondary")
    lines = hanging_indent(
        Content.styled(f"{mark} ", MUTED if inactive else kind_style.colour), text, width, max_lines
    )
    text_includes_fix = note.kind == "fix" and note.fix in note.text
    # The usual moments share the last line. A trigger or a condition gets a line of its own.
    when = moments.phrases(note)
    stands_out = note.has_trigger or note.has_condition
    for label, detail, colour in (
        ("→ ", "" if text_includes_fix else note.fix, "$text-success"),
        *(("", phrase, "$text-accent") for phrase in when if stands_out),
    ):
        if detail:
            shown = Content.styled(one_line(detail, MAX_CHARACTERS), MUTED if inactive else colour)
            lines += hanging_indent(Content.styled(f"  {label}", MUTED), shown, width, max_lines)
    counters = (
        (note.warned, "warned", "$text-warning"),
        (note.heeded, "heeded", "$text-success"),
        (note.wrong, "wrong", "$text-error"),
    )
    lines += join_with_dots(
        [(f"{word} {count}×", style) for count, word, style in counters if count], width
    )
    source = [
        AUTHOR_LABELS[note.author],
        ago(note.created).removesuffix(" ago").removeprefix("just "),
        *([f"step {note.step}"] if note.step else []),
        *(one_line(phrase, max(width - 2, 8)) for phrase in when if not (stands_out or inactive)),
    ]
    # The check box already shows "done".
    words = [(word, style) for word, style in labels(note) if word != "done"]
    return lines + join_with_dots([(part, MUTED) for part in source] + words, width)


class NoteList(VirtualList[Note]):
    def __init__(self) -> None:
        super().__init__()
        self.filter_text = ""  # The text of the filter.
        self.highlighted: set[str] = set()
        self.all_notes: dict[str, Note] | None = None  # By id, in display order; None until loaded.
        self._counts: Counter[NoteKind] = Counter()

    def put(self, id: str, note: Note | None) -> None:
        """Add or update one note and select it, or remove it if `note` is None."""
        notes = dict(self.all_notes or {})
        if note:
            notes[id] = note
        else:
            notes.pop(id, None)
        self.show(sort_notes(notes.values()), {id} if note else set())
        if note:
            self.select(next((i for i, n in enumerate(self.items) if n is note), self.cursor))

    def show(self, notes: dict[str, Note], highlighted: set[str]) -> None:
        """Replace the notes, which come from `sort_notes`, and highlight the given ids."""
        self.all_notes = notes
        self.apply_filter(self.filter_text)
        if not highlighted:
            return
        self.highlighted |= highlighted
        self.set_timer(HIGHLIGHT_SECONDS, lambda: self._clear_highlight(highlighted))
        changed = next(
            (index for index, note in enumerate(self.items) if note.id in highlighted), None
        )
        pane_has_focus = self.parent and self.parent.has_pseudo_class("focus-within")
        if changed is not None and not pane_has_focus:
            self.reveal(changed)  # The user is not in the pane, so scroll to the change.

    def apply_filter(self, filter_text: str) -> None:
        """Show the notes that match every word.

        The cursor and scroll position follow their notes.
        """
        self.filter_text, before = filter_text, self.items
        notes = list((self.all_notes or {}).values())
        if words := filter_text.casefold().split():
            notes = [note for note in notes if all(map(search_text(note).__contains__, words))]
        self.items = notes
        self._counts = Counter(note.kind for note in notes)
        indexes = {note.id: index for index, note in enumerate(notes)}

        def new_index(index: int) -> int:
            """Return where the note at `index` is now, or else the next note that remains."""
            kept = (indexes[note.id] for note in before[index:] if note.id in indexes)
            last = max(len(notes) - 1, 0)
            return next(kept, last if before else 0)

        self.cursor = new_index(self.cursor)
        self.top = new_index(self.top) if self.top > 0 else 0
        self.refresh()
        self.post_message(self.Moved())

    def _clear_highlight(self, ids: set[str]) -> None:
        self.highlighted -= ids
        self.refresh()

    def background(self, index: int) -> str:
        return (
            "on $accent 20%"
            if self.items[index].id in self.highlighted
            else super().background(index)
        )

    def item_lines(self, index: int, width: int) -> list[Content]:
        expanded = index == self.cursor and self.has_focus
        return note_lines(self.items[index], width, max(self.size.height - 6, 3) if expanded else 3)

    def heading(self, index: int, width: int) -> list[Content]:
        kind = self.items[index].kind
        if index and self.items[index - 1].kind == kind:
            return []
        kind_style, count = KIND_STYLES[kind], f" {self._counts[kind]:,}"
        rule = "─" * (width - len(kind_style.heading) - len(count) - 1)
        title = Content.assemble(
            (kind_style.heading, f"bold {kind_style.colour}"),
            (f" {rule}", "$foreground 15%"),
            (count, MUTED),
        )
        return [Content(), title] if index else [title]

    def empty_lines(self, width: int) -> list[Content]:
        if self.all_notes is None:
            return []
        if self.all_notes:
            return [
                Content(),
                *Content.styled("No note matches. Esc clears the filter.", MUTED).wrap(width),
            ]
        lines = [Content(), Content.styled("Nothing remembered yet", "bold"), Content()]
        lines += [
            *Content.styled("As the agent works, this pane keeps", MUTED).wrap(width),
            Content(),
        ]
        for kind, text in EMPTY_LEGEND:
            mark = Content.styled(f"{KIND_STYLES[kind].mark} ", KIND_STYLES[kind].colour)
            lines += hanging_indent(mark, Content(text), width, 3)
        key = "n" if self.has_focus else "ctrl+n, n"
        hint = Content.assemble((key, "bold $text-accent"), (" adds a note.", MUTED))
        return [*lines, Content(), *hint.wrap(width)]
