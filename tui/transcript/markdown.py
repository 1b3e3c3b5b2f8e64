"""Renders Markdown. Blocks are cached, so a streaming reply re-renders only its last block."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from textual.content import Content

from remind.core.text import printable
from remind.tui.transcript.highlighting import highlight_code
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import (
    EMPTY_CONTENT,
    FAINT,
    MUTED,
    ScreenRow,
    indent,
    plain,
    with_bar,
    wrap,
)

# HTML and link references are off, or `list<T>` and `[x]: y` would not be displayed.
PARSER = MarkdownIt("js-default").disable("reference")
BLOCK_PARSER = MarkdownIt("js-default").disable(["reference", "inline"])
EMPHASIS_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline $primary"}


@dataclass(eq=False)
class MarkdownEntry(PagerEntry):
    """The text of a model's reply."""

    text: str = ""
    streaming: bool = False
    _complete_blocks: list[str] = field(default_factory=list)  # Further text cannot change these.

    def rows(self, width: int) -> list[ScreenRow]:
        text = printable(self.text)
        # An incomplete line may still turn out to belong to the previous block.
        whole_lines = text[sum(map(len, self._complete_blocks)) : text.rfind("\n") + 1]
        self._complete_blocks += split_blocks(whole_lines)[:-1]
        blocks = [markdown_rows(block, width - 2) for block in self._complete_blocks]
        blocks.append(
            markdown_rows(text[sum(map(len, self._complete_blocks)) :], width - 2, self.streaming)
        )
        return indent([row for block in blocks for row in (ScreenRow(), *block)][1:], "  ")


def split_blocks(text: str) -> list[str]:
    """Split `text` into its top-level blocks. Joining the blocks gives `text` back."""
    lines = text.split("\n")
    starts = [token.map[0] for token in BLOCK_PARSER.parse(text) if token.level == 0 and token.map]
    cuts = [0, *starts[1:]]
    whole = ["\n".join(lines[start:end]) + "\n" for start, end in zip(cuts, cuts[1:], strict=False)]
    return [*whole, "\n".join(lines[cuts[-1] :])]


@lru_cache(maxsize=256)
def markdown_rows(text: str, width: int, streaming: bool = False) -> list[ScreenRow]:
    return children_rows(Node(PARSER.parse(text)), width, streaming)


def children_rows(parent: Node, width: int, streaming: bool) -> list[ScreenRow]:
    rows: list[ScreenRow] = []
    for node in parent.children:
        if rows and parent.type != "list_item":
            rows.append(ScreenRow())
        rows += block_rows(node, width, streaming)
    return rows


def block_rows(node: Node, width: int, streaming: bool) -> list[ScreenRow]:
    match node.type:
        case "heading":
            style = "bold $primary" if node.tag in ("h1", "h2") else "bold"
            return wrap(inline(node).stylize_before(style), width)
        case "fence" | "code_block":
            code, language = plain(node.content).plain.rstrip("\n"), node.info.partition(" ")[0]
            # While streaming, render line by line so that finished lines come from the cache.
            pieces = code.split("\n") if streaming else [code]
            return [row for piece in pieces for row in code_rows(piece, language, width)]
        case "bullet_list" | "ordered_list":
            rows = []
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                mark = "• " if node.type == "bullet_list" else f"{number}. "
                body = children_rows(item, width - len(mark), streaming) or [ScreenRow()]
                rows += indent(body, Content.styled(mark, "$primary"))
            return rows
        case "blockquote":
            return with_bar(children_rows(node, width - 2, streaming), FAINT)
        case "hr":
            return [ScreenRow(Content.styled("─" * width, FAINT))]
        case "table":
            return table_rows(node, width)
    return wrap(inline(node), width)


@lru_cache(maxsize=2048)
def code_rows(code: str, language: str, width: int) -> list[ScreenRow]:
    rows = wrap(highlight_code(code, language), width - 1, words=False, background="on $surface")
    return indent(rows, Content.styled(" ", "on $surface"))


def inline(node: Node) -> Content:
    match node.type:
        case "text":
            return plain(node.content)
        case "code_inline":
            return plain(node.content, "$secondary")
        case "softbreak" | "hardbreak":
            return Content("\n")
    content = EMPTY_CONTENT.join(map(inline, node.children)).stylize_before(
        EMPHASIS_STYLES.get(node.type, "")
    )
    address = str(node.attrs.get("href") or node.attrs.get("src") or content.plain)
    return content if address == content.plain else content + plain(f" ({address})", MUTED)


def table_rows(table: Node, width: int) -> list[ScreenRow]:
    head, *body = [list(map(inline, row.children)) for row in table.walk() if row.type == "tr"]
    head = [cell.stylize_before("bold") for cell in head]
    columns = zip(head, *body, strict=True)
    widths = [max(4, *(cell.cell_length for cell in column)) for column in columns]
    max_column = max(width, 4)
    while max_column > 4 and sum(min(each, max_column) + 2 for each in widths) - 2 > width:
        max_column -= 1
    widths = [min(each, max_column) for each in widths]

    def lay_out(cells: list[Content]) -> list[ScreenRow]:
        wrapped = (wrap(cell, each) for cell, each in zip(cells, widths, strict=True))
        return [
            ScreenRow(
                Content("  ").join(
                    part.text.truncate(each, pad=True)
                    for part, each in zip(parts, widths, strict=True)
                )
            )
            for parts in zip_longest(*wrapped, fillvalue=ScreenRow())
        ]

    rule = ScreenRow(Content.styled("  ".join("─" * each for each in widths), FAINT))
    return [*lay_out(head), rule, *(row for cells in body for row in lay_out(cells))]
