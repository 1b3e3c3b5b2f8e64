"""The screen that lists the memory agent's reviews, with the input, output and cost of each."""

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

CHANGE_STYLES = {
    "add": ("+", "$text-success"),
    "revise": ("~", "$text-warning"),
    "drop": ("-", "$text-error"),
}


def review_label(review: Reviewed, status: ReminderStatus | None) -> tuple[str, str]:
    """Return one word for the review's result, and its colour. `status` is its reminder's."""
    if review.error:
        return "failed", "$text-error"
    if not review.reminder:
        return "silent", "$text-success"
    if status is None:
        return "waiting", "$text-warning"
    if status == "delivered":
        return "reminded", "$text-warning"
    return "dropped", MUTED


def requested_changes(review: Reviewed) -> Iterator[tuple[str, object]]:
    """Yield each note change with its verb. This is unvalidated model output, of any shape."""
    for verb in CHANGE_STYLES:
        entries = review.output.get(verb) or []
        for entry in entries if isinstance(entries, list) else [entries]:
            yield verb, entry


def change_line(verb: str, entry: object) -> Content:
    sign, colour = CHANGE_STYLES[verb]
    fields = dict(entry) if isinstance(entry, dict) else {"id": entry}
    label = f"{fields.pop('kind')}" if "kind" in fields else f"note {fields.pop('id', '')}"
    text = fields.pop("text", "")
    rest = ", ".join(f"{name} {json.dumps(v, ensure_ascii=False)}" for name, v in fields.items())
    return Content.assemble(
        (printable(f"{sign} {label} "), colour),
        printable(f"{text}  " if text else ""),
        (printable(rest), MUTED),
    )


def review_details(review: Reviewed, status: ReminderStatus | None) -> Content:
    usage = review.usage
    cost = f"${usage.cost:.4f}" if usage.cost is not None else "price unknown"
    tokens = f"{usage.tokens - usage.output:,} tokens in ({usage.cache_read:,} cached)"
    summary = f"{cost} · {review.seconds:.1f} s\n{tokens}, {usage.output:,} out"
    parts = [Content.styled(summary, MUTED)]

    def section(title: str, *lines: Content, subtitle: str = "") -> None:
        heading = Content.assemble((title, "bold $text-primary"), (f"  {subtitle}", MUTED))
        parts.extend((Content(), heading, *lines))

    if review.error:
        section("ERROR", Content.styled(printable(review.error), "$text-error"))
    elif review.reminder:
        reminder = Content.styled(printable(review.reminder), "$text-warning")
        delivery = REMINDER_LABELS[status] if status else "not delivered yet"
        section("REMINDER", reminder, subtitle=delivery)
    else:
        section("REMINDER", subtitle="none")
    lines = [change_line(*change) for change in requested_changes(review)]
    changes = f"{plural(len(lines), 'change')} requested" if lines else "no change"
    section("NOTES", *lines, subtitle=changes)
    section(
        "INPUT", Content(printable(review.input)), subtitle=plural(len(review.input), "character")
    )
    if review.output:
        output = json.dumps(review.output, indent=2, ensure_ascii=False)
        section("OUTPUT", Content(printable(output)), subtitle="as the model wrote it")
    return Content("\n").join(parts)


class ReviewList(VirtualList[Reviewed]):
    def __init__(
        self, reviews: list[Reviewed], reminder_statuses: dict[int, ReminderStatus]
    ) -> None:
        super().__init__()
        self.items, self.reminder_statuses = reviews[::-1], reminder_statuses

    def background(self, index: int) -> str:
        return "on $primary 18%" if index == self.cursor else ""

    def item_lines(self, index: int, width: int) -> list[Content]:
        review = self.items[index]
        word, colour = review_label(review, self.reminder_statuses.get(review.review))
        count = len(list(requested_changes(review)))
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
                placeholder = "No reviews yet. The memory agent reviews each step of a task."
                yield Static(Content.styled(placeholder, MUTED), id="report")
        yield Footer()

    def on_mount(self) -> None:
        self.list.select(0)

    def action_close(self) -> None:
        if self.is_active:  # A second key may arrive after it has closed.
            self.dismiss()

    def on_virtual_list_moved(self) -> None:
        if review := self.list.selected:
            self.query_one("#report", Static).update(
                review_details(review, self.list.reminder_statuses.get(review.review))
            )
            page = self.query_one(VerticalScroll)
            page.border_title = f"review of {step_label(review.step)}"
            page.scroll_home(animate=False)
