"""The feed in `remind watch`: another agent's steps, with their advisories and reminders."""

from textual.content import Content

from remind.core.text import one_line, printable
from remind.memory.activity import ActivityEntry
from remind.tui.notes.virtual_list import VirtualList, hanging_indent
from remind.tui.transcript.rows import MUTED

# The symbol, title and colour of each kind of entry other than an action.
ENTRY_STYLES = {
    "user": ("❯ ", "", "$text-primary"),
    "advisory": ("▎ ", "Advisory", "$text-warning"),
    "reminder": ("▎ ", "Reminder", "$text-accent"),
    "fault": ("! ", "", "$text-error"),
}
FOLDED_LINES = 2
EMPTY_TEXT = """\
No steps yet

Steps appear here as soon as an agent uses remind in this repository:

  remind install claude-code
  remind install codex

Any other agent can use remind sidecar."""


def action_status(entry: ActivityEntry) -> tuple[str, str]:
    """Return the status text (empty for a success) and its colour."""
    if entry.ending and entry.ending != "exited":
        return entry.ending, "$text-warning"
    if entry.exit_code:
        return f"exit {entry.exit_code}", "$text-error"
    return "", "$text-success"


def action_lines(entry: ActivityEntry, width: int, max_lines: int, unfolded: bool) -> list[Content]:
    """Render an action, followed by the end of its output if it failed or is unfolded."""
    status, colour = action_status(entry)
    suffix = Content.assemble(
        (f"  {status}" if status else "", colour), (f"  step {entry.step}", MUTED)
    )
    room = max(width - suffix.cell_length, 4)
    mark, text = Content.styled("● ", colour), Content(one_line(entry.text, 2_000))
    first, *rest = hanging_indent(mark, text, room, max_lines if unfolded else FOLDED_LINES)
    lines = [first.truncate(room, pad=True) + suffix, *rest]
    if not unfolded and not entry.exit_code:
        return lines
    keep = max(max_lines - len(lines), 1) if unfolded else FOLDED_LINES
    output = printable(entry.detail).strip().expandtabs(4).splitlines()
    return lines + [Content.styled(f"  │ {line}", MUTED) for line in output[-keep:]]


class ActivityFeed(VirtualList[ActivityEntry]):
    """A list of activity entries that follows the newest, unless the user has moved the cursor."""

    BINDINGS = [("enter,space", "unfold", "output")]

    def __init__(self) -> None:
        super().__init__()
        self.unfolded: set[int] = set()

    def show(self, entries: list[ActivityEntry]) -> None:
        """Replace the entries. The cursor stays on its entry, unless that was the newest."""
        before, selected = self.items, self.selected
        self.items = entries
        if selected in entries and selected != before[-1]:
            moved = entries.index(selected) - self.cursor
            self.cursor, self.top = self.cursor + moved, self.top + moved
            self.refresh()
        else:
            self.select(len(entries))

    def go_to(self, step: int) -> bool:
        """Select the first entry of a step, and return whether there is one."""
        found = [index for index, entry in enumerate(self.items) if entry.step == step]
        if found:
            self.select(found[0])
        return bool(found)

    def action_unfold(self) -> None:
        if self.selected:
            self.unfolded ^= {self.selected.id}  # Toggles membership.
            self.select(self.cursor)

    def heading(self, index: int, width: int) -> list[Content]:
        """Put a blank line between entries, except between two actions."""
        kinds = {self.items[index].kind, self.items[index - 1].kind}
        return [Content()] if index and kinds != {"action"} else []

    def item_lines(self, index: int, width: int) -> list[Content]:
        entry, max_lines = self.items[index], max(self.size.height - 2, 3)
        unfolded = entry.id in self.unfolded
        if entry.kind == "action":
            return action_lines(entry, width, max_lines, unfolded)
        sign, title, colour = ENTRY_STYLES[entry.kind]
        mark = Content.styled(sign, colour)
        text = Content.styled(printable(entry.text).strip(), "bold" if entry.kind == "user" else "")
        if not title:
            return hanging_indent(mark, text, width, max_lines if unfolded else 4)
        detail = f"  {one_line(entry.detail, 200)}"
        head = Content.assemble((title, f"bold {colour}"), (detail, MUTED))
        body = hanging_indent(Content(), text, width - 2, max_lines - 1)
        return [mark + line for line in (head, *body)]

    def empty_lines(self, width: int) -> list[Content]:
        title, _, rest = EMPTY_TEXT.partition("\n")
        text = Content.assemble("\n", (title, "bold"), (f"\n{rest}", MUTED))
        text = text.highlight_regex(r"remind (install \S+|sidecar)", style="$text-accent")
        return text.wrap(width)
