"""The list of answer keys at the bottom of the pop-up."""

from collections.abc import Callable

from textual.content import Content
from textual.geometry import Size
from textual.style import Style
from textual.widget import Widget

from remind.tui.popup.question import AnswerOption
from remind.tui.transcript.rows import MUTED, plain

KEY_COLUMNS = 4  # The key, with its padding and the space before the label.


class KeyBar(Widget):
    """Shows the answer keys in as many columns as fit, or `notice` while they are disabled."""

    ALLOW_SELECT = False

    def __init__(self, choose: Callable[[str], None]) -> None:
        super().__init__()
        self._choose = choose
        self.auto_links = False
        self.options: dict[str, AnswerOption] = {}
        self.notice = ""

    def lines(self, width: int) -> list[Content]:
        cells = [
            Content.assemble(
                (f" {key} ", "bold $primary on $primary 18%"),
                plain(f" {option.name}{': ' if option.effect else ''}", "bold"),
                plain(option.effect, MUTED),
            ).stylize(Style.from_meta({"@click": f"choose('{key}')"}))
            for key, option in self.options.items()
        ]
        for count in (3, 2, 1):
            widths = [
                max((c.cell_length for c in cells[n::count]), default=0) for n in range(count)
            ]
            if sum(widths) + 2 * (count - 1) <= width:
                break
        padded = [cell.truncate(widths[n % count], pad=True) for n, cell in enumerate(cells)]
        rows = [Content("  ").join(padded[n : n + count]) for n in range(0, len(cells), count)]
        return [line for row in rows for line in _wrap_beside_key(row.rstrip(), width)]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.lines(width))

    def render(self) -> Content:
        if self.notice:
            return Content.styled(self.notice, MUTED)
        return Content("\n").join(self.lines(self.size.width))

    def action_choose(self, key: str) -> None:
        self._choose(key)


def _wrap_beside_key(row: Content, width: int) -> list[Content]:
    """Wrap a row so that its further lines start below the label, not below the key."""
    first, *rest = row[KEY_COLUMNS:].wrap(max(width - KEY_COLUMNS, 4))
    return [row[:KEY_COLUMNS] + first, *(Content(" " * KEY_COLUMNS) + line for line in rest)]
