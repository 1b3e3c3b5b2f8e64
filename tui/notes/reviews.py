"""The memory agent's reviews: what each read, what it wrote, what it cost and what came of it."""

import json
from collections.abc import Iterator

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from remind.core.text import plural, printable
from remind.memory.events import ReminderStatus, Reviewed
from remind.models import Usage
from remind.tui.notes.memory_status import REMINDER_LABELS, step_label
from remind.tui.notes.virtual_list import VirtualList
from remind.tui.transcript.rows import MUTED

CHANGES = {
    "add": ("+", "$text-success"),
    "revise": ("~", "$text-warning"),
    "drop": ("-", "$text-error"),
}


def verdict(review: Reviewed, fate: ReminderStatus | None) -> tuple[str, str]:
    if review.fault:
        return "failed", "$text-error"
    if not review.reminder:
        return "silent", "$text-success"
    if fate in (None, "delivered"):
        return "reminded" if fate else "waiting", "$text-warning"
    return "dropped", MUTED


def changes(review: Reviewed) -> Iterator[tuple[str, object]]:
    """What it asked for. A model wrote this, so any part may have any shape."""
    for verb in CHANGES:
        entries = review.output.get(verb) or []
        for entry in entries if isinstance(entries, list) else [entries]:
            yield verb, entry


def change_line(verb: str, entry: object) -> Content:
    sign, colour = CHANGES[verb]
    fields = dict(entry) if isinstance(entry, dict) else {"id": entry}
    label = f"{fields.pop('kind')}" if "kind" in fields else f"note {fields.pop('id', '')}"
    text = fields.pop("text", "")
    rest = ", ".join(f"{name} {json.dumps(v, ensure_ascii=False)}" for name, v in fields.items())
    return Content.assemble(
        (printable(f"{sign} {label} "), colour),
        printable(f"{text}  " if text else ""),
        (printable(rest), MUTED),
    )


def report(review: Reviewed, fate: ReminderStatus | None) -> Content:
    usage = review.usage
    cost = f"${usage.cost:.4f}" if usage.cost is not None else "price unknown"
    tokens = f"{usage.tokens - usage.output:,} tokens in ({usage.cache_read:,} cached)"
    bill = f"{cost} · {review.seconds:.1f} s\n{tokens}, {usage.output:,} out"
    parts = [Content.styled(bill, MUTED)]

    def section(title: str, note: str, *lines: Content) -> None:
        heading = Content.assemble((title, "bold $text-primary"), (f"  {note}", MUTED))
        parts.extend((Content(), heading, *lines))

    if review.fault:
        section("FAULT", "", Content.styled(printable(review.fault), "$text-error"))
    elif review.reminder:
        said = Content.styled(printable(review.reminder), "$text-warning")
        section("REMINDER", REMINDER_LABELS[fate] if fate else "not delivered yet", said)
    else:
        section("REMINDER", "none: it stayed silent")
    lines = [change_line(*change) for change in changes(review)]
    section("NOTES", f"{plural(len(lines), 'change')} asked for" if lines else "no change", *lines)
    section("INPUT", plural(len(review.input), "character"), Content(printable(review.input)))
    if review.output:
        output = json.dumps(review.output, indent=2, ensure_ascii=False)
        section("OUTPUT", "as the model wrote it", Content(printable(output)))
    return Content("\n").join(parts)


class ReviewList(VirtualList[Reviewed]):
    def __init__(
        self, reviews: list[Reviewed], reminder_statuses: dict[int, ReminderStatus]
    ) -> None:
        super().__init__()
        self.items, self.reminder_statuses = reviews[::-1], reminder_statuses

    def background(self, index: int) -> str:
        return "on $primary 18%" if index == self.cursor else ""

    def draw(self, index: int, width: int) -> list[Content]:
        review = self.items[index]
        word, colour = verdict(review, self.reminder_statuses.get(review.review))
        count = len(list(changes(review)))
        step = f"{step_label(review.step).removeprefix('the '):<9}"
        notes = f" ±{count}" if count else ""
        return [Content.assemble(("● ", colour), step, (f"{word:<8}", colour), (notes, MUTED))]


class ReviewsScreen(Screen[None]):
    DEFAULT_CSS = """
    ReviewsScreen {
        ReviewList, VerticalScroll {
            height: 1fr; border: round $border-blurred;
            border-title-color: $text-muted; border-subtitle-color: $text-muted;
            &:focus { border: round $border; border-title-color: $text-primary; }
        }
        ReviewList { width: 28; max-width: 45%; }
        VerticalScroll { width: 1fr; padding: 0 1; scrollbar-size-vertical: 1; }
    }
    """
    AUTO_FOCUS = "ReviewList"
    BINDINGS = [
        Binding("escape,q", "close", "back"),
        Binding("tab,enter,left,right", "app.focus_next", "list or text"),
    ]

    def __init__(
        self, reviews: list[Reviewed], reminder_statuses: dict[int, ReminderStatus]
    ) -> None:
        super().__init__()
        self.list = ReviewList(reviews, reminder_statuses)
        self.list.border_title = "reviews"
        if reviews:
            spend = sum((review.usage for review in reviews), Usage())
            self.list.border_subtitle = Content(f"{len(reviews):,} · {spend}")

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self.list
            with VerticalScroll():
                nothing = "No reviews yet. The memory agent makes one after each step."
                yield Static(Content.styled(nothing, MUTED), id="report")
        yield Footer()

    def on_mount(self) -> None:
        self.list.select(0)

    def action_close(self) -> None:
        if self.is_active:  # A second key may arrive after it has closed.
            self.dismiss()

    def on_virtual_list_moved(self) -> None:
        if review := self.list.selected:
            self.query_one("#report", Static).update(
                report(review, self.list.reminder_statuses.get(review.review))
            )
            page = self.query_one(VerticalScroll)
            page.border_title = f"review of {step_label(review.step)}"
            page.scroll_home(animate=False)
