"""Make docs/screenshot.svg: `remind demo` in a real terminal, when its advisory appears.

GitHub loads no fonts for an image, so each character is positioned separately, and lines and
blocks are drawn as shapes. The image then looks right in any monospace font.
"""

import os
import sys
import time
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path

import pexpect
import pyte

TARGET = Path(__file__).parent.parent / "docs" / "screenshot.svg"
COLUMNS, ROWS = 116, 40
TEXT_TO_WAIT_FOR = ("Worked", "override")
W, H, MARGIN = 9, 20, 12  # A cell's width and height, and the screen's margin, in pixels.
FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
# For each character: an SVG path from the cell's top left corner, and a stroke width.
SHAPES = {
    "─": ("m0 10h9", 1),
    "│": ("m4.5 0v20", 1),
    "╭": ("m9 10q-4.5 0 -4.5 5v5", 1),
    "╮": ("m0 10q4.5 0 4.5 5v5", 1),
    "╰": ("m9 10q-4.5 0 -4.5 -5v-5", 1),
    "╯": ("m0 10q4.5 0 4.5 -5v-5", 1),
    "▎": ("m1.5 0v20", 3),
    "▐": ("m7 0v20", 4),
}


def capture() -> pyte.Screen:
    screen = pyte.Screen(COLUMNS, ROWS)
    stream = pyte.ByteStream(screen)
    environ = {name: os.environ[name] for name in ("PATH", "HOME")}
    environ |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
    program = str(Path(sys.executable).with_name("remind"))
    with pexpect.spawn(program, ["demo"], dimensions=(ROWS, COLUMNS), env=environ) as demo:
        deadline, seen = time.monotonic() + 70, float("inf")
        while time.monotonic() < deadline:
            try:
                stream.feed(demo.read_nonblocking(1 << 16, timeout=0.05))
            except pexpect.TIMEOUT:  # Between frames.
                if all(words in "".join(screen.display) for words in TEXT_TO_WAIT_FOR):
                    seen = min(seen, time.monotonic())
                if time.monotonic() > seen + 3:  # The pane's highlights have faded by then.
                    demo.sendcontrol("q")
                    demo.expect(pexpect.EOF)
                    return screen
    sys.exit("The advisory did not appear. The screen was:\n" + "\n".join(screen.display))


def svg_elements(screen: pyte.Screen) -> Iterator[str]:
    background = screen.buffer[1][0].bg
    width, height = screen.columns * W + 2 * MARGIN, screen.lines * H + 2 * MARGIN
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{-MARGIN} {-MARGIN} {width} {height}" font-family="{FONTS}" font-size="15" '
        'style="font-variant-ligatures: none">'
    )
    yield "<title>remind's demo: an advisory with its fix, beside the notes pane</title>"
    yield (
        f'<rect x="{-MARGIN}" y="{-MARGIN}" width="{width}" height="{height}" rx="10" '
        f'fill="#{background}"/>'
    )
    strokes: dict[tuple[str, int], str] = {}
    for y in range(screen.lines):
        cells = [(x, screen.buffer[y][x]) for x in range(screen.columns)]
        for fill, group in groupby(cells, lambda cell: cell[1].bg):
            if (run := list(group)) and fill not in (background, "default"):
                box = f'x="{run[0][0] * W}" y="{y * H}" width="{len(run) * W}" height="{H}"'
                yield f'<rect {box} fill="#{fill}" shape-rendering="crispEdges"/>'
        for x, char in cells:
            if char.data in SHAPES or char.strikethrough:
                path, thickness = SHAPES.get(char.data, SHAPES["─"])
                pen = (char.fg, thickness)
                strokes[pen] = f"{strokes.get(pen, '')}M{x * W} {y * H}{path}"
        letters = [(x, char) for x, char in cells if char.data.strip() and char.data not in SHAPES]
        for (fill, bold), group in groupby(letters, lambda cell: (cell[1].fg, cell[1].bold)):
            run = list(group)
            positions = " ".join(str(x * W) for x, _ in run)
            weight = ' font-weight="bold"' if bold else ""
            text = escape("".join(char.data for _, char in run))
            yield f'<text x="{positions}" y="{y * H + 15}" fill="#{fill}"{weight}>{text}</text>'
    for (colour, thickness), path in strokes.items():
        yield f'<path d="{path}" fill="none" stroke="#{colour}" stroke-width="{thickness}"/>'
    yield "</svg>\n"


def main() -> None:
    TARGET.write_text("\n".join(svg_elements(capture())), "utf-8")
    print(f"Wrote {TARGET}")


if __name__ == "__main__":
    main()
