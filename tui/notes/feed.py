"""Another agent's steps, and what memory said to them, as the store's activity tells it."""

from textual.content import Content

from remind.core.text import one_line, printable
from remind.memory.activity import ActivityEntry
from remind.tui.notes.virtual_list import VirtualList, hanging_indent
from remind.tui.transcript.rows import MUTED

# What is not an action: its mark, its title and its colour.
ENTRY_STYLES = {
    "user": ("❯ ", "", "$text-primary"),
    "advisory": ("▎ ", "Advisory", "$text-warning"),
    "reminder": ("▎ ", "Reminder", "$text-accent"),
    "fault": ("! ", "", "$text-error"),
}
WAITING = """\
No steps yet

They appear here as soon as an agent uses remind in this repository:

  remind install claude-code
  remind install codex

Any other agent can talk to remind sidecar."""


def action_lines(entry: ActivityEntry, width: int, most: int, unfolded: bool) -> list[Content]:
    ending = entry.ending if entry.ending != "exited" else ""
    result = ending or (f"exit {entry.exit_code}" if entry.exit_code else "")
    colour = "$text-warning" if ending else "$text-error" if result else "$text-success"
    suffix = Content.assemble(
        (f"  {result}" if result else "", colour), (f"  step {entry.step}", MUTED)
    )
    room = max(width - suffix.cell_length, 4)
    mark = Content.styled("● ", colour)
    first, *rest = hanging_indent(
        mark, Content(one_line(entry.text, 2_000)), room, most if unfolded else 2
    )
    lines = [first.truncate(room, pad=True) + suffix, *rest]
    output = printable(entry.detail).strip().expandtabs(4).splitlines()
    keep = max(most - len(lines), 1) if unfolded else 2 if entry.exit_code else 0
    return lines + [Content.styled(f"  │ {line}", MUTED) for line in output[::-1][:keep][::-1]]


class ActivityFeed(VirtualList[ActivityEntry]):
    """It follows the newest entry, unless the cursor has been moved off it."""

    BINDINGS = [("enter,space", "unfold", "output")]

    def __init__(self) -> None:
        super().__init__()
        self.unfolded: set[int] = set()

    def take(self, entries: list[ActivityEntry]) -> None:
        before, selected = self.items, self.selected
        self.items = entries
        if selected in entries and selected != before[-1]:
            moved = entries.index(selected) - self.cursor
            self.cursor, self.top = self.cursor + moved, self.top + moved
            self.refresh()
        else:
            self.select(len(entries))

    def go_to(self, step: int) -> bool:
        found = [index for index, entry in enumerate(self.items) if entry.step == step]
        if found:
            self.select(found[0])
        return bool(found)

    def action_unfold(self) -> None:
        if self.selected:
            self.unfolded ^= {self.selected.id}
            self.select(self.cursor)

    def heading(self, index: int, width: int) -> list[Content]:
        kinds = {self.items[index].kind, self.items[index - 1].kind}
        return [Content()] if index and kinds != {"action"} else []

    def draw(self, index: int, width: int) -> list[Content]:
        entry, most = self.items[index], max(self.size.height - 2, 3)
        unfolded = entry.id in self.unfolded
        if entry.kind == "action":
            return action_lines(entry, width, most, unfolded)
        sign, title, colour = ENTRY_STYLES[entry.kind]
        mark = Content.styled(sign, colour)
        text = Content.styled(printable(entry.text).strip(), "bold" * (entry.kind == "user"))
        if not title:
            return hanging_indent(mark, text, width, most if unfolded else 4)
        about = f"  {one_line(entry.detail, 200)}"
        head = Content.assemble((title, f"bold {colour}"), (about, MUTED))
        return [
            mark + line for line in (head, *hanging_indent(Content(), text, width - 2, most - 1))
        ]

    def blank(self, width: int) -> list[Content]:
        title, _, rest = WAITING.partition("\n")
        text = Content.assemble("\n", (title, "bold"), (f"\n{rest}", MUTED))
        return text.highlight_regex(r"remind (install \S+|sidecar)", style="$text-accent").wrap(
            width
        )
